//! Who is let in, and how bad requests are answered.

use ambit_shared::api::{SOCKET_PROTOCOL, SessionList, TOKEN_PROTOCOL};
use ambit_shared::limits::{IMAGE_BYTES, MESSAGE_BYTES, REQUEST_BYTES};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;

use crate::support::*;

/// Every route in the API's own description, with `id` filled in.
async fn routes(ambit: &Ambit, id: &str) -> Vec<(Method, String)> {
    let paths = ambit.get("/api/openapi.json").await.body["paths"].as_object().unwrap().clone();
    let mut routes = Vec::new();
    for (path, methods) in paths {
        let path = path.replace("{id}", id).replace(['{', '}'], "");
        routes.extend(
            methods.as_object().unwrap().keys().map(|method| (method.to_uppercase().parse().unwrap(), path.clone())),
        );
    }
    routes
}

/// D1
#[tokio::test]
async fn every_route_refuses_a_missing_or_wrong_token_and_a_foreign_site() {
    let ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    let routes = routes(&ambit, &session.id).await;
    assert!(routes.len() > 20 && routes.iter().any(|(_, path)| path == "/api/socket"));
    for (method, path) in routes.into_iter().chain([(Method::GET, "/".into()), (Method::GET, "/api/nope".into())]) {
        if path != "/api/health" && path != "/" {
            Answer::to(ambit.anonymous(method.clone(), &path)).await.fails(401, "token");
            Answer::to(ambit.anonymous(method.clone(), &format!("{path}?token={TOKEN}"))).await.fails(401, "token");
            for wrong in ["", &TOKEN[1..], &format!("{TOKEN}0")] {
                Answer::to(ambit.anonymous(method.clone(), &path).bearer_auth(wrong)).await.fails(401, "token");
            }
        }
        for origin in ["https://other.example", "http://127.0.0.1:1", "null"] {
            Answer::to(ambit.request(method.clone(), &path).header("origin", origin)).await.fails(403, "Origin");
        }
        for host in ["other.example", "localhost.other.example", "other.example@localhost"] {
            Answer::to(ambit.request(method.clone(), &path).header("host", host)).await.fails(403, "Host");
        }
    }
    Answer::to(ambit.anonymous(Method::GET, "/api/health")).await.succeeds();
    session.state().await;
}

/// D1
#[tokio::test]
async fn a_name_in_the_config_is_let_in() {
    let mut ambit = Ambit::unstarted().await;
    std::fs::write(ambit.config_path(), "allowed_hosts = [\"Ambit.example\"]").unwrap();
    ambit.restart().await;
    let info = || ambit.request(Method::GET, "/api/info");
    Answer::to(info().header("host", "ambit.example:8443").header("origin", "https://ambit.example:8443"))
        .await
        .succeeds();
    Answer::to(info().header("origin", "https://ambit.example")).await.succeeds();
    Answer::to(info().header("host", "localhost:9").header("origin", "http://localhost:9")).await.succeeds();
    Answer::to(info().header("host", "sub.ambit.example")).await.fails(403, "allowed_hosts");
}

/// D1
#[tokio::test]
async fn the_socket_takes_the_token_as_a_subprotocol() {
    let ambit = Ambit::start().await;
    let offer = |token: &str| {
        format!(
            "{SOCKET_PROTOCOL}, {TOKEN_PROTOCOL}{}",
            token.bytes().map(|byte| format!("{byte:02x}")).collect::<String>()
        )
    };
    let open = async |token: &str, origin: &str| {
        Tab::connect(&ambit, &[("sec-websocket-protocol", &offer(token)), ("origin", origin)]).await.is_some()
    };
    let own = format!("http://{}", ambit.host);
    assert!(open(TOKEN, &own).await);
    assert!(!open("wrong", &own).await);
    assert!(!open(TOKEN, "https://other.example").await);
}

#[tokio::test]
async fn the_token_is_made_once_and_kept_private() {
    use std::os::unix::fs::PermissionsExt;
    let mut ambit = Ambit::unstarted().await;
    ambit.env.retain(|(name, _)| name != "AMBIT_TOKEN");
    ambit.restart().await;
    let token = std::fs::read_to_string(ambit.dir.join("data/token")).unwrap();
    ambit.restart().await;
    Answer::to(ambit.anonymous(Method::GET, "/api/info").bearer_auth(token.trim())).await.succeeds();
    assert!(token.len() > 32 && !ambit.log().contains(token.trim()));
    for file in ambit.dir.join("data").read_dir().unwrap().map(Result::unwrap) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
    }
    ambit.kill();
    ambit.env.push(("AMBIT_TOKEN".into(), String::new()));
    assert!(ambit.refusal(&["-p", "0"]).contains("AMBIT_TOKEN is empty"));
}

/// W7
#[tokio::test]
async fn pages_carry_the_csp_and_a_missing_file_is_never_the_shell() {
    let ambit = Ambit::start().await;
    for (path, base) in [("/", "./"), ("/s/any-id", "../")] {
        let page = ambit.anonymous(Method::GET, path).send().await.unwrap();
        let policy = page.headers()["content-security-policy"].to_str().unwrap().to_owned();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("'unsafe-inline'"));
        assert!(page.text().await.unwrap().contains(&format!("<base href=\"{base}\"")));
    }
    for path in ["/gone.js", "/s/gone.wasm", "/s/a/b", "/style/"] {
        Answer::to(ambit.anonymous(Method::GET, path)).await.fails(404, "no such");
    }
}

#[tokio::test]
async fn bad_requests_get_a_true_status_and_their_cause_and_make_nothing() {
    let ambit = Ambit::start().await;
    ambit.write("file.txt", "");
    let raw = async |body: Vec<u8>| Answer::to(ambit.request(Method::POST, "/api/agent/new").body(body)).await;
    raw(b"{\"cwd\": ".into()).await.fails(400, "line 1");
    raw(b"[]".into()).await.fails(400, "object");
    raw(vec![]).await.fails(400, "cwd");
    raw(b"{\"cwd\":\"/\",\"toolNames\":[],\"toolNames\":[\"*\"]}".into()).await.fails(400, "duplicate");
    raw(vec![b' '; REQUEST_BYTES + 1]).await.fails(413, "MiB");

    let image = |bytes: &[u8]| json!([{ "mediaType": "image/png", "data": BASE64_STANDARD.encode(bytes) }]);
    let cwd = &ambit.project;
    for (body, status, words) in [
        (json!({ "cwd": cwd.join("missing") }), 400, "does not exist"),
        (json!({ "cwd": cwd.join("file.txt") }), 400, "not a folder"),
        (json!({ "cwd": "relative" }), 400, "absolute"),
        (json!({ "cwd": cwd, "model": "mock/nope" }), 400, "mock/nope"),
        (json!({ "cwd": cwd, "model": "ambit/preset-tester" }), 400, "preset tester"),
        (json!({ "cwd": cwd, "message": " \n" }), 400, "empty"),
        (json!({ "cwd": cwd, "message": "x".repeat(MESSAGE_BYTES + 1) }), 413, "MiB"),
        (json!({ "cwd": cwd, "images": image(b"<svg/>") }), 400, "not a PNG"),
        (json!({ "cwd": cwd, "images": image(&vec![0; IMAGE_BYTES + 1]) }), 413, "Scale it down"),
    ] {
        ambit.post("/api/agent/new", body).await.fails(status, words);
    }
    ambit.get("/api/agent/nope").await.fails(404, "no session");
    ambit.get("/api/nope").await.fails(404, "no such route");
    ambit.get("/api/agent/new").await.fails(405, "Method");
    ambit.get("/api/sessions?limit=5001").await.fails(400, "5000");
    ambit.get("/api/sessions?limit=many").await.fails(400, "limit");
    assert!(ambit.get("/api/sessions").await.ok::<SessionList>().sessions.is_empty());

    raw(format!("\u{feff}{}\r\n", json!({ "cwd": cwd })).into()).await.succeeds();
}

#[tokio::test]
async fn a_start_that_cannot_work_says_what_to_change() {
    let (running, second) = (Ambit::start().await, Ambit::unstarted().await);
    let port = running.host.rsplit(':').next().unwrap();
    assert!(second.refusal(&["-p", port]).contains("--port"));
    assert!(second.refusal(&["-p", "0", "missing"]).contains("does not exist"));
    assert!(second.refusal(&["-p", "0", "--root", "missing"]).contains("does not exist"));
    assert!(second.refusal(&["-p", "0", "--max-preset", "most"]).contains("read-only"));
}
