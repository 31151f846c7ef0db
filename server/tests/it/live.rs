//! Following a session, and repeating a request.

use ambit_shared::api::{Created, Frame, Status};
use ambit_shared::event::Event;
use reqwest::Method;
use tokio_util::sync::CancellationToken;

use crate::support::*;

/// The reply, as a script that reads only snapshots and deltas has it.
fn follow(text: &mut String, frame: &Frame) {
    match frame {
        Frame::Snapshot(snapshot) => text.clone_from(&snapshot.text),
        Frame::Delta { text: more } => text.push_str(more),
        _ => {}
    }
}

/// W5
#[tokio::test]
async fn a_stream_that_drops_in_mid_reply_resumes_with_nothing_doubled_or_missing() {
    let ambit = Ambit::start().await;
    for ends_while_away in [false, true] {
        let (session, middle, end) = (ambit.session(NONE).await, CancellationToken::new(), CancellationToken::new());
        let steps = [
            Step::text("one "),
            Step::Gate(middle.clone()),
            Step::text("two "),
            Step::Gate(end.clone()),
            Step::text("三"),
        ];
        ambit.model.script([Reply::chat(steps, "stop")]);
        let (mut events, mut text) = (session.events(None).await, String::new());
        session.prompt("go").await;
        while text.is_empty() {
            follow(&mut text, &events.next().await);
        }
        let last_id = events.last_id.take();
        drop(events);
        middle.cancel();
        if ends_while_away {
            end.cancel();
            session.idle().await;
        }

        let mut events = session.events(last_id.as_deref()).await;
        follow(&mut text, &events.next().await);
        end.cancel();
        let frames = events.until_idle().await;
        frames.iter().for_each(|frame| follow(&mut text, frame));
        assert_eq!(text, "one two 三");
        assert_eq!(frames.iter().filter(|frame| matches!(frame, Frame::Entry { .. })).count(), 1);
    }
}

#[tokio::test]
async fn a_long_reply_is_sent_in_batches_and_only_once() {
    let ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    let words: Vec<_> = (0..3000).map(|index| format!("a-rather-long-word-{index} ")).collect();
    ambit.model.script([Reply::chat(words.iter().map(|word| Step::text(word)), "stop")]);
    let (mut events, mut text) = (session.events(None).await, String::new());
    session.prompt("go").await;
    events.until_idle().await.iter().for_each(|frame| follow(&mut text, frame));
    assert_eq!(text, words.concat());
    assert!(events.bytes < text.len() * 3 / 2, "{} bytes", events.bytes);
}

#[tokio::test]
async fn a_listener_that_stalls_holds_nobody_up_and_then_gets_every_entry_once() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    ambit.write("big.txt", "A line of text that is long enough to fill a socket's buffers.\n".repeat(700));
    let mut events = session.events(None).await;
    ambit.model.script([calls((0..600).map(|_| ("readFile", json!({ "path": "big.txt" }))))]);
    session.prompt("go").await;
    session.idle().await;
    let seqs = events
        .until_idle()
        .await
        .into_iter()
        .filter_map(|frame| if let Frame::Entry { entry, .. } = frame { Some(entry.seq) } else { None });
    assert_eq!(seqs.collect::<Vec<_>>(), (2..=604).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_new_tab_gets_a_screenful_and_one_that_returns_all_that_it_missed() {
    let ambit = Ambit::start().await;
    for (reply_bytes, after, first) in [(10, None, 1), (1100, None, 13), (9000, None, 14), (9000, Some(3), 4)] {
        ambit.model.otherwise(move |_| say(&"x".repeat(reply_bytes)));
        let session = ambit.session(NONE).await;
        for _ in 0..10 {
            session.turn("go").await;
        }
        let mut tab = Tab::watching(&ambit, &session.id, after).await;
        let sent = tab.find(|frame| if let Frame::Snapshot(snapshot) = frame { Some(snapshot) } else { None }).await;
        assert_eq!(sent.entries.iter().map(|entry| entry.seq).collect::<Vec<_>>(), (first..=21).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn every_tab_hears_of_switches_runs_and_deletion() {
    let ambit = Ambit::start().await;
    let (session, other) = (ambit.session(DEFAULT).await, ambit.session(NONE).await);
    session.turn("earlier").await;
    let mut tab = Tab::watching(&ambit, &session.id, Some(2)).await;
    let snapshot = tab.find(|frame| if let Frame::Snapshot(snapshot) = frame { Some(snapshot) } else { None }).await;
    assert_matches!(&snapshot.entries[..], [entry] if matches!(entry.event, Event::Assistant(_)));

    session.switch(READ_ONLY).await.succeeds();
    assert_eq!(
        tab.find(|frame| if let Frame::State { state } = frame { Some(state.active_tools) } else { None }).await,
        READ_ONLY
    );
    other.prompt("elsewhere").await;
    let row = tab
        .find(|frame| {
            if let Frame::Listed { session } = frame {
                Some(session).filter(|row| row.unread && row.session_id == other.id)
            } else {
                None
            }
        })
        .await;
    assert_eq!((row.title.as_str(), row.status), ("elsewhere", Status::Idle));
    session.send(Method::DELETE, "", json!({})).await.succeeds();
    let gone = |frame| if let Frame::Gone { id } = frame { Some(id) } else { None };
    assert_eq!(tab.find(gone).await, session.id);
    assert_eq!(Tab::watching(&ambit, &session.id, None).await.find(gone).await, session.id);
}

/// W5
#[tokio::test]
async fn a_request_that_is_sent_again_has_one_effect_also_across_a_restart() {
    let mut ambit = Ambit::start().await;
    let new = json!({ "cwd": ambit.project, "message": "first", "requestId": "a" });
    let made = futures::future::join_all((0..4).map(|_| ambit.post("/api/agent/new", new.clone()))).await;
    let ids: Vec<_> = made.into_iter().map(|answer| answer.ok::<Created>().session_id).collect();
    assert!(ids.iter().all(|id| *id == ids[0]));
    let prompt = json!({ "message": "second", "requestId": "a" });
    ambit.resume(&ids[0]).post("/prompt", prompt.clone()).await.succeeds();
    ambit.resume(&ids[0]).idle().await;

    ambit.restart().await;
    let session = ambit.opened(ambit.post("/api/agent/new", new).await);
    session.post("/prompt", prompt).await.succeeds();
    session.post("/prompt", json!({ "message": "second", "requestId": "a", "toolNames": READ_ONLY })).await.succeeds();
    session.post("/prompt", json!({ "message": "third", "requestId": "a" })).await.fails(409, "requestId");
    assert_eq!(session.fork(json!({ "requestId": "f" })).await.id, session.fork(json!({ "requestId": "f" })).await.id);
    session.idle().await;
    assert_eq!(session.messages().await, ["first", "second"]);
    assert_eq!(ambit.model.requests().len(), 2);
}
