//! A command's result, its output and its end, inside the sandbox and outside it.

use ambit_shared::api::Frame;

use super::*;

const PLACES: [Option<&str>; 2] = [None, Some("host")];

async fn start() -> Ambit {
    Ambit::with_config("[shell]\nhost_access = \"allow\"").await
}

#[tokio::test]
async fn a_failure_keeps_its_output_in_order_and_gives_its_exit_code() {
    let ambit = start().await;
    let session = ambit.session(FULL).await;
    for access in PLACES {
        let command = r"echo one; echo two >&2; printf 'caf\xc3\xa9 \xff\n'; cat; exit 3";
        let result = session.run("bash", json!({ "command": command, "access": access })).await;
        assert_eq!(
            (result.outcome, result.text.as_str()),
            (Outcome::Failed, "one\ntwo\ncafé \u{fffd}\n[Exit code 3.]")
        );
    }
}

#[tokio::test]
async fn bad_arguments_are_explained_and_nothing_runs() {
    let ambit = start().await;
    let session = ambit.session(FULL).await;
    for (arguments, words) in [
        (json!({ "command": " " }), "must be a shell command"),
        (json!({ "command": "touch ran\0" }), "NUL"),
        (json!({ "command": format!("touch ran #{}", "x".repeat(130_000)) }), "120 KiB"),
        (json!({ "command": "touch ran", "timeoutSeconds": 0 }), "at most 3600"),
        (json!({ "command": "touch ran", "timeoutSeconds": 1e30 }), "at most 3600"),
        (json!({ "command": "touch ran", "access": "root" }), "`network` or `host`"),
    ] {
        let result = session.run("bash", arguments).await;
        assert!(result.outcome == Outcome::Failed && result.text.contains(words), "{result:?}");
    }
    assert!(!ambit.has("ran"));
}

/// S1
#[tokio::test]
async fn a_background_child_does_not_hold_the_call_and_its_end_is_told() {
    let ambit = start().await;
    let session = ambit.session(FULL).await;
    for access in PLACES {
        let child = Stubborn::named();
        let result =
            session.run("bash", json!({ "command": format!("{} echo ok", child.command()), "access": access })).await;
        assert!(result.text.starts_with("ok\n") && result.text.contains("were killed"), "{result:?}");
        child.disappears().await;
    }
}

/// S2
#[tokio::test]
async fn a_child_that_ignores_term_is_gone_after_a_time_out_or_stop() {
    let ambit = start().await;
    let session = ambit.session(FULL).await;
    for access in PLACES {
        let child = Stubborn::named();
        let command = format!("trap '' TERM; {} wait", child.command());
        let result = session.run("bash", json!({ "command": command, "access": access, "timeoutSeconds": 1 })).await;
        assert!(result.outcome == Outcome::Failed && result.text.contains("timed out after 1 seconds"), "{result:?}");
        child.disappears().await;

        session.begin("bash", json!({ "command": command, "access": access })).await;
        child.appears().await;
        session.post("/abort", json!({})).await.succeeds();
        assert_eq!(session.result().await.outcome, Outcome::Cancelled);
        child.disappears().await;
    }
}

/// S2
#[tokio::test]
async fn a_child_that_ignores_term_is_gone_however_the_server_ends() {
    let mut ambit = start().await;
    for (access, signal) in PLACES.into_iter().flat_map(|access| [(access, "TERM"), (access, "KILL")]) {
        let child = Stubborn::named();
        let arguments = json!({ "command": format!("{} wait", child.command()), "access": access });
        ambit.session(FULL).await.begin("bash", arguments).await;
        child.appears().await;
        ambit.signal(signal).await;
        child.disappears().await;
        ambit.restart().await;
    }
}

/// S3
#[tokio::test]
async fn endless_output_is_capped_in_memory_on_disk_and_on_the_wire() {
    let ambit = start().await;
    let session = ambit.session(FULL).await;
    let peak_kib = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", ambit.pid())).unwrap();
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<u64>().unwrap()
    };
    output(&session, "true").await;
    let (mut events, before) = (session.events(None).await, peak_kib());
    session.begin("bash", json!({ "command": "yes | head -c 200000000; echo the end" })).await;
    events.until_idle().await;
    let text = session.result().await.text;
    assert!(text.len() < 50_000 && text.contains("Output cut") && text.ends_with("the end\n"));
    assert!(events.bytes < 1 << 20, "{} bytes were sent", events.bytes);
    assert!(peak_kib() - before < 30 << 10, "memory grew by {} KiB", peak_kib() - before);
    let files = std::fs::read_dir(ambit.dir.join("data")).unwrap();
    assert!(files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() < 5 << 20);
}

#[tokio::test]
async fn output_is_live_and_a_second_writer_waits_its_turn() {
    let ambit = start().await;
    let (first, second) = (ambit.session(FULL).await, ambit.session(FULL).await);
    for (session, command, shown) in [
        (&first, "echo early; until [ -e go ]; do sleep 0.05; done; echo first > order", "early"),
        (&second, "echo second >> order", "Waiting for another command"),
    ] {
        let mut events = session.events(None).await;
        session.begin("bash", json!({ "command": command })).await;
        while !matches!(events.next().await, Frame::Output { text, .. } if text.contains(shown)) {}
    }
    ambit.write("go", "");
    second.idle().await;
    assert_eq!(ambit.read("order"), "first\nsecond\n");
}

/// S4
#[tokio::test]
async fn the_environment_has_no_key_and_no_token() {
    let mut ambit = Ambit::unstarted().await;
    ambit.configure("[shell]\nhost_access = \"allow\"\npass_env = [\"WANTED\", \"AMBIT_TOKEN\"]");
    for name in ["OPENAI_API_KEY", "SOME_INNOCENT_NAME"] {
        ambit.set_env(name, MARKER);
    }
    ambit.set_env("WANTED", "yes");
    ambit.restart().await;
    let session = ambit.session(FULL).await;
    for (access, command) in [(None, "env; cat /proc/*/environ 2>&1 | cat -v"), (Some("host"), "env")] {
        let text = session.run("bash", json!({ "command": command, "access": access })).await.text;
        assert!(text.contains("WANTED=yes") && !text.contains(MARKER) && !text.contains(TOKEN), "{text}");
    }
}
