//! What version 1 stored opens whole. `fixtures/version-1.db` is never made again: a server wrote it and was killed in
//! mid-reply. It holds every kind of event, signed reasoning in each format, an image, a fork and a plugin's grant.

use ambit_shared::api::{Reasoning, SessionList};
use ambit_shared::event::{Event, HaltCause, Outcome, Scope};

use crate::models::formats::{Format, SIGNATURE, providers};
use crate::support::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// A grant is tied to its plugin's definition, so this one names no path of a checkout.
const PLUGIN: &str = r#"[mcp_servers.notes]
command = "sh"
args = ["-c", "exec node \"$HOME/plugin.mjs\" notes '[{\"name\": \"save\"}]'"]
"#;

async fn unstarted() -> Ambit {
    let mut ambit = Ambit::unstarted().await;
    ambit.configure(&(providers(&ambit.model.url(""), "models = ['m']") + PLUGIN));
    ambit.set_env("TMPDIR", ambit.dir.clone());
    std::fs::copy(format!("{FIXTURES}/plugin.mjs"), ambit.dir.join("home/plugin.mjs")).unwrap();
    ambit
}

/// Also gives each stored entry, with its session's id.
async fn open() -> (Ambit, Vec<(String, Value)>) {
    let mut ambit = unstarted().await;
    std::fs::create_dir(ambit.dir.join("data")).unwrap();
    std::fs::copy(format!("{FIXTURES}/version-1.db"), ambit.dir.join("data/ambit.db")).unwrap();
    let database = rusqlite::Connection::open(ambit.dir.join("data/ambit.db")).unwrap();
    assert_eq!(database.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(1));
    database.execute("UPDATE sessions SET cwd = ?", [ambit.project.to_str()]).unwrap();
    let query = "SELECT sessions.id, json_object('seq', events.id & 0xffffffff, 'at', at, 'event', json(event))
        FROM events JOIN sessions ON key = events.id >> 32";
    let entry = |row: &rusqlite::Row| Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?).unwrap()));
    let entries = database.prepare(query).unwrap().query_map([], entry).unwrap().map(Result::unwrap).collect();
    drop(database);
    ambit.restart().await;
    (ambit, entries)
}

async fn find<'a>(ambit: &'a Ambit, words: &str) -> Session<'a> {
    let found = ambit.get(&format!("/api/sessions?q={words}")).await.ok::<SessionList>().sessions;
    assert_eq!(found.len(), 1, "{words}");
    ambit.resume(&found[0].session_id)
}

/// A later release may add fields.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(_), Value::Object(old)) => old.iter().all(|(key, old)| holds(&new[key], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[tokio::test]
async fn every_entry_is_served_with_all_that_it_held() {
    let (ambit, stored) = open().await;
    let kinds: std::collections::BTreeSet<_> =
        stored.iter().map(|(_, entry)| entry["event"]["kind"].as_str()).collect();
    assert_eq!(kinds.len(), 11);
    for entries in stored.chunk_by(|a, b| a.0 == b.0) {
        let served = ambit.resume(&entries[0].0).get("/entries?limit=500").await.body;
        for (index, (_, entry)) in entries.iter().enumerate() {
            assert!(holds(&served["entries"][index], entry), "{entry} became {}", served["entries"][index]);
        }
    }
}

#[tokio::test]
async fn grants_switches_approvals_images_and_undo_still_work() {
    let (ambit, _) = open().await;
    let session = find(&ambit, "Renamed").await;
    let state = session.state().await;
    assert_eq!((state.pinned, state.model.as_str(), state.reasoning), (true, "mock/other", Reasoning::High));
    assert_eq!(state.active_tools, ["readFile", "writeFile", "bash", "notes__save"]);
    assert_eq!((state.granted_tools.len(), state.forks.len(), state.standing), (8, 1, vec![Scope::ShellNetwork]));
    assert_eq!(session.run("notes__save", json!({})).await.text, "notes ran save with {}");
    assert_eq!(session.run("listFiles", json!({})).await.outcome, Outcome::NotAllowed);
    assert!(ambit.model.last_request().mentions("A summary of the work"));

    let image = session.pick(|event| Event::images(&event).first().cloned()).await.remove(0);
    assert!(session.get(&format!("/images/{}", image.id)).await.text.contains("PNG"));

    ambit.write("a.txt", "changed\n");
    session.post("/undo", json!({})).await.succeeds();
    assert_eq!(ambit.read("a.txt"), "第一行\n");
    let repeated = session.post("/prompt", json!({ "message": "Write two files", "requestId": "once" })).await;
    assert_eq!(
        (repeated.status, session.messages().await.iter().filter(|text| text.contains("two")).count()),
        (200, 1)
    );
}

#[tokio::test]
async fn signed_reasoning_still_goes_back() {
    let (ambit, _) = open().await;
    for format in Format::ALL {
        ambit.model.script([format.say(&["again"])]);
        assert_eq!(find(&ambit, &format!("{format:?}Format")).await.turn("more").await.text, "again");
        assert!(ambit.model.last_request().mentions(SIGNATURE), "{format:?}");
    }
}

#[tokio::test]
async fn a_reply_and_a_queue_that_were_cut_off_are_recovered() {
    let (ambit, _) = open().await;
    let session = find(&ambit, "断电").await;
    let reply = session.replies().await.remove(0);
    assert_eq!((reply.text.as_str(), reply.halt.unwrap().cause), ("Half an answer", HaltCause::Interrupted));
    assert_eq!(session.messages().await, ["突然断电了", "queued"]);
}
