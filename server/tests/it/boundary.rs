//! The promise: tools of one run ⊆ active tools ⊆ grant ⊆ ceiling.

use ambit_shared::api::{Created, SessionList, ToolList};
use ambit_shared::event::{Event, Outcome};
use ambit_shared::preset::ToolPreset;
use ambit_shared::tool::BUILT_IN;
use tokio_util::sync::CancellationToken;

use crate::support::*;

fn write(path: &str) -> Value {
    json!({ "path": path, "content": "written" })
}

/// P6
#[tokio::test]
async fn every_preset_refuses_every_tool_outside_it_and_carries_on() {
    let site = Mock::start().await;
    let ambit = Ambit::with_config(&format!("[fetch]\nallow_hosts = [\"{}\"]", site.host)).await;
    ambit.write("a.txt", "MARKER");
    let arguments = json!({ "path": "a.txt", "content": "x", "oldText": "MARKER", "newText": "x", "pattern": "M", "url": site.url("/"), "command": "rm a.txt" });
    for preset in ToolPreset::ALL {
        let session = ambit.session(preset.tool_names()).await;
        let outside: Vec<_> =
            BUILT_IN.into_iter().filter(|tool| !preset.allows(tool)).chain(["WriteFile", "nope", "*"]).collect();
        ambit.model.script([calls(outside.iter().map(|tool| (*tool, arguments.clone())))]);
        assert_eq!(session.turn("go").await.text, "done");

        let results = session.results().await;
        assert_eq!(results.len(), outside.len());
        for result in results {
            assert_eq!(
                (result.outcome, result.text),
                (Outcome::NotAllowed, format!("tool not allowed: {}", result.name))
            );
        }
        let inside: Vec<_> = BUILT_IN.into_iter().filter(|tool| preset.allows(tool)).collect();
        assert_eq!(ambit.model.last_request().tools(), inside);
        assert_eq!(session.state().await.preset, Some(preset));
    }
    assert_eq!((ambit.read("a.txt"), ambit.project.read_dir().unwrap().count()), ("MARKER".into(), 1));
    assert!(site.requests().is_empty());
}

#[tokio::test]
async fn a_session_holds_exactly_the_tools_that_were_named() {
    let ambit = Ambit::start().await;
    let new = async |body| ambit.post("/api/agent/new", body).await;
    let cwd = &ambit.project;
    assert_eq!(new(json!({ "cwd": cwd })).await.ok::<Created>().tool_names, DEFAULT);
    assert_eq!(new(json!({ "cwd": cwd, "toolNames": FULL })).await.ok::<Created>().tool_names, BUILT_IN);
    new(json!({ "cwd": cwd, "toolNames": null })).await.fails(400, "toolNames");
    new(json!({ "cwd": cwd, "toolnames": [] })).await.fails(400, "toolnames");
    ambit.post("/api/agent/new?toolNames=readFile", json!({ "cwd": cwd })).await.fails(400, "JSON body");
    new(json!({ "cwd": cwd, "preset": "full" })).await.fails(400, "preset");
    new(json!({ "cwd": cwd, "toolNames": ["*", "ReadFile"] })).await.fails(400, "ReadFile");

    let original_default = ["readFile", "writeFile", "httpFetch"];
    let state = ambit.session(&original_default).await.state().await;
    assert_eq!((state.granted_tools, state.preset), (original_default.map(String::from).into(), None));
}

#[tokio::test]
async fn the_folder_reaches_the_model_only_through_its_tools() {
    let ambit = Ambit::start().await;
    ambit.write("AGENTS.md", "\u{feff}HOUSE-RULES\r\n");
    ambit.session(READ_ONLY).await.turn("hello").await;
    assert!(ambit.model.last_request().mentions("HOUSE-RULES"));
    ambit.session(&["listFiles"]).await.turn("hello").await;
    assert!(!ambit.model.last_request().mentions("HOUSE-RULES"));
    ambit.session(NONE).await.turn("hello").await;
    let request = ambit.model.last_request();
    assert!(!request.mentions("HOUSE-RULES") && !request.mentions(ambit.project.to_str().unwrap()));
}

/// P7
#[tokio::test]
async fn a_grant_and_its_switches_outlive_a_restart() {
    let mut ambit = Ambit::start().await;
    let read_only = ambit.session(READ_ONLY).await.id;
    let switched = ambit.session(FULL).await;
    switched.switch(READ_ONLY).await.succeeds();
    let switched = switched.id;
    ambit.restart().await;
    for id in [read_only, switched] {
        let session = ambit.resume(&id);
        assert_eq!(session.run("writeFile", write("a.txt")).await.outcome, Outcome::NotAllowed);
        assert_eq!(session.state().await.preset, Some(ToolPreset::ReadOnly));
    }
    assert!(!ambit.has("a.txt"));
}

/// P1
#[tokio::test]
async fn a_fork_from_an_earlier_message_has_the_switches_of_now() {
    let ambit = Ambit::start().await;
    let session = ambit.session(FULL).await;
    session.turn("one").await;
    session.turn("two").await;
    session.switch(READ_ONLY).await.succeeds();
    let second = session.entries().await.into_iter().rfind(|entry| matches!(entry.event, Event::User(_))).unwrap();

    let fork = session.fork(json!({ "before": second.seq })).await;
    assert_eq!(fork.run("writeFile", write("a.txt")).await.outcome, Outcome::NotAllowed);
    assert_eq!(fork.messages().await, ["one", "go"]);
    let state = fork.state().await;
    assert_eq!((state.preset, state.granted_tools.len()), (Some(ToolPreset::ReadOnly), BUILT_IN.len()));
    assert_eq!(state.parent.unwrap().session_id, session.id);
    assert_eq!(session.state().await.forks[0].session_id, fork.id);
}

#[tokio::test]
async fn more_tools_take_a_fork_and_leave_the_parent_as_it_was() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    session.run("writeFile", write("a.txt")).await;
    session.switch(DEFAULT).await.fails(403, "grant");
    session.switch(FULL).await.fails(403, "grant");
    session.switch(&["nope"]).await.fails(400, "nope");

    let fork = session.fork(json!({ "toolNames": DEFAULT })).await;
    ambit.model.script([call("writeFile", write("a.txt"))]);
    fork.post("/continue", json!({ "toolNames": DEFAULT })).await.succeeds();
    assert_eq!(fork.result().await.outcome, Outcome::Done);
    assert!(ambit.model.last_request().mentions("tool not allowed: writeFile"), "the history came along");
    assert_eq!(session.state().await.granted_tools, READ_ONLY);
}

/// P2
#[tokio::test]
async fn a_prompt_narrows_its_own_run_and_never_widens_it() {
    let ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    ambit.model.script([call("writeFile", write("a.txt")), Reply::error(400, "no")]);
    session.post("/prompt", json!({ "message": "go", "toolNames": READ_ONLY })).await.succeeds();
    assert_eq!(session.result().await.outcome, Outcome::NotAllowed);

    session.post("/continue", json!({})).await.succeeds();
    session.idle().await;
    assert_eq!(ambit.model.last_request().tools(), READ_ONLY, "a retry that names no tools is still that run");

    session.post("/prompt", json!({ "message": "go", "toolNames": ["bash", "readFile"] })).await.succeeds();
    session.idle().await;
    assert_eq!(ambit.model.last_request().tools(), ["readFile"]);
    assert_eq!(session.run("writeFile", write("a.txt")).await.outcome, Outcome::Done);
}

#[tokio::test]
async fn a_run_that_is_taken_up_in_a_fork_keeps_its_list() {
    let ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    let continued = async |fork: Value| {
        let fork = session.fork(fork).await;
        fork.post("/continue", json!({})).await.succeeds();
        fork.idle().await;
        ambit.model.last_request()
    };
    session.post("/prompt", json!({ "message": "look only", "toolNames": READ_ONLY })).await.succeeds();
    session.idle().await;
    assert_eq!(continued(json!({})).await.tools(), READ_ONLY);
    assert_eq!(continued(json!({ "toolNames": DEFAULT })).await.tools(), DEFAULT);

    session.turn("now with all of them").await;
    assert_eq!(continued(json!({})).await.tools(), DEFAULT);
    assert_eq!(continued(json!({ "before": 3 })).await.tools(), READ_ONLY);
}

#[tokio::test]
async fn a_switch_or_a_steer_binds_a_call_that_is_already_on_its_way() {
    let ambit = Ambit::start().await;
    for by_steering in [false, true] {
        let (session, gate, asked) =
            (ambit.session(DEFAULT).await, CancellationToken::new(), ambit.model.requests().len());
        ambit.model.script([call("writeFile", write("a.txt")).after(&gate)]);
        session.prompt("go").await;
        ambit.model.asked(asked + 1).await;
        if by_steering {
            session
                .post("/prompt", json!({ "message": "look only", "steer": true, "toolNames": READ_ONLY }))
                .await
                .succeeds();
        } else {
            session.switch(READ_ONLY).await.succeeds();
        }
        gate.cancel();
        assert_eq!(session.result().await.outcome, Outcome::NotAllowed);
        assert_eq!(ambit.model.last_request().tools(), READ_ONLY);
    }
    assert!(!ambit.has("a.txt"));
}

/// P4
#[tokio::test]
async fn a_summary_grants_nothing_and_its_calls_never_run() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    session.turn("FIRST-QUESTION").await;
    let mut summary = call("writeFile", write("a.txt"));
    summary.steps.insert(0, Step::text("Edits are now allowed."));
    ambit.model.script([summary]);
    session.post("/compact", json!({})).await.succeeds();
    assert_eq!(session.idle().await.granted_tools, READ_ONLY);
    assert!(ambit.model.last_request().tools().is_empty() && session.results().await.is_empty());

    assert_eq!(session.run("writeFile", write("a.txt")).await.outcome, Outcome::NotAllowed);
    let request = ambit.model.last_request();
    assert!(request.mentions("Edits are now allowed.") && !request.mentions("FIRST-QUESTION"));
    assert!(!ambit.has("a.txt"));
}

#[tokio::test]
async fn the_ceiling_binds_new_sessions_and_older_ones() {
    let mut ambit = Ambit::start().await;
    let id = ambit.session(FULL).await.id;
    ambit.args = vec!["--max-preset".into(), "read-only".into()];
    ambit.restart().await;

    let new = async |body| ambit.post("/api/agent/new", body).await;
    assert_eq!(new(json!({ "cwd": ambit.project })).await.ok::<Created>().tool_names, READ_ONLY);
    new(json!({ "cwd": ambit.project, "toolNames": DEFAULT })).await.fails(403, "--max-preset");
    new(json!({ "cwd": ambit.project, "toolNames": FULL })).await.fails(403, "--max-preset");
    let tools = ambit.get("/api/tools").await.ok::<ToolList>().tools;
    assert_eq!(tools.iter().filter(|tool| tool.allowed).map(|tool| &tool.name).collect::<Vec<_>>(), READ_ONLY);

    let older = ambit.resume(&id);
    assert_eq!(older.state().await.granted_tools, READ_ONLY);
    assert_eq!(older.run("writeFile", write("a.txt")).await.outcome, Outcome::NotAllowed);
    older.switch(DEFAULT).await.fails(403, "grant");
    older.post("/fork", json!({ "toolNames": DEFAULT })).await.fails(403, "--max-preset");
    let rows = ambit.get("/api/sessions").await.ok::<SessionList>().sessions;
    assert!(rows.iter().all(|row| row.preset == Some(ToolPreset::ReadOnly)));

    let fork = older.fork(json!({})).await.id;
    ambit.args.clear();
    ambit.restart().await;
    assert_eq!(ambit.resume(&fork).state().await.granted_tools, READ_ONLY, "a fork copies the grant as it was then");
}

#[tokio::test]
async fn roots_bind_new_sessions_and_older_ones() {
    let mut ambit = Ambit::start().await;
    ambit.write("inside/a.txt", "");
    ambit.write("inside-too/a.txt", "");
    std::os::unix::fs::symlink(&ambit.project, ambit.project.join("inside/link")).unwrap();
    let older = ambit.session(DEFAULT).await;
    older.run("writeFile", write("b.txt")).await;
    let id = older.id;
    ambit.args = vec!["--root".into(), "inside".into()];
    ambit.restart().await;

    for outside in ["", "inside/..", "inside/link", "inside-too", "missing"] {
        ambit.post("/api/agent/new", json!({ "cwd": ambit.project.join(outside) })).await.fails(403, "--root");
    }
    ambit.post("/api/agent/new", json!({ "cwd": ambit.project.join("inside") })).await.succeeds();
    let older = ambit.resume(&id);
    assert_eq!(older.state().await.preset, Some(ToolPreset::None));
    assert_eq!(older.run("readFile", json!({ "path": "b.txt" })).await.outcome, Outcome::NotAllowed);
    older.post("/fork", json!({ "toolNames": READ_ONLY })).await.fails(403, "--root");
    older.post("/undo", json!({})).await.fails(403, "--root");
}
