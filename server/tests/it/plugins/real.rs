//! The reference servers, which `npm ci` puts in e2e/.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};

use super::*;

/// The server takes no address, and would listen on all of them. This has it take a free port on loopback.
const ON_LOOPBACK: &str = "data:text/javascript,import { Server } from 'node:net'; const { listen } = Server.prototype; \
    Server.prototype.listen = function () { return listen.call(this, 0, '127.0.0.1', () => console.log('port', this.address().port)); }";

fn installed(server: &str) -> String {
    let path =
        format!("{}/../e2e/node_modules/@modelcontextprotocol/{server}/dist/index.js", env!("CARGO_MANIFEST_DIR"));
    assert!(std::fs::exists(&path).unwrap(), "run `npm ci` in e2e first");
    path
}

async fn exercise_everything(ambit: &Ambit) {
    let list = settled(ambit).await;
    assert!(list.plugins[0].state == PluginState::Ready && list.plugins[0].notices.is_empty(), "{:?}", list.plugins);
    let session = ambit.session(FULL).await;
    for (tool, arguments, outcome, words) in [
        ("echo", json!({ "message": "héllo 世界" }), Outcome::Done, "héllo 世界"),
        ("get-sum", json!({ "a": 2, "b": 3 }), Outcome::Done, "is 5"),
        ("get-sum", json!({ "a": "two" }), Outcome::Failed, "nvalid"),
        ("get-structured-content", json!({ "location": "Chicago" }), Outcome::Done, "temperature"),
        ("get-resource-links", json!({ "count": 1 }), Outcome::Done, "[Resource "),
        ("get-tiny-image", json!({}), Outcome::Done, "[An image.]"),
        ("trigger-long-running-operation", json!({ "duration": 0.2, "steps": 2 }), Outcome::Done, "completed"),
    ] {
        assert_result(session.run(&format!("everything__{tool}"), arguments).await, outcome, words);
    }
}

#[tokio::test]
async fn server_everything_works_over_stdio() {
    let plugin = json!({ "command": "node", "args": [installed("server-everything"), "stdio"] });
    exercise_everything(&start(json!({ "everything": plugin })).await).await;
}

#[tokio::test]
async fn server_everything_works_over_http_and_its_end_is_an_ordinary_result() {
    let mut command = tokio::process::Command::new(which::which("node").unwrap());
    command.args(["--import", ON_LOOPBACK, &installed("server-everything"), "streamableHttp"]);
    let mut server = command.stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let port = loop {
        if let Some(port) = lines.next_line().await.unwrap().unwrap().strip_prefix("port ") {
            break port.to_owned();
        }
    };
    let ambit = start(json!({ "everything": { "url": format!("http://127.0.0.1:{port}/mcp") } })).await;
    exercise_everything(&ambit).await;

    let session = ambit.session(FULL).await;
    server.kill().await.unwrap();
    assert_result(
        session.run("everything__echo", json!({ "message": "a" })).await,
        Outcome::Failed,
        "The plugin everything",
    );
}

#[tokio::test]
async fn server_filesystem_works_and_only_the_named_tool_is_granted() {
    let notes = tempfile::tempdir().unwrap();
    let note = notes.path().join("a.txt");
    let ambit =
        start(json!({ "files": { "command": "node", "args": [installed("server-filesystem"), notes.path()] } })).await;
    let write = |content| json!({ "path": note, "content": content });
    assert_eq!(ambit.session(FULL).await.run("files__write_file", write("first")).await.outcome, Outcome::Done);

    let reader = ambit.session(&["files__read_text_file"]).await;
    assert_eq!(reader.run("files__write_file", write("second")).await.outcome, Outcome::NotAllowed);
    assert_eq!(reader.run("files__read_text_file", json!({ "path": note })).await.text, "first");
}

#[tokio::test]
async fn headers_reach_the_plugins_site_and_follow_no_redirect_to_another() {
    let (site, other) = (Mock::start().await, Mock::start().await);
    let elsewhere = other.url("/mcp");
    site.otherwise(move |_| Reply::http(307, "text/plain", "").header("location", &elsewhere));
    let ambit = start(json!({ "p": { "url": site.url("/mcp"), "headers": { "X-Key": "header-secret" } } })).await;
    assert!(failed(&ambit, "p").await.notices[0].contains("307"));
    assert_eq!(site.last_request().headers["x-key"], "header-secret");
    assert!(other.requests().is_empty());
}
