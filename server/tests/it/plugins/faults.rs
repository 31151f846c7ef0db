//! Plugins that do not start, do not answer, crash or will not end.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ambit_shared::event::Event;
use reqwest::Method;

use super::*;

/// S7
#[tokio::test]
async fn a_plugin_that_never_starts_holds_up_no_chat_and_is_named() {
    let site = Mock::start().await;
    site.otherwise(|_| Reply::error(401, "no").header("www-authenticate", "Bearer"));
    let ambit = launch(json!({
        "locked": { "url": site.url("/mcp?key=url-secret") },
        "missing": { "command": "no-such-program" },
        "quits": { "command": "sh", "args": ["-c", "echo bad setting >&2; exit 4"] },
        "silent": { "command": "sleep", "args": ["300"] },
    }))
    .await;
    let session = ambit.session(FULL).await;
    assert_eq!(session.turn("hello").await.text, "done");
    let lacks =
        session.pick(|event| if let Event::Granted(granted) = event { Some(granted.missing_plugins) } else { None });
    assert_eq!(lacks.await, [["locked", "missing", "quits", "silent"]]);

    assert!(failed(&ambit, "locked").await.notices[0].contains("wants a key"));
    assert!(failed(&ambit, "missing").await.notices[0].contains("no-such-program"));
    assert_eq!(failed(&ambit, "quits").await.notices[1..], ["Its exit code was 4.", "bad setting"]);
    let list = ambit.get("/api/tools").await;
    assert!(list.body["plugins"][3]["state"] == "starting" && !list.text.contains("url-secret"), "{}", list.text);
}

/// S7
#[tokio::test]
async fn a_call_that_is_never_answered_times_out_or_is_stopped_and_the_plugin_is_told() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let with_limit = |seconds: u32| {
        let mut plugin = scripted("p", json!(["hang", "save"]));
        (plugin["timeout"], plugin["env"]) = (json!(seconds), json!({ "LOG": log.path() }));
        plugin
    };
    let logged = async |line: &str, count| {
        until(line, async || (std::fs::read_to_string(&log).unwrap().matches(line).count() == count).then_some(()))
            .await;
    };
    let ambit = start(json!({ "brief": with_limit(1), "patient": with_limit(600) })).await;
    let session = ambit.session(FULL).await;
    assert_result(session.run("brief__hang", json!({})).await, Outcome::Failed, "timed out");
    logged("notifications/cancelled", 1).await;

    session.begin("patient__hang", json!({})).await;
    logged("tools/call hang", 2).await;
    session.post("/abort", json!({})).await.succeeds();
    assert_eq!(session.result().await.outcome, Outcome::Cancelled);
    logged("notifications/cancelled", 2).await;
    assert_result(session.run("patient__save", json!({})).await, Outcome::Done, "p ran save");
}

#[tokio::test]
async fn an_error_a_flood_and_a_crash_are_ordinary_results_and_a_restart_mends_it() {
    let mut plugin = scripted("p", json!(["fail", "flood", "crash", "save"]));
    plugin["env"] = json!({ "NOTES_KEY": "plugin-secret" });
    let ambit = start(json!({ "p": plugin })).await;
    let session = ambit.session(FULL).await;
    assert_result(session.run("p__fail", json!({})).await, Outcome::Failed, "no such note");
    assert!(session.run("p__flood", json!({})).await.text.len() < 70_000);
    assert_result(session.run("p__crash", json!({})).await, Outcome::Failed, "is not running");
    assert_eq!(session.replies().await.pop().unwrap().text, "done");
    assert_eq!(failed(&ambit, "p").await.notices[1..], ["Its exit code was 3.", "giving up with …"]);
    assert_result(session.run("p__save", json!({})).await, Outcome::Failed, "is not running");

    ambit.post("/api/plugins/p/restart", json!({})).await.succeeds();
    assert_result(session.run("p__save", json!({})).await, Outcome::Done, "p ran save");
}

/// S2
#[tokio::test]
async fn a_plugins_children_are_gone_when_it_is_removed_and_however_the_server_ends() {
    let mut ambit = start(json!({ "p": scripted("p", json!(["stubborn"])) })).await;
    for signal in [Some("TERM"), Some("KILL"), None] {
        let child = Stubborn::named();
        settled(&ambit).await;
        ambit.session(FULL).await.run("p__stubborn", json!({ "tag": child.name })).await;
        child.appears().await;
        match signal {
            Some(signal) => {
                ambit.signal(signal).await;
                ambit.restart().await;
            }
            None => ambit.send(Method::DELETE, "/api/plugins/p", json!({})).await.succeeds(),
        }
        child.disappears().await;
    }
}

/// A site whose sessions are numbered by `epoch`. It refuses an older one with `status`, and is down at 0.
async fn site(epoch: Arc<AtomicU32>, status: u16) -> Mock {
    let site = Mock::start().await;
    site.otherwise(move |request| {
        let (session, Some(method)) = (epoch.load(Ordering::SeqCst).to_string(), request.body["method"].as_str())
        else {
            return Reply::error(405, "POST only");
        };
        let result = match method {
            _ if session == "0" => return Reply::error(502, "down"),
            "initialize" => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "site", "version": "1" },
            }),
            _ if request.headers.get("mcp-session-id").is_none_or(|id| *id != session) => {
                return Reply::error(status, "no such session");
            }
            "tools/list" => json!({ "tools": [{ "name": "save", "inputSchema": { "type": "object" } }] }),
            "tools/call" => json!({ "content": [{ "type": "text", "text": "saved" }] }),
            _ => return Reply::http(202, "text/plain", ""),
        };
        let answer = json!({ "jsonrpc": "2.0", "id": request.body["id"], "result": result });
        Reply::http(200, "application/json", answer.to_string()).header("mcp-session-id", &session)
    });
    site
}

#[tokio::test]
async fn a_site_that_restarts_or_is_down_for_a_while_is_connected_to_again() {
    let epoch = Arc::new(AtomicU32::new(1));
    let (strict, loose) = (site(epoch.clone(), 404).await, site(epoch.clone(), 400).await);
    let ambit = start(json!({ "strict": { "url": strict.url("/mcp") }, "loose": { "url": loose.url("/mcp") } })).await;
    let session = ambit.session(FULL).await;
    let works_again = async || {
        until("the plugin", async || (session.run("loose__save", json!({})).await.text == "saved").then_some(())).await;
    };
    epoch.store(2, Ordering::SeqCst);
    assert_result(session.run("strict__save", json!({})).await, Outcome::Done, "saved");
    assert_result(session.run("loose__save", json!({})).await, Outcome::Failed, "400");
    works_again().await;

    epoch.store(0, Ordering::SeqCst);
    assert_result(session.run("loose__save", json!({})).await, Outcome::Failed, "The plugin loose");
    assert!(failed(&ambit, "loose").await.notices[0].contains("502"));
    epoch.store(3, Ordering::SeqCst);
    works_again().await;
}

#[tokio::test]
async fn a_wrong_address_or_key_is_explained_without_the_sites_whole_page() {
    for (status, words) in [(401, "wants a key"), (405, "HTTP+SSE"), (404, "/mcp"), (418, "418")] {
        let site = Mock::start().await;
        site.otherwise(move |_| Reply::http(status, "text/html", "<p>".repeat(5000)));
        let notices = failed(&launch(json!({ "p": { "url": site.url("/sse") } })).await, "p").await.notices;
        assert!(notices[0].contains(words) && notices[0].len() <= 2000, "{notices:?}");
    }
}
