//! Calls that wait for the user, and the receipt.

use ambit_shared::api::Status;
use ambit_shared::event::{Access, Outcome, Scope};
use ambit_shared::receipt::Receipt;

use crate::support::*;

fn on_host(command: &str) -> Value {
    json!({ "command": command, "access": "host" })
}

/// W6
#[tokio::test]
async fn an_approval_shows_the_exact_call_and_two_answers_run_it_once() {
    let ambit = Ambit::start().await;
    let session = ambit.session(FULL).await;
    session.begin("bash", on_host("echo ran >> log.txt")).await;
    let approval = session.approval().await;
    assert_eq!((approval.subject.as_str(), session.state().await.status), ("echo ran >> log.txt", Status::Waiting));
    assert!(!ambit.has("log.txt"));

    let route = format!("/approvals/{}", approval.id);
    let answer = || session.post(&route, json!({ "decision": "once" }));
    let (first, second) = tokio::join!(answer(), answer());
    assert_eq!((first.status.min(second.status), first.status.max(second.status)), (200, 404));
    assert_eq!(session.result().await.outcome, Outcome::Done);
    assert_eq!(ambit.read("log.txt"), "ran\n");

    session.begin("bash", on_host("echo ran >> log.txt")).await;
    let route = format!("/approvals/{}", session.approval().await.id);
    session.post(&route, json!({ "decision": "deny", "reason": "USE-MAKE" })).await.succeeds();
    assert_eq!(session.result().await.outcome, Outcome::Refused);
    assert!(ambit.model.last_request().mentions("USE-MAKE"));
    assert_eq!(ambit.read("log.txt"), "ran\n");
}

/// P8
#[tokio::test]
async fn a_call_whose_tool_is_switched_off_while_it_waits_does_not_run() {
    let ambit = Ambit::start().await;
    let session = ambit.session(FULL).await;
    session.begin("bash", on_host("touch ran")).await;
    session.approval().await;
    session.switch(DEFAULT).await.succeeds();
    session.decide("once").await;
    assert_eq!(session.result().await.text, "tool not allowed: bash");
    assert!(!ambit.has("ran"));
}

#[tokio::test]
async fn a_standing_approval_lasts_until_it_is_withdrawn_and_stays_out_of_forks() {
    let mut ambit = Ambit::start().await;
    let session = ambit.session(FULL).await;
    ambit.model.script([calls([("bash", on_host("touch a")), ("bash", on_host("touch b"))])]);
    session.prompt("go").await;
    session.decide("session").await;
    assert_eq!(session.idle().await.standing, [Scope::ShellHost]);
    assert!(ambit.has("a") && ambit.has("b"));

    let id = session.id;
    ambit.restart().await;
    let session = ambit.resume(&id);
    assert!(session.run("bash", on_host("true")).await.rule.contains("for the session"));
    let fork = session.fork(json!({})).await;
    session.post("/withdraw", json!({ "scope": Scope::ShellHost })).await.succeeds();
    for asks_again in [fork, session] {
        asks_again.begin("bash", on_host("true")).await;
        asks_again.decide("deny").await;
        assert!(asks_again.idle().await.standing.is_empty());
    }
}

#[tokio::test]
async fn the_receipt_accounts_for_the_whole_session_and_no_other() {
    let site = Mock::start().await;
    site.script([Reply::http(200, "text/plain", "page")]);
    let ambit = Ambit::with_config(&format!("[fetch]\nallow_hosts = [\"{}\"]", site.host)).await;
    let session = ambit.session(FULL).await;
    session.run("writeFile", json!({ "path": "a.txt", "content": "a\n" })).await;
    session.run("writeFile", json!({ "path": ".env", "content": "a\n" })).await;
    session.run("httpFetch", json!({ "url": site.url("/") })).await;
    session.begin("bash", on_host("exit 3")).await;
    session.decide("once").await;
    session.idle().await;
    session.switch(READ_ONLY).await.succeeds();
    session.run("bash", on_host("true")).await;

    let receipt: Receipt = session.get("/receipt").await.ok();
    assert_eq!((receipt.granted_tools.len(), &receipt.active_tools), (7, &receipt.switches[0].active_tools));
    assert_eq!(
        receipt.decisions.iter().map(|ruling| ruling.allowed).collect::<Vec<_>>(),
        [true, false, true, true, false]
    );
    assert!(receipt.decisions.iter().all(|ruling| !ruling.rule.is_empty()));
    assert!(receipt.decisions[1].rule.contains("secret") && receipt.decisions[2].rule.contains("allow_hosts"));
    assert_matches!(&receipt.files_changed[..], [file] if file.path == "a.txt" && file.added == 1);
    assert_eq!(receipt.hosts, [site.host]);
    assert_matches!(&receipt.commands[..], [run] if (run.access, run.exit_code) == (Access::Host, Some(3)));
    let of_fork: Receipt = session.fork(json!({})).await.get("/receipt").await.ok();
    assert_eq!((of_fork.decisions, of_fork.forked_from), (vec![], Some(session.id)));
}
