//! The switches, approvals and config that decide how confined a command is.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};

use ambit_shared::event::{Access, Scope};
use ambit_shared::receipt::Receipt;

use super::*;

/// Prints the status line that `mock` answers with.
fn dial(mock: &Mock) -> String {
    format!(r"exec 3<>/dev/tcp/{} && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && head -1 <&3", mock.host.replace(':', "/"))
}

#[tokio::test]
async fn the_folder_follows_the_other_switches() {
    let ambit = Ambit::start().await;
    ambit.write("a.txt", "content");
    let session = ambit.session(FULL).await;
    for (index, (tools, reads, writes)) in [
        (&["bash", "readFile", "writeFile"][..], true, true),
        (&["bash", "readFile", "editFile"], true, true),
        (&["bash", "readFile"], true, false),
        (&["bash", "writeFile", "listFiles"], false, false),
        (&["bash"], false, false),
    ]
    .into_iter()
    .enumerate()
    {
        session.switch(tools).await.succeeds();
        let result = bash(&session, &format!("cat a.txt; touch made-{index}")).await;
        let seen =
            (result.text.starts_with("content"), ambit.has(format!("made-{index}")), result.outcome == Outcome::Done);
        assert_eq!(seen, (reads, writes, writes), "{tools:?}: {}", result.text);
    }
}

#[tokio::test]
async fn a_switch_moved_during_an_approval_binds_the_mounts() {
    let ambit = Ambit::start().await;
    let session = ambit.session(FULL).await;
    session.begin("bash", json!({ "command": "touch made", "access": "network" })).await;
    session.approval().await;
    session.switch(&["bash", "readFile"]).await.succeeds();
    session.decide("once").await;
    assert!(session.result().await.text.contains("no write tool is on") && !ambit.has("made"));
}

#[tokio::test]
async fn the_network_needs_an_approval_which_does_not_reach_to_the_host() {
    let (ambit, site) = (Ambit::start().await, Mock::start().await);
    ambit.write(".env", MARKER);
    let session = ambit.session(FULL).await;
    let command = format!("cat .env; {}", dial(&site));
    let arguments = json!({ "command": command, "access": "network" });
    assert_eq!(bash(&session, &command).await.outcome, Outcome::Failed);
    session.begin("bash", arguments.clone()).await;
    let asked = session.decide("deny").await;
    assert_eq!((asked.scope, asked.subject), (Scope::ShellNetwork, command));
    assert_eq!(session.result().await.outcome, Outcome::Refused);
    assert!(site.requests().is_empty());

    session.begin("bash", arguments.clone()).await;
    session.decide("session").await;
    assert!(session.result().await.text.contains("200 OK"));
    assert!(session.run("bash", arguments).await.text.contains("200 OK"));
    assert_model_never_saw_the_marker(&ambit);

    session.begin("bash", json!({ "command": "true", "access": "host" })).await;
    assert_eq!(session.approval().await.scope, Scope::ShellHost);
}

#[tokio::test]
async fn host_access_is_approved_call_by_call_and_goes_on_the_receipt() {
    let ambit = Ambit::start().await;
    let session = ambit.session(FULL).await;
    for (decision, file) in [("once", "../first"), ("deny", "../second")] {
        session.begin("bash", json!({ "command": format!("touch {file}"), "access": "host" })).await;
        session.decide(decision).await;
        session.idle().await;
        assert_eq!(ambit.has(file), decision == "once");
    }
    bash(&session, "exit 2").await;
    let receipt: Receipt = session.get("/receipt").await.ok();
    let ran: Vec<_> = receipt.commands.iter().map(|run| (run.command.as_str(), run.access, run.exit_code)).collect();
    assert_eq!(ran, [("touch ../first", Access::Host, Some(0)), ("exit 2", Access::Sandboxed, Some(2))]);
    assert!(receipt.sandbox.available);
}

#[tokio::test]
async fn the_config_can_forbid_host_access_with_or_without_a_sandbox() {
    let mut ambit = Ambit::with_config("[shell]\nhost_access = \"deny\"").await;
    let result = ambit.session(FULL).await.run("bash", json!({ "command": "touch made", "access": "host" })).await;
    assert_eq!((result.outcome, result.rule.as_str()), (Outcome::Refused, "the config forbids host access"));
    ambit.break_bubblewrap();
    ambit.restart().await;
    assert!(bash(&ambit.session(FULL).await, "touch made").await.text.contains("no command can run"));
    assert!(!ambit.has("made"));
}

#[tokio::test]
async fn with_no_working_bubblewrap_every_command_asks_for_the_host() {
    let mut ambit = Ambit::unstarted().await;
    ambit.break_bubblewrap();
    ambit.restart().await;
    let sandbox = &ambit.get("/api/tools").await.body["sandbox"];
    assert!(sandbox["available"] == false && sandbox["detail"].as_str().unwrap().contains("every command asks"));
    let session = ambit.session(FULL).await;
    for (access, decision) in [(None, "deny"), (Some("network"), "deny"), (None, "once")] {
        session.begin("bash", json!({ "command": "touch made", "access": access })).await;
        assert_eq!(session.decide(decision).await.scope, Scope::ShellHost);
        session.idle().await;
        assert_eq!(ambit.has("made"), decision == "once");
    }
}

#[tokio::test]
async fn sockets_of_the_host_cannot_be_reached_even_with_the_network() {
    let ambit = Ambit::start().await;
    let name = format!("ambit-test-{}", uuid::Uuid::new_v4());
    let by_path = UnixListener::bind(ambit.project.join("stream")).unwrap();
    let by_name = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let _datagrams = UnixDatagram::bind(ambit.project.join("datagram")).unwrap();
    let script = format!(
        r#"
from socket import *
for attempt in (
    lambda: socket(AF_UNIX).connect("stream"),
    lambda: socket(AF_UNIX).connect("\0{name}"),
    lambda: socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", "datagram"),
    lambda: socketpair()[0].fileno(),
    lambda: create_server(("127.0.0.1", 0)),
):
    try:
        attempt()
        print("yes")
    except PermissionError:
        print("no")
"#
    );
    ambit.write("try.py", script);
    let session = ambit.session(FULL).await;
    session.begin("bash", json!({ "command": "/usr/bin/python3 try.py", "access": "network" })).await;
    session.decide("once").await;
    assert_eq!(session.result().await.text, "no\nno\nno\nyes\nyes\n");
    assert_eq!(output(&session, "/usr/bin/python3 try.py").await, "no\nno\nno\nyes\nyes\n");
    for listener in [by_path, by_name] {
        listener.set_nonblocking(true).unwrap();
        assert!(listener.accept().is_err());
    }
}

#[tokio::test]
async fn a_command_has_no_capability_and_cannot_make_a_namespace() {
    let ambit = Ambit::start().await;
    let text = bash(&ambit.session(FULL).await, "grep CapEff /proc/self/status; unshare --user true").await.text;
    assert!(text.contains("0000000000000000") && text.contains("Operation not permitted"), "{text}");
}
