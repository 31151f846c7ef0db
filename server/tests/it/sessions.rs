//! The list of sessions, search, and paging.

use ambit_shared::api::{EntryPage, SessionList, SessionRow};
use reqwest::Method;

use crate::support::*;

async fn list(ambit: &Ambit, query: &str) -> SessionList {
    ambit.get(&format!("/api/sessions?{query}")).await.ok()
}

async fn search(ambit: &Ambit, words: &str) -> Vec<SessionRow> {
    list(ambit, &url::form_urlencoded::Serializer::new(String::new()).append_pair("q", words).finish()).await.sessions
}

#[tokio::test]
async fn sessions_are_listed_newest_first_by_pages_and_can_be_renamed_pinned_and_deleted() {
    let ambit = Ambit::start().await;
    let mut sessions = Vec::new();
    for message in ["\n First line\r\nsecond line", &"é".repeat(100), "third"] {
        let session = ambit.session(NONE).await;
        session.turn(message).await;
        sessions.push(session);
    }
    let titles = |list: SessionList| (list.sessions.into_iter().map(|row| row.title).collect::<Vec<_>>(), list.more);
    assert_eq!(titles(list(&ambit, "limit=2").await), (vec!["third".into(), "é".repeat(80) + "…"], true));
    assert_eq!(titles(list(&ambit, "limit=2&offset=2").await), (vec!["First line".into()], false));

    sessions[1].send(Method::PATCH, "", json!({ "title": " " })).await.fails(400, "title");
    sessions[1].send(Method::PATCH, "", json!({ "title": "Release plan", "pinned": true })).await.succeeds();
    assert_eq!(titles(list(&ambit, "pinned=true").await).0, ["Release plan"]);
    assert_matches!(&search(&ambit, "release").await[..], [row] if row.hit.is_none());

    let fork = sessions[2].fork(json!({})).await;
    sessions[2].send(Method::DELETE, "", json!({})).await.succeeds();
    sessions[2].post("/prompt", json!({ "message": "hello" })).await.fails(404, "no session");
    assert_eq!(fork.state().await.parent, None);
    assert_matches!(&search(&ambit, "third").await[..], [row] if row.session_id == fork.id);
}

#[tokio::test]
async fn search_finds_messages_tool_output_and_chinese_and_takes_any_text() {
    let ambit = Ambit::start().await;
    ambit.write("a.txt", "let parse_config = Café::new();");
    let session = ambit.session(READ_ONLY).await;
    session.turn("请帮我修复数据库连接的问题").await;
    session.run("readFile", json!({ "path": "a.txt" })).await;
    ambit.session(NONE).await.turn("据说 this is another 数 session").await;

    for (words, matched, seq) in [
        ("数据", "数据", 2),
        ("连接的问题", "连接的问题", 2),
        ("PARSE_CONFIG", "parse_config", 6),
        ("café pars", "Café", 6),
    ] {
        let rows = search(&ambit, words).await;
        assert_matches!(&rows[..], [row] if row.session_id == session.id, "{words}: {rows:?}");
        let hit = rows[0].hit.as_ref().unwrap();
        assert_eq!((hit.matched.as_str(), hit.seq), (matched, seq));
    }
    assert_eq!(search(&ambit, "cafe").await.len(), 1);
    for syntax in ["\"", "zz\" OR \"done", "*", "NEAR(zz", "text:zz", "-", "\0zz", "'; DROP TABLE events; --", "%"] {
        assert!(search(&ambit, syntax).await.is_empty(), "{syntax}");
    }
}

#[tokio::test]
async fn a_log_is_read_by_pages_in_both_directions() {
    let ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    for _ in 0..4 {
        session.turn("hello").await;
    }
    for (query, seqs) in [
        ("", &[7, 8, 9][..]),
        ("&before=7", &[4, 5, 6]),
        ("&before=2", &[1]),
        ("&after=7", &[8, 9]),
        ("&after=4294967295", &[]),
        ("&before=0", &[]),
    ] {
        let page: EntryPage = session.get(&format!("/entries?limit=3{query}")).await.ok();
        assert_eq!(page.entries.iter().map(|entry| entry.seq).collect::<Vec<_>>(), seqs, "{query}");
    }
}
