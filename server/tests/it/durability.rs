//! Crashes, signals, full disks and other versions.

use std::collections::BTreeSet;
use std::time::Duration;

use ambit_shared::api::{Created, SessionList, Status};
use ambit_shared::event::{HaltCause, Outcome};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use reqwest::Method;

use crate::support::*;

fn database(ambit: &Ambit) -> rusqlite::Connection {
    rusqlite::Connection::open(ambit.dir.join("data/ambit.db")).unwrap()
}

fn assert_intact(ambit: &Ambit) {
    assert_eq!(database(ambit).query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
}

/// Every call in a request is answered at once and exactly once.
fn assert_paired(request: &Received) {
    let mut open = Vec::new();
    for message in request.body["messages"].as_array().unwrap() {
        if message["role"] == "tool" {
            assert_eq!(open.pop(), Some(&message["tool_call_id"]));
        } else {
            assert!(open.is_empty());
            open = message["tool_calls"].as_array().into_iter().flatten().rev().map(|call| &call["id"]).collect();
        }
    }
    assert!(open.is_empty());
}

/// M5
#[tokio::test]
async fn a_stop_or_a_crash_at_any_point_of_a_call_leaves_a_history_that_goes_on() {
    let mut ambit = Ambit::with_config("[shell]\nhost_access = \"allow\"").await;
    for (crash, point) in
        [false, true].into_iter().flat_map(|crash| ["arguments", "tool", "approval"].map(|point| (crash, point)))
    {
        let session = ambit.session(FULL).await;
        let (log, asked) = (format!("{point}-{crash}.txt"), ambit.model.requests().len());
        let command = format!("echo ran >> {log}; sleep 20");
        match point {
            "arguments" => {
                let mut reply = call("bash", json!({ "command": command }));
                reply.steps.insert(1, Step::hang());
                ambit.model.script([reply]);
                session.prompt("go").await;
                ambit.model.asked(asked + 1).await;
            }
            "tool" => {
                session.begin("bash", json!({ "command": command })).await;
                until("the command to start", async || (ambit.has(&log) && !ambit.read(&log).is_empty()).then_some(()))
                    .await;
            }
            _ => {
                session.begin("bash", json!({ "command": command, "access": "network" })).await;
                session.approval().await;
            }
        }
        let id = session.id.clone();
        if crash {
            ambit.restart().await;
        } else {
            session.post("/abort", json!({})).await.succeeds();
        }

        let session = ambit.resume(&id);
        let state = session.state().await;
        assert!(state.halted && state.approvals.is_empty() && state.status == Status::Idle, "{point} {crash}");
        assert_eq!(session.turn("again").await.text, "done");
        assert_paired(&ambit.model.last_request());
        let results = session.results().await;
        assert_eq!(results.len(), usize::from(point != "arguments"));
        assert!(results.iter().all(|result| result.outcome != Outcome::Done));
        assert_eq!(ambit.has(&log).then(|| ambit.read(&log)), (point == "tool").then(|| "ran\n".to_owned()));
    }
}

/// D2
#[tokio::test]
async fn a_first_turn_that_is_cut_off_keeps_its_reply_and_queue_and_can_be_continued() {
    for signal in ["KILL", "TERM", "INT"] {
        let mut ambit = Ambit::start().await;
        ambit.model.script([Reply::sse([Step::text("Half an answer"), Step::hang()])]);
        let session =
            ambit.opened(ambit.post("/api/agent/new", json!({ "cwd": ambit.project, "message": "first" })).await);
        session.spoken("Half an answer").await;
        session.prompt("queued").await;
        let (id, _open_stream) = (session.id.clone(), session.events(None).await);
        if signal == "KILL" {
            let saved = || database(&ambit).query_row("SELECT 1 FROM drafts", [], |_| Ok(())).ok();
            until("the reply to be saved, though no more of it comes", async || saved()).await;
        }
        assert_eq!(ambit.signal(signal).await.success(), signal != "KILL");
        assert!(!ambit.log().contains("cut off"));

        ambit.restart().await;
        let session = ambit.resume(&id);
        let reply = session.replies().await.remove(0);
        assert_eq!((reply.text.as_str(), reply.halt.unwrap().cause), ("Half an answer", HaltCause::Interrupted));
        assert_eq!(session.messages().await, ["first", "queued"]);
        assert_eq!(ambit.model.requests().len(), 1, "nothing runs by itself");
        session.post("/continue", json!({})).await.succeeds();
        assert!(!session.idle().await.halted && ambit.model.last_request().mentions("Half an answer"));
    }
}

/// D2. `make soak` runs it with 200 kills.
#[tokio::test]
async fn kills_at_random_moments_lose_no_acknowledged_message() {
    let kills: u32 = std::env::var("AMBIT_SOAK_KILLS").map_or(8, |kills| kills.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut ambit = Ambit::unstarted().await;
    let mut step = 0;
    ambit.model.otherwise(move |_| {
        step += 1;
        match step % 3 {
            0 => call("writeFile", json!({ "path": format!("{}.txt", step % 7), "content": step.to_string() })),
            _ => Reply::chat(
                (0..=step % 20).flat_map(|_| [Step::text("word "), Step::Sleep(Duration::from_millis(3))]),
                "stop",
            ),
        }
    });
    let mut acknowledged: Vec<(String, String)> = Vec::new();
    for round in 0..kills {
        ambit.restart().await;
        let (mut id, mut sent) = (acknowledged.last().map(|(id, _)| id.clone()), Vec::new());
        let traffic = async {
            for index in 0..300 {
                let message = format!("message {round}.{index}");
                let (path, body) = match id.as_ref().filter(|_| index % 4 != 3) {
                    Some(id) => {
                        (format!("/api/agent/{id}/prompt"), json!({ "message": message, "steer": index % 2 == 0 }))
                    }
                    None => ("/api/agent/new".to_owned(), json!({ "cwd": ambit.project, "message": message })),
                };
                let answer: Value = ambit.post(&path, body).await.ok();
                id = serde_json::from_value(answer).ok().map(|created: Created| created.session_id).or(id.take());
                sent.push((id.clone().unwrap(), message));
            }
        };
        let _ = tokio::time::timeout(Duration::from_millis(random.random_range(5..400)), traffic).await;
        ambit.kill();
        acknowledged.extend(sent);
    }

    ambit.restart().await;
    assert!(!acknowledged.is_empty());
    for sent in acknowledged.chunk_by(|a, b| a.0 == b.0) {
        let session = ambit.resume(&sent[0].0);
        let kept = session.messages().await;
        assert!(sent.iter().all(|(_, message)| kept.contains(message)), "{sent:?} in {kept:?}");
        assert_eq!(kept.iter().collect::<BTreeSet<_>>().len(), kept.len());
        assert_eq!(session.state().await.status, Status::Idle);
    }
    ambit.model.requests().iter().for_each(assert_paired);
    ambit.kill();
    assert_intact(&ambit);
    println!("{kills} kills, {} acknowledged messages, none lost", acknowledged.len());
}

/// D3
#[tokio::test]
async fn a_second_server_on_the_same_data_exits_and_says_why() {
    let ambit = Ambit::start().await;
    assert!(ambit.refusal(&["-p", "0"]).contains("already using the data folder"));
    assert_eq!(ambit.session(NONE).await.turn("hello").await.text, "done");
}

/// D3. A limit on file size stands in for the disk: writes past it fail, as they do on a full one.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_is_a_clear_error_and_damages_nothing() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let mut ambit = Ambit::unstarted().await;
    let server = ambit.command(&["-p", "0", "--no-open"]);
    let mut command = std::process::Command::new("sh");
    command.args(["-c", "trap '' XFSZ; exec \"$@\"", "sh"]).arg(server.get_program()).args(server.get_args());
    command.env_clear().envs(ambit.env.clone());
    ambit.launch(command).await;
    let limit = |current| {
        prlimit(Pid::from_raw(ambit.pid() as i32), Resource::Fsize, Rlimit { current, maximum: None }).unwrap()
    };

    let (session, other, gate) =
        (ambit.session(DEFAULT).await, ambit.session(NONE).await, tokio_util::sync::CancellationToken::new());
    ambit.model.script([say("An answer").after(&gate)]);
    session.prompt("before").await;
    limit(Some(4096));
    gate.cancel();
    assert!(session.idle().await.fault.unwrap().contains("disk"));
    other.post("/prompt", json!({ "message": "refused" })).await.fails(507, "disk");
    session.switch(NONE).await.fails(507, "disk");
    assert_eq!(session.state().await.active_tools, DEFAULT, "the label shows what was stored");

    limit(None);
    session.turn("after").await;
    assert_eq!((session.state().await.fault, session.replies().await[0].text.as_str()), (None, "An answer"));
    assert_eq!((session.messages().await, other.messages().await), (vec!["before".into(), "after".into()], vec![]));
    ambit.kill();
    assert_intact(&ambit);
}

#[tokio::test]
async fn a_database_from_a_newer_release_or_another_program_is_refused_untouched() {
    let mut ambit = Ambit::start().await;
    ambit.signal("TERM").await;
    database(&ambit).pragma_update(None, "user_version", 99).unwrap();
    let path = ambit.dir.join("data/ambit.db");
    for (bytes, words) in
        [(std::fs::read(&path).unwrap(), "newer Ambit"), (b"not a database. ".repeat(99), "not a database")]
    {
        std::fs::write(&path, &bytes).unwrap();
        assert!(ambit.refusal(&["-p", "0"]).contains(words));
        assert!(std::fs::read(&path).unwrap() == bytes);
    }
}

#[tokio::test]
async fn a_session_can_be_deleted_in_mid_run_and_stays_deleted() {
    let mut ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    ambit.model.script([Reply::sse([Step::text("Half"), Step::hang()])]);
    session.prompt("go").await;
    session.spoken("Half").await;
    session.send(Method::DELETE, "", json!({})).await.succeeds();
    ambit.restart().await;
    assert!(ambit.get("/api/sessions?q=half").await.ok::<SessionList>().sessions.is_empty());
    assert_eq!(ambit.session(NONE).await.entries().await.len(), 1, "a new session inherits nothing");
}

#[tokio::test]
async fn a_long_log_is_forked_and_deleted_whole_and_a_crash_in_either_leaves_nothing_behind() {
    let mut ambit = Ambit::start().await;
    let count = |ambit: &Ambit, table: &str| -> u32 {
        database(ambit).query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
    };
    let session = ambit.session(NONE).await;
    ambit.model.script([calls((0..1200).map(|_| ("readFile", json!({}))))]);
    session.turn("go").await;
    let (entries, indexed) = (session.entries().await, count(&ambit, "search"));
    let fork = session.fork(json!({})).await;
    assert!(fork.entries().await[..entries.len()] == entries);
    session.send(Method::DELETE, "", json!({})).await.succeeds();
    assert_eq!(["events", "search", "loose"].map(|table| count(&ambit, table)), [entries.len() as u32 + 1, indexed, 0]);

    // Both leave a log with no session when they are cut off.
    ambit.kill();
    database(&ambit).execute_batch("INSERT INTO loose SELECT key FROM sessions; DELETE FROM sessions").unwrap();
    ambit.restart().await;
    assert_eq!(ambit.session(NONE).await.entries().await.len(), 1);
    until("the log to be cleared", async || (count(&ambit, "loose") == 0).then_some(())).await;
    assert_eq!(["events", "search"].map(|table| count(&ambit, table)), [1, 0]);
}

#[tokio::test]
async fn a_write_whose_result_a_crash_lost_is_on_the_receipt_and_can_be_undone() {
    let mut ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    ambit.model.script([call("writeFile", json!({ "path": "a.txt", "content": "a\n" })), Reply::sse([Step::hang()])]);
    session.prompt("go").await;
    ambit.model.asked(2).await;
    let id = session.id;
    ambit.kill();
    let lose_result = "DELETE FROM search WHERE rowid = (SELECT max(id) FROM events);
        DELETE FROM events WHERE id = (SELECT max(id) FROM events);
        UPDATE sessions SET progress = json_set(progress, '$.lastSeq', 3)";
    database(&ambit).execute_batch(lose_result).unwrap();
    ambit.restart().await;
    let session = ambit.resume(&id);
    assert_eq!(session.result().await.outcome, Outcome::Cancelled);
    assert_eq!(session.get("/receipt").await.body["filesChanged"][0]["path"], "a.txt");
    session.post("/undo", json!({})).await.succeeds();
    assert!(!ambit.has("a.txt"));
}
