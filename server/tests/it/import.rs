//! `ambit import pi`.

use std::fs;
use std::path::{Path, PathBuf};

use ambit_shared::api::{ModelList, SessionList};
use ambit_shared::event::{Event, Outcome};

use crate::support::*;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/pi");
const TOOL_CALLS: &str = "01a2d76c-28f0-73b5-8390-3ec215208d6c";
const COMPACTION: &str = "01a2d76f-289a-73b5-8390-3ee4fe42f0fa";

fn put(ambit: &Ambit, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = ambit.dir.join("home/.pi/agent").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

fn sample(ambit: &Ambit, name: &str) -> String {
    fs::read_to_string(Path::new(SAMPLES).join(name))
        .unwrap()
        .replace("/srv/demo-project", ambit.project.to_str().unwrap())
}

/// A session file of `entries`. One with no `type` is a message.
fn put_session(ambit: &Ambit, id: &str, version: Option<u32>, entries: Value) {
    let header = json!({"type": "session", "version": version, "id": id, "cwd": ambit.project});
    let lines = [&header].into_iter().chain(entries.as_array().unwrap()).map(|entry| match entry {
        Value::String(damaged) => format!("{damaged}\n"),
        _ if entry.get("type").is_some() => format!("{entry}\n"),
        _ => {
            format!("{}\n", json!({"type": "message", "id": entry["id"], "parentId": entry["after"], "message": entry}))
        }
    });
    put(ambit, &format!("sessions/--p--/{id}.jsonl"), lines.collect::<String>());
}

fn pick(tools: &[&str]) -> Value {
    json!({"type": "custom", "customType": "pi-web:tool-selection", "data": {"version": 1, "tools": tools}})
}

/// Imports from the default folder, starts the server, and gives all that the import said.
async fn import(ambit: &mut Ambit) -> String {
    ambit.kill();
    let output = ambit.command(&["import", "pi"]).output().unwrap();
    let said = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert!(output.status.success(), "{said}");
    ambit.restart().await;
    said
}

async fn titles(ambit: &Ambit, query: &str) -> Vec<String> {
    let list: SessionList = ambit.get(&format!("/api/sessions?q={query}")).await.ok();
    list.sessions.into_iter().map(|session| session.title).collect()
}

#[tokio::test]
async fn the_samples_come_in_once_with_their_provider_and_the_source_is_untouched() {
    let mut ambit = Ambit::unstarted().await;
    let config = fs::read_to_string(ambit.config_path()).unwrap();
    let names = ["compaction.jsonl", "plain-chat.jsonl", "renamed.jsonl", "tool-calls.jsonl"];
    let files = names.map(|name| (put(&ambit, &format!("sessions/--p--/{name}"), sample(&ambit, name)), name));
    put(&ambit, "models.json", sample(&ambit, "models.json"));

    let said = import(&mut ambit).await;
    assert!(said.contains("Read 4 of 4") && said.contains("Sessions imported: 4") && !said.contains("Warn"), "{said}");
    assert_eq!(titles(&ambit, "publish").await, ["Release plan"]);
    assert_eq!(titles(&ambit, "").await[0], "Release plan");
    let session = ambit.resume(TOOL_CALLS);
    let state = session.state().await;
    assert_eq!(state.granted_tools, ["readFile", "writeFile", "editFile", "bash"]);
    assert_eq!((state.model.as_str(), state.context_window), ("scripted/scripted", Some(128_000)));
    assert_eq!((state.usage.input, state.usage.cost_micros), (50, Some(525)));
    let results = session.results().await;
    assert_eq!((results[2].name.as_str(), results[2].subject.as_str()), ("editFile", "package.json"));
    assert_eq!((results.len(), results[4].outcome), (5, Outcome::Failed));

    let with_provider = fs::read_to_string(ambit.config_path()).unwrap();
    assert!(with_provider.starts_with(&config) && !with_provider.contains("dummy"), "{with_provider}");
    assert!(import(&mut ambit).await.contains("already there: 4"));
    assert_eq!(titles(&ambit, "").await.len(), 4);
    assert_eq!(fs::read_to_string(ambit.config_path()).unwrap(), with_provider);
    assert!(files.iter().all(|(file, name)| fs::read_to_string(file).unwrap() == sample(&ambit, name)));
}

#[tokio::test]
async fn a_compacted_session_goes_on_from_its_summary_on_the_default_model() {
    let mut ambit = Ambit::unstarted().await;
    put(
        &ambit,
        "sessions/--p--/a.jsonl",
        format!("\u{feff}{}", sample(&ambit, "compaction.jsonl").replace('\n', "\r\n\r\n")),
    );
    import(&mut ambit).await;

    let session = ambit.resume(COMPACTION);
    assert_eq!(session.turn("Go on.").await.model, "mock/m");
    assert_eq!(session.messages().await[1], "Read the big components.");
    let request = ambit.model.last_request();
    assert!(["Turn Context", "call_43", "Summarise."].iter().all(|kept| request.mentions(kept)), "{}", request.body);
    assert!(!request.mentions("call_42") && !request.mentions("Read the big"), "{}", request.body);
}

#[tokio::test]
async fn each_other_branch_becomes_a_linked_session() {
    let mut ambit = Ambit::unstarted().await;
    let user = |id: &str, after: Option<&str>| json!({"role": "user", "content": id, "id": id, "after": after});
    let label = json!({"type": "label", "id": "label", "parentId": "root", "targetId": "root"});
    let entries = json!([user("root", None), user("left", Some("root")), label, user("right", Some("root"))]);
    put_session(&ambit, "tree", Some(2), entries);
    import(&mut ambit).await;
    import(&mut ambit).await;

    assert_eq!(ambit.resume("tree").messages().await, ["root", "right"]);
    let [link] = &ambit.resume("tree").state().await.forks[..] else { panic!("one other branch") };
    let branch = ambit.resume(&link.session_id);
    assert_eq!(branch.messages().await, ["root", "left"]);
    assert_eq!(branch.state().await.parent.unwrap().session_id, "tree");
}

#[tokio::test]
async fn version_1_comes_in_with_its_images_commands_and_compaction() {
    let mut ambit = Ambit::unstarted().await;
    let image = json!({"type": "image", "mimeType": "image/png", "data": "R0lGODlh"});
    let entries = json!([
        {"role": "user", "content": "forgotten"},
        {"role": "user", "content": [{"type": "text", "text": "kept"}, image]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "seen"}], "usage": {"input": 3.0, "output": "n/a"}},
        {"type": "compaction", "summary": "the summary", "firstKeptEntryIndex": 2, "usage": {"input": 40}},
        {"role": "bashExecution", "command": "ls", "output": "shared output"},
        {"role": "bashExecution", "command": "env", "output": "private output", "excludeFromContext": true},
        {"role": "hookMessage", "content": "from a hook", "display": true},
        {"role": "user", "content": "edited out", "id": "out", "after": "#7"},
        {"type": "context_edit", "targetId": "out", "replacement": null},
    ]);
    put_session(&ambit, "old", None, entries);
    import(&mut ambit).await;

    let session = ambit.resume("old");
    assert_eq!(session.replies().await[0].reasoning, "hm");
    assert_eq!(session.state().await.usage.input, 43);
    let notices = session.pick(|event| if let Event::Notice { text } = event { Some(text) } else { None }).await;
    assert!(notices[0].contains("private output") && notices[1].contains("edited out"), "{notices:?}");
    session.turn("Go on.").await;
    let request = ambit.model.last_request();
    let sent = ["the summary", "kept", "image/gif;base64,R0lGODlh", "seen", "shared output", "from a hook"];
    assert!(sent.iter().all(|text| request.mentions(text)), "{}", request.body);
    assert!(["forgotten", "private output", "edited out"].iter().all(|text| !request.mentions(text)));
}

#[tokio::test]
async fn a_session_gets_no_more_tools_than_its_record_shows() {
    let mut ambit = Ambit::unstarted().await;
    let hi = json!({"role": "user", "content": "hi"});
    let all = ["read", "write", "bash"];
    let declared = json!({"role": "system", "toolsAdded": all.map(|name| json!({"name": name}))});
    let removed = json!({"role": "system", "toolsRemoved": [{"name": "write"}]});
    let used =
        json!({"role": "assistant", "content": [{"type": "toolCall", "id": "c", "name": "bash", "arguments": {}}]});
    let damaged = &pick(&["read"]).to_string()[..60];
    let new_root = json!({"role": "user", "content": "hi", "id": "root"});
    let cases = [
        (json!([hi, used]), READ_ONLY),
        (json!([pick(&[]), hi]), NONE),
        (json!([pick(&["read", "grep", "find", "ls"]), declared, hi]), READ_ONLY),
        (json!([pick(&all), hi, pick(&["read"])]), &["readFile"]),
        (json!([pick(&["*", "httpFetch", "writeFile", "powershell", "ls"]), hi]), &["listFiles"]),
        (json!([declared, hi, removed]), &["readFile", "bash"]),
        (json!([pick(&all), hi, damaged]), &["readFile"]),
        (json!([pick(&["grep", "bash"]), hi, new_root]), &["searchFiles"]),
    ];
    for (n, (entries, _)) in cases.iter().enumerate() {
        put_session(&ambit, &format!("s{n}"), Some(3), entries.clone());
    }
    import(&mut ambit).await;

    for (n, (entries, tools)) in cases.iter().enumerate() {
        let state = ambit.resume(&format!("s{n}")).state().await;
        assert_eq!(state.granted_tools, *tools, "{entries}");
        assert_eq!(state.active_tools, *tools, "{entries}");
    }
    let refused = ambit.resume("s0").run("writeFile", json!({"path": "a", "content": ""})).await;
    assert_eq!(refused.outcome, Outcome::NotAllowed);
}

#[tokio::test]
async fn what_is_damaged_is_named_and_skipped_and_the_rest_comes_in() {
    let mut ambit = Ambit::unstarted().await;
    let user = |id: &str, after: Option<&str>| json!({"role": "user", "content": id, "id": id, "after": after});
    put_session(&ambit, "torn", Some(3), json!([user("one", None), "{\"type\":\"mess", user("three", Some("two"))]));
    put_session(&ambit, "future", Some(4), json!([]));
    put(&ambit, "sessions/--p--/empty.jsonl", "");
    put(&ambit, "sessions/--p--/binary.jsonl", [0xff, 0, 0xfe]);
    put(&ambit, "models.json", "{\"providers\": ");

    let said = import(&mut ambit).await;
    for named in [
        "torn.jsonl: line 3",
        "future.jsonl: skipped",
        "empty.jsonl: skipped",
        "binary.jsonl: skipped",
        "models.json: skipped",
    ] {
        assert!(said.contains(named), "no {named} in {said}");
    }
    assert_eq!(ambit.resume("torn").messages().await, ["one", "three"]);
    assert_eq!(titles(&ambit, "").await, ["one"]);
}

#[tokio::test]
async fn text_that_was_cut_in_mid_character_comes_in() {
    let mut ambit = Ambit::unstarted().await;
    let line = r#"{"type":"message","message":{"role":"user","content":"\ude00 \ud83d\ude00 \\ud83d \ud83d"}}"#;
    put_session(&ambit, "cut", None, json!([line]));
    import(&mut ambit).await;
    assert_eq!(ambit.resume("cut").messages().await, ["\u{fffd} 😀 \\ud83d \u{fffd}"]);
}

#[tokio::test]
async fn keys_come_as_variables_or_stored_and_a_command_is_never_run() {
    let mut ambit = Ambit::unstarted().await;
    let provider = |key: &str| json!({"baseUrl": ambit.model.url("/v1"), "api": "openai-completions", "apiKey": key, "models": [{"id": "m"}]});
    let providers = json!({
        "command": provider(&format!("!touch {}/ran", ambit.project.display())),
        "dollar": provider("${PI_KEY}"),
        "bare": provider("PI_KEY"),
        "literal": provider("sk-literal-key"),
        "escaped": provider("$!sk-a$$b"),
        "mock": {"baseUrl": "http://localhost:1", "api": "anthropic-messages"},
        "bedrock": {"baseUrl": "http://localhost:1", "api": "bedrock-converse-stream"},
    });
    put(&ambit, "models.json", format!("\u{feff}{{\r\n// Mine\r\n\"providers\": {providers},\r\n}}"));
    ambit.env.push(("PI_KEY".into(), "sk-from-the-environment".into()));

    let said = import(&mut ambit).await;
    assert!(
        ["command has no key", "mock was skipped", "bedrock was skipped"].iter().all(|note| said.contains(note)),
        "{said}"
    );
    assert!(!said.contains("sk-"));
    assert_eq!(ambit.get("/api/models").await.ok::<ModelList>().default_model, "mock/m");
    let from_variable = Some("Bearer sk-from-the-environment");
    for (name, key) in [
        ("command", None),
        ("dollar", from_variable),
        ("bare", from_variable),
        ("literal", Some("Bearer sk-literal-key")),
        ("escaped", Some("Bearer !sk-a$b")),
    ] {
        let body = json!({"cwd": ambit.project, "model": format!("{name}/m")});
        ambit.opened(ambit.post("/api/agent/new", body).await).turn("hi").await;
        assert_eq!(ambit.model.last_request().headers.get("authorization").map(|key| key.to_str().unwrap()), key);
    }
    assert!(!ambit.has("ran"));
}

#[tokio::test]
async fn a_wrong_folder_or_a_running_server_is_an_error_that_says_what_to_do() {
    let ambit = Ambit::start().await;
    let refusal = || {
        let output = ambit.command(&["import", "pi"]).output().unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(refusal().contains("Give pi's agent folder"));
    put_session(&ambit, "s", Some(3), json!([]));
    assert!(refusal().contains("Stop it"));
}
