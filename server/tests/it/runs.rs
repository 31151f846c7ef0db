//! Long work: queues, steering, Stop and loops.

use ambit_shared::api::{Accepted, Queued, Status};
use ambit_shared::event::{Event, HaltCause, Outcome};
use ambit_shared::limits::QUEUED_MESSAGES;
use reqwest::Method;
use tokio_util::sync::CancellationToken;

use crate::support::*;

const GIF: &str = "R0lGODlhAQABAAAAACw=";

#[tokio::test]
async fn a_steer_joins_the_run_a_follow_up_waits_and_either_can_be_taken_back() {
    let ambit = Ambit::start().await;
    let (session, gate) = (ambit.session(READ_ONLY).await, CancellationToken::new());
    ambit.model.script([call("listFiles", json!({})).after(&gate)]);
    session.prompt("start").await;
    assert_eq!(session.state().await.status, Status::Running);
    for (message, steer) in [("later", false), ("now", true), ("never", false), ("not now", true)] {
        assert!(session.post("/prompt", json!({ "message": message, "steer": steer })).await.ok::<Accepted>().queued);
    }
    for queued in &session.state().await.queue[2..] {
        let route = format!("/queue/{}", queued.id);
        assert_eq!(session.send(Method::DELETE, &route, json!({})).await.ok::<Queued>(), *queued);
        session.send(Method::DELETE, &route, json!({})).await.fails(404, "no longer");
    }
    gate.cancel();
    assert!(session.idle().await.queue.is_empty());
    assert_eq!(session.messages().await, ["start", "now", "later"]);
    let last_words: Vec<_> = ambit
        .model
        .requests()
        .iter()
        .map(|request| request.body["messages"].as_array().unwrap().last().unwrap().to_string())
        .collect();
    assert!(
        matches!(&last_words[..], [_, second, third] if second.contains("now") && third.contains("later")),
        "{last_words:?}"
    );
}

#[tokio::test]
async fn stop_keeps_the_reply_so_far_and_the_queue_and_continue_goes_on() {
    let ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    session.post("/continue", json!({})).await.fails(409, "nothing to continue");
    ambit.model.script([Reply::sse([Step::text("So far"), Step::hang()])]);
    session.prompt("start").await;
    session.spoken("So far").await;
    session.post("/continue", json!({})).await.fails(409, "running");
    for index in 0..QUEUED_MESSAGES {
        session.prompt(&format!("queued {index}")).await;
    }
    session.post("/prompt", json!({ "message": "one too many" })).await.fails(429, "waiting");
    session.post("/abort", json!({})).await.succeeds();

    let (state, reply) = (session.state().await, session.replies().await.remove(0));
    assert_eq!((state.status, state.halted, state.queue.len()), (Status::Idle, true, QUEUED_MESSAGES));
    assert_eq!((reply.text.as_str(), reply.halt.unwrap().cause), ("So far", HaltCause::Stopped));
    session.post("/continue", json!({})).await.succeeds();
    assert!(!session.idle().await.halted);
    assert!(ambit.model.requests()[1].mentions("So far"));
    assert_eq!(session.messages().await.len(), 1 + QUEUED_MESSAGES);
}

#[tokio::test]
async fn a_steer_that_stop_overtook_is_heard_before_the_run_goes_on() {
    let ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    ambit.model.script([Reply::sse([Step::hang()])]);
    session.prompt("start").await;
    ambit.model.asked(1).await;
    session.post("/prompt", json!({ "message": "NOT-THAT", "steer": true, "toolNames": READ_ONLY })).await.succeeds();
    session.post("/abort", json!({})).await.succeeds();
    session.post("/continue", json!({ "toolNames": DEFAULT })).await.succeeds();
    session.idle().await;
    assert_matches!(&ambit.model.requests()[..], [_, next] if next.mentions("NOT-THAT") && next.tools() == READ_ONLY);
}

#[tokio::test]
async fn calls_run_side_by_side_and_a_write_keeps_its_place() {
    let (site, gate) = (Mock::start().await, CancellationToken::new());
    site.script([(); 2].map(|()| Reply::http(200, "text/plain", "page").after(&gate)));
    let ambit = Ambit::with_config(&format!("[fetch]\nallow_hosts = [\"{}\"]", site.host)).await;
    let session = ambit.session(DEFAULT).await;
    ambit.model.script([calls([
        ("httpFetch", json!({ "url": site.url("/a") })),
        ("httpFetch", json!({ "url": site.url("/b") })),
        ("writeFile", json!({ "path": "a.txt", "content": "fresh" })),
        ("readFile", json!({ "path": "a.txt" })),
    ])]);
    session.prompt("go").await;
    site.asked(2).await;
    assert!(!ambit.has("a.txt"));
    gate.cancel();
    assert!(session.result().await.text.contains("fresh"));
}

#[tokio::test]
async fn an_empty_answer_to_a_message_is_a_failure_that_can_be_retried() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    ambit.model.script([say(""), call("listFiles", json!({})), say("")]);
    assert!(session.turn("go").await.halt.unwrap().message.contains("empty reply"));
    session.post("/continue", json!({})).await.succeeds();
    assert!(!session.idle().await.halted, "after its calls it may have nothing to add");
}

/// M9
#[tokio::test]
async fn a_model_in_a_loop_is_stopped_and_the_user_is_told_why() {
    let ambit = Ambit::start().await;
    for (paths, words) in [
        (&["missing"][..], "same failing readFile"),
        (&["gone", "lost"], "same failing readFile"),
        (&["a.txt"], "same result"),
        (&["a.txt", "missing"], "same result"),
    ] {
        ambit.write("a.txt", "text");
        let mut paths = paths.iter().cycle();
        ambit.model.otherwise(move |_| call("readFile", json!({ "path": paths.next() })));
        let session = ambit.session(READ_ONLY).await;
        assert!(session.turn("go").await.halt.unwrap().message.contains(words));
        assert!(session.results().await.len() < 30);
    }
}

#[tokio::test]
async fn the_model_can_be_changed_and_one_that_is_gone_gives_way_to_the_default() {
    let mut ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    session.send(Method::PATCH, "", json!({ "model": "mock/other" })).await.succeeds();
    session.turn("hello").await;
    assert_eq!(ambit.model.last_request().body["model"], "other");

    let id = session.id;
    let config = std::fs::read_to_string(ambit.config_path()).unwrap();
    std::fs::write(ambit.config_path(), config.replace(", \"other\"", "")).unwrap();
    ambit.restart().await;
    let session = ambit.resume(&id);
    assert_eq!(session.turn("hello").await.model, "mock/m");
    let notices = session.pick(|event| if let Event::Notice { text } = event { Some(text) } else { None }).await;
    assert!(notices[1].contains("mock/other is no longer configured"));
}

#[tokio::test]
async fn an_image_reaches_the_model_and_is_kept_with_the_session_and_its_fork() {
    let ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    session
        .post("/prompt", json!({ "message": "", "images": [{ "mediaType": "image/png", "data": GIF }] }))
        .await
        .succeeds();
    session.idle().await;
    assert!(ambit.model.last_request().mentions(&format!("data:image/gif;base64,{GIF}")));
    let fork = session.fork(json!({})).await;
    session.send(Method::DELETE, "", json!({})).await.succeeds();
    let image = fork
        .pick(|event| if let Event::User(mut message) = event { message.images.pop() } else { None })
        .await
        .remove(0);
    assert!(fork.get(&format!("/images/{}", image.id)).await.text.starts_with("GIF89a"));
    assert_eq!(fork.run("readFile", json!({})).await.outcome, Outcome::NotAllowed);
}

#[tokio::test]
async fn a_message_that_is_taken_back_comes_with_its_images() {
    let ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    ambit.model.script([Reply::sse([Step::hang()])]);
    session.prompt("start").await;
    let images = json!([{ "mediaType": "image/gif", "data": GIF }]);
    session.post("/prompt", json!({ "message": "this one", "images": images })).await.succeeds();
    let route = format!("/queue/{}", session.state().await.queue[0].id);
    let taken: Queued = session.send(Method::DELETE, &route, json!({})).await.ok();
    assert!(session.get(&format!("/images/{}", taken.images[0].id)).await.text.starts_with("GIF89a"));
}
