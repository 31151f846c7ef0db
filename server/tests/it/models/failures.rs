//! Endpoints that fail.

use std::time::{Duration, Instant};

use ambit_shared::api::Frame;
use ambit_shared::event::HaltCause;

use super::formats::{Format, KEY, every_format};
use crate::support::*;

/// Runs a turn that has to fail, and gives the cause.
async fn failure(session: &Session<'_>) -> String {
    let reply = session.turn("go").await;
    let halt = reply.halt.as_ref().unwrap_or_else(|| panic!("it did not fail: {reply:?}"));
    assert_eq!(halt.cause, HaltCause::Failed);
    assert!(session.state().await.halted);
    halt.message.clone()
}

/// M6
#[tokio::test]
async fn an_error_inside_a_stream_fails_the_turn_in_words_and_can_be_retried() {
    let ambit = every_format("").await;
    let error = json!({"code": "server_error", "message": format!("The GPU fell over for {KEY}")});
    for (format, frame) in [
        (Format::Chat, json!({"error": error})),
        (Format::Chat, json!({"error": error, "choices": [{"delta": {"content": ""}, "finish_reason": "error"}]})),
        (Format::Chat, json!({"choices": [{"error": error, "delta": {}}]})),
        (Format::Chat, json!({"object": "error", "message": error["message"], "code": 500})),
        (
            Format::Responses,
            json!({"type": "response.failed", "response": {"id": "r", "status": "failed", "error": error}}),
        ),
        (Format::Responses, json!({"type": "error", "code": "server_error", "message": error["message"]})),
        (Format::Messages, json!({"type": "error", "error": {"type": "api_error", "message": error["message"]}})),
        (Format::Gemini, json!({"error": {"code": 500, "status": "INTERNAL", "message": error["message"]}})),
    ] {
        ambit.model.script([Reply::sse([Step::data(&frame), Step::hang()]), format.say(&["better"])]);
        let session = format.session(&ambit, NONE).await;
        let cause = failure(&session).await;
        assert!(cause.contains("The GPU fell over for [key]") && !cause.contains('{'), "{frame}: {cause}");

        session.post("/continue", json!({})).await.succeeds();
        assert!(!session.idle().await.halted);
        assert_eq!(session.replies().await.pop().unwrap().text, "better");
    }
    assert!(!ambit.log().contains(KEY));
}

/// M6
#[tokio::test]
async fn a_stream_that_goes_silent_fails_the_turn_and_keeps_what_came() {
    let ambit = Ambit::with_config("silence_timeout = 2").await;
    ambit.model.script([Reply::sse([Step::text("So far"), Step::hang()])]);
    let session = ambit.session(NONE).await;

    assert!(failure(&session).await.contains("sent nothing for 2 s"));
    assert_eq!(session.replies().await[0].text, "So far");
}

/// M7
#[tokio::test]
async fn retry_after_is_obeyed_with_a_countdown() {
    let ambit = Ambit::start().await;
    ambit.model.script([Reply::error(429, "Slow down").header("retry-after", "2")]);
    let session = ambit.session(NONE).await;
    let (mut events, start) = (session.events(None).await, Instant::now());
    session.prompt("go").await;

    let retry = loop {
        if let Frame::State { state } = events.next().await
            && let Some(retry) = state.retry
        {
            break retry;
        }
    };
    assert!(retry.cause.contains("Slow down"), "{retry:?}");
    ambit.model.asked(2).await;
    assert!(start.elapsed() >= Duration::from_secs(2));
    assert!(!session.idle().await.halted);
}

/// M7
#[tokio::test]
async fn two_server_errors_are_recovered_from() {
    let ambit = Ambit::start().await;
    ambit.model.script([Reply::error(500, "oops"), Reply::http(502, "text/html", "<html>Bad gateway</html>")]);
    let reply = ambit.session(NONE).await.turn("go").await;
    assert_eq!((reply.text.as_str(), reply.halt, ambit.model.requests().len()), ("done", None, 3));
}

/// M7
#[tokio::test]
async fn a_wrong_key_is_named_by_its_variable_and_not_retried() {
    let ambit = every_format("").await;
    ambit.model.otherwise(|_| Reply::error(401, &format!("Incorrect API key provided: {KEY}")));
    for format in Format::ALL {
        let cause = failure(&format.session(&ambit, NONE).await).await;
        assert!(cause.contains("TEST_KEY") && !cause.contains(KEY), "{cause}");
    }
    assert_eq!(ambit.model.requests().len(), Format::ALL.len());
    assert!(!ambit.log().contains(KEY));
}

#[tokio::test]
async fn a_redirect_or_a_web_page_points_at_the_base_url_and_the_key_goes_nowhere_else() {
    let (ambit, elsewhere) = (every_format("").await, Mock::start().await);
    let redirect = Reply::http(307, "text/plain", "").header("location", &elsewhere.url("/v1/messages"));
    for reply in [redirect, Reply::http(200, "text/html", "<html>Welcome</html>")] {
        ambit.model.script([reply]);
        assert!(failure(&Format::Messages.session(&ambit, NONE).await).await.contains("base URL"));
    }
    assert!(elsewhere.requests().is_empty());
}
