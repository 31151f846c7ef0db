//! `httpFetch`. Every address here is a mock's or the server's own; `policy::address` tests the other kinds.

use ambit_shared::event::{Effect, Scope};

use super::*;

fn allowing(host: &str) -> String {
    format!("[fetch]\nallow_hosts = [\"{host}\"]")
}

async fn with_site() -> (Ambit, Mock) {
    let site = Mock::start().await;
    (Ambit::with_config(&allowing(&site.host)).await, site)
}

async fn fetch(session: &Session<'_>, url: &str) -> ToolResult {
    session.run("httpFetch", json!({ "url": url })).await
}

fn redirect(to: &str) -> Reply {
    Reply::http(302, "text/plain", "").header("location", to)
}

#[tokio::test]
async fn a_listed_host_is_fetched_unasked_and_its_answer_made_readable() {
    let (ambit, site) = with_site().await;
    let (session, url) = (ambit.session(DEFAULT).await, site.url("/"));
    site.script([
        redirect("/moved"),
        Reply::http(200, "Text/HTML; charset=\"ISO-8859-1\"", &b"<h1>Caf\xE9</h1><script>x()</script>"[..]),
        Reply::http(404, "application/json", r#"{"why":"<none>"}"#),
        Reply::http(200, "application/zip", &b"PK\x03\x04\0\0"[..]),
    ]);
    let page = fetch(&session, &url).await;
    assert_eq!(page.effects, [Effect::HostContacted { host: site.host.clone() }]);
    assert_eq!(page.rule, "host in fetch.allow_hosts");
    assert_eq!(done(page), format!("HTTP 200 OK from {url}moved\n\n# Café"));
    fails(fetch(&session, &url).await, &format!("HTTP 404 Not Found from {url}\n\n{{\"why\":\"<none>\"}}"));
    fails(fetch(&session, &url).await, "(application/zip) is binary");
    fails(fetch(&session, "docs").await, "not a URL");
    site.otherwise(|_| redirect("/again"));
    fails(fetch(&session, &url).await, "10 redirects");
}

/// S5
#[tokio::test]
async fn an_unlisted_private_address_is_refused_unasked_also_after_a_redirect() {
    let ((ambit, site), other) = (with_site().await, Mock::start().await);
    let session = ambit.session(DEFAULT).await;
    for (url, rule) in [
        (other.url("/"), "not a public address"),
        (other.url("/").replace("127.0.0.1", "localhost"), "not a public address"),
        (format!("http://{}/api/health", ambit.host), "Ambit's own port"),
        (format!("file://{}", ambit.config_path().display()), "not http or https"),
    ] {
        refused(fetch(&session, &url).await, rule);
        site.script([redirect(&url)]);
        refused(fetch(&session, &site.url("/")).await, rule);
    }
    assert!(other.requests().is_empty());
}

/// The name is denied, so it is never looked up.
#[tokio::test]
async fn a_redirect_to_a_new_host_asks_the_user() {
    let (ambit, site) = with_site().await;
    let session = ambit.session(DEFAULT).await;
    site.script([redirect("https://New.invalid/a?b")]);
    session.begin("httpFetch", json!({ "url": site.url("/") })).await;
    let approval = session.decide("deny").await;
    assert_eq!(approval.subject, "https://new.invalid/a?b");
    assert_eq!(approval.scope, Scope::Fetch { host: "new.invalid".into() });
    let result = session.result().await;
    assert_eq!((result.outcome, result.effects), (Outcome::Refused, vec![Effect::HostContacted { host: site.host }]));
}

/// S5
#[tokio::test]
async fn an_endless_body_is_cut_and_can_be_read_in_parts() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let host = listener.local_addr().unwrap().to_string();
    let endless = async || axum::body::Body::from_stream(futures::stream::repeat(Ok::<_, !>("0123456789".repeat(999))));
    tokio::spawn(async move { axum::serve(listener, axum::Router::new().fallback(endless)).await });
    let ambit = Ambit::with_config(&allowing(&host)).await;
    let (session, url) = (ambit.session(DEFAULT).await, format!("http://{host}/"));
    let start = done(fetch(&session, &url).await);
    assert!(start.len() < 64 << 10 && start.contains("offset=53248") && start.contains("cut short: it is over 5 MiB"));
    assert!(done(session.run("httpFetch", json!({ "url": url, "offset": 53248 })).await).contains("\n\n89012"));
}

#[tokio::test]
async fn stop_ends_a_fetch_that_hangs() {
    let (ambit, site) = with_site().await;
    let session = ambit.session(DEFAULT).await;
    site.script([Reply::sse([Step::hang()])]);
    session.begin("httpFetch", json!({ "url": site.url("/") })).await;
    site.asked(1).await;
    session.post("/abort", json!({})).await.succeeds();
    let result = session.result().await;
    assert_eq!((result.outcome, result.effects.len()), (Outcome::Cancelled, 1));
}

/// The model's mock is the proxy too, so that the model can be reached either way.
#[tokio::test]
async fn a_fetch_goes_past_any_proxy() {
    let (mut ambit, site) = with_site().await;
    ambit.env.push(("http_proxy".into(), ambit.model.url("")));
    ambit.restart().await;
    done(fetch(&ambit.session(DEFAULT).await, &site.url("/page")).await);
    assert_eq!((site.requests().len(), ambit.model.requests().len()), (1, 2));
}
