//! Replacing the older part of a conversation with a summary.

use tokio_util::sync::CancellationToken;

use crate::support::*;

/// A provider whose one model has a context of 10,000 tokens.
async fn with_small_context() -> Ambit {
    let mut ambit = Ambit::unstarted().await;
    let config = std::fs::read_to_string(ambit.config_path()).unwrap();
    std::fs::write(ambit.config_path(), config.replace("\"m\", \"other\"", "{ id = \"m\", context_window = 10000 }"))
        .unwrap();
    ambit.restart().await;
    ambit
}

fn is_summary_request(request: &Received) -> bool {
    request.mentions("<conversation>")
}

/// `reply`, with the provider counting `tokens` in the request.
fn counted(tokens: u32, mut reply: Reply) -> Reply {
    let usage = json!({ "prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5 });
    let place = reply.steps.len() - 2;
    reply.steps[place] = Step::data(json!({ "choices": [], "usage": usage }));
    reply
}

/// M8
#[tokio::test]
async fn a_context_that_is_always_too_long_ends_with_an_explanation_and_its_history() {
    let ambit = Ambit::start().await;
    for summaries_work in [false, true] {
        let session = ambit.session(NONE).await;
        ambit.model.script([say("one"), say("two")]);
        session.turn("first").await;
        session.turn("second").await;
        ambit.model.otherwise(move |request| match summaries_work && is_summary_request(request) {
            true => say("a summary"),
            false => Reply::error(400, "This model's maximum context length is 8192 tokens."),
        });
        let before = ambit.model.requests().len();
        assert!(session.turn("third").await.halt.unwrap().message.contains("history is kept"));
        assert!((2..=6).contains(&(ambit.model.requests().len() - before)));
        assert_eq!(session.messages().await, ["first", "second", "third"]);
    }
}

#[tokio::test]
async fn a_nearly_full_context_is_compacted_by_itself_and_stays_so_after_a_restart() {
    let mut ambit = with_small_context().await;
    ambit.model.otherwise(|request| say(if is_summary_request(request) { "THE-SUMMARY" } else { "fine" }));
    let session = ambit.session(NONE).await;
    ambit.model.script([counted(9000, say("OLD-REPLY"))]);
    session.turn("OLD-QUESTION").await;
    let state = session.state().await;
    assert_eq!((state.context_tokens, state.context_window, state.usage.cost_micros), (9005, Some(10_000), None));

    assert_eq!(session.turn("NEW-QUESTION").await.text, "fine");
    assert_eq!(session.state().await.usage.input, 9020, "the summary's tokens count too");
    let id = session.id;
    ambit.restart().await;
    ambit.resume(&id).turn("again").await;
    let request = ambit.model.last_request();
    assert!(request.mentions("THE-SUMMARY") && request.mentions("NEW-QUESTION") && !request.mentions("OLD-"));
}

#[tokio::test]
async fn a_context_that_runs_out_in_mid_reply_is_compacted_and_what_was_said_is_kept() {
    let ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    session.turn("first").await;
    let full = json!({"error": {"message": "This model's maximum context length is 8192 tokens."}});
    ambit.model.script([Reply::sse([Step::text("So far"), Step::data(full)]), say("a summary"), say("the rest")]);
    session.turn("second").await;
    let said: Vec<_> = session.replies().await.into_iter().map(|reply| reply.text).collect();
    assert_eq!(said, ["done", "So far", "the rest"]);
}

#[tokio::test]
async fn a_message_that_waits_behind_a_failed_compaction_is_answered() {
    let ambit = Ambit::start().await;
    let (session, gate) = (ambit.session(NONE).await, CancellationToken::new());
    session.turn("first").await;
    ambit.model.script([Reply::error(400, "no").after(&gate)]);
    session.post("/compact", json!({})).await.succeeds();
    session.prompt("second").await;
    gate.cancel();
    assert!(session.idle().await.queue.is_empty());
    assert_eq!(session.replies().await.len(), 2);
}

#[tokio::test]
async fn the_result_that_fills_the_context_still_reaches_the_model_whole() {
    let ambit = with_small_context().await;
    ambit.write("a.txt", ["A line of text.\n"; 2].map(|line| line.repeat(300)).join("THE-MIDDLE\n"));
    let session = ambit.session(READ_ONLY).await;
    session.turn("OLD-QUESTION").await;
    ambit.model.script([counted(7000, call("readFile", json!({ "path": "a.txt" })))]);
    session.turn("read it").await;
    let requests = ambit.model.requests();
    assert_matches!(&requests[2..], [summary, next]
        if is_summary_request(summary) && next.mentions("THE-MIDDLE") && !next.mentions("OLD-QUESTION"));
}

#[tokio::test]
async fn a_context_that_compaction_cannot_shrink_is_not_compacted_at_every_step() {
    let ambit = with_small_context().await;
    ambit.model.otherwise(|_| counted(8500, say("fine")));
    let session = ambit.session(NONE).await;
    for _ in 0..5 {
        assert_eq!(session.turn("hello").await.text, "fine");
    }
    let summaries = || ambit.model.requests().into_iter().filter(is_summary_request).count();
    assert_eq!(summaries(), 1);
    session.turn(&"More than a little. ".repeat(200)).await;
    assert_eq!(summaries(), 2);
}

#[tokio::test]
async fn long_answers_push_none_of_the_users_words_out_of_a_summarys_source() {
    let ambit = with_small_context().await;
    ambit.model.otherwise(|_| say(&"A long answer. ".repeat(400)));
    let session = ambit.session(NONE).await;
    let rules: Vec<_> = (0..9).map(|index| format!("RULE-{index}")).collect();
    for rule in &rules {
        session.turn(rule).await;
    }
    session.post("/compact", json!({})).await.succeeds();
    session.idle().await;
    let request = ambit.model.last_request();
    assert!(is_summary_request(&request) && request.body.to_string().len() < 22_000);
    assert!(rules[..8].iter().all(|rule| request.mentions(rule)));
}

#[tokio::test]
async fn a_first_message_that_is_too_long_does_not_end_the_session() {
    let ambit = with_small_context().await;
    ambit.model.otherwise(|request| match request.body.to_string().len() {
        ..40_000 => say("fine"),
        _ => Reply::error(400, "This model's maximum context length is 10000 tokens."),
    });
    let session = ambit.session(NONE).await;
    assert!(session.turn(&"A pasted log. ".repeat(5000)).await.halt.unwrap().message.contains("too long"));
    assert_eq!(session.turn("Never mind that").await.text, "fine");
}
