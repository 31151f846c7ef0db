//! The `bash` tool, in the real bubblewrap.

#![cfg(target_os = "linux")]

mod access;
mod lifetime;
mod protected;
mod toolchains;
mod visibility;

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use ambit_shared::event::{Outcome, ToolResult};

use crate::support::*;

const MARKER: &str = "marker-4f1c9e";
const NOBODY: u32 = 65534;

async fn bash(session: &Session<'_>, command: &str) -> ToolResult {
    session.run("bash", json!({ "command": command })).await
}

/// The output of a command that has to succeed.
async fn output(session: &Session<'_>, command: &str) -> String {
    let result = bash(session, command).await;
    assert_eq!(result.outcome, Outcome::Done, "{command}: {}", result.text);
    result.text
}

async fn session_in<'a>(ambit: &'a Ambit, folder: &Path) -> Session<'a> {
    ambit.opened(ambit.post("/api/agent/new", json!({ "cwd": folder, "toolNames": FULL })).await)
}

/// Sets a scene: runs a script in the project folder, outside Ambit.
#[track_caller]
fn arrange(ambit: &Ambit, script: &str) {
    let prelude = r#"commit() { git add -A && git -c user.name=t -c user.email=t@example.org commit -qm "$1"; }
        share() { cp -al "$@" 2>/dev/null || cp -a --remove-destination "$@"; }"#;
    let mut command = Command::new("bash");
    command.arg("-ec").arg(format!("{prelude}\n{script}")).current_dir(&ambit.project).env("MARKER", MARKER);
    let output = command.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
}

/// Starts the server as a user who is not root: the one who runs the tests or, if that is root, `nobody`.
async fn start_unprivileged(ambit: &mut Ambit) {
    if !rustix::process::geteuid().is_root() {
        return ambit.restart().await;
    }
    let usual = ambit.command(&["-p", "0", "--no-open"]);
    // A file with other links is shared with the machine's own toolchains, and must keep its owner.
    arrange(
        ambit,
        &format!(
            "share {:?} ../ambit; find .. \\( -type d -o -links 1 \\) -exec chown -h {NOBODY} {{}} +",
            usual.get_program()
        ),
    );
    let mut command = Command::new(ambit.dir.join("ambit"));
    command.args(usual.get_args()).env_clear().envs(ambit.env.iter().cloned()).current_dir(&ambit.project);
    command.uid(NOBODY).gid(NOBODY);
    ambit.launch(command).await;
}

#[track_caller]
fn assert_model_never_saw_the_marker(ambit: &Ambit) {
    let leak = ambit.model.requests().into_iter().find(|request| request.mentions(MARKER));
    assert!(leak.is_none(), "{}", leak.unwrap().body["messages"]);
}
