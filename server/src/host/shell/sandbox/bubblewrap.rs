//! Starts bubblewrap.

use std::fs::File;
use std::io::{self, BufReader, PipeReader, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use command_fds::CommandFdExt;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Deserializer, Value};
use tokio::process::Command;

use super::layout::Layout;
use super::seccomp;
use crate::host::shell::job::{Interrupt, LEFTOVERS, Running};
use crate::process::{Environment, Family, Reach};

/// Process 1 of the sandbox. It closes any files that the server's own parent left open, which bubblewrap passes on.
/// `kill -0 -1` succeeds while there is any other process in the sandbox.
const INIT: &str = r#"exec 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
if command -v bash >/dev/null; then bash -c "$1"; else /bin/sh -c "$1"; fi
status=$?
if kill -0 -1 2>/dev/null; then printf '\n[%s]\n' "$2"; fi
exit "$status""#;

pub struct Bubblewrap {
    program: PathBuf,
    filters: Vec<Vec<u8>>,
}

impl Bubblewrap {
    pub fn find() -> anyhow::Result<Self> {
        let found = Environment::inherit(Reach::Files, &[]).find("bwrap");
        let program = found.context("Install bubblewrap (such as with `apt install bubblewrap`), and restart Ambit")?;
        Ok(Self { program, filters: seccomp::filters().context("System calls cannot be filtered on this processor")? })
    }

    pub async fn try_out(&self, layout: &Layout) -> anyhow::Result<()> {
        let (mut command, _info) = self.command(layout, "echo confined")?;
        let output = command.env_clear().kill_on_drop(true).output().await.context("bubblewrap does not start")?;
        ensure!(
            output.status.success() && output.stdout.starts_with(b"confined"),
            "bubblewrap does not work here ({}). It must be version 0.6 or later, and be allowed user namespaces, \
             which containers and AppArmor often deny. Restart Ambit once that is put right",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(())
    }

    pub fn start(&self, layout: &Layout, script: &str) -> io::Result<(Running, Init)> {
        let (command, info) = self.command(layout, script)?;
        let running = Running::start(command, &layout.environment)?;
        let info = Deserializer::from_reader(BufReader::new(info)).into_iter::<Value>().next();
        let pid = info.and_then(|info| Pid::from_raw(info.ok()?["child-pid"].as_i64()?.try_into().ok()?));
        Ok((running, Init(pid)))
    }

    /// Also returns the pipe on which bubblewrap reports its first process.
    fn command(&self, layout: &Layout, script: &str) -> io::Result<(Command, PipeReader)> {
        let (info, info_writer) = io::pipe()?;
        let mut command = Command::new(&self.program);
        command.arg("--info-fd").arg(info_writer.as_raw_fd().to_string()).current_dir("/");
        let mut passed: Vec<OwnedFd> = vec![info_writer.into()];
        let mut pass = |bytes: &[u8]| {
            let mut file = File::from(memfd_create("ambit", MemfdFlags::CLOEXEC)?);
            file.write_all(bytes)?;
            file.rewind()?;
            let number = file.as_raw_fd();
            passed.push(file.into());
            io::Result::Ok(number)
        };
        for filter in &self.filters {
            command.arg("--add-seccomp-fd").arg(pass(filter)?.to_string());
        }
        command.args(layout.arguments(|text| pass(text.as_bytes()))?);
        command.args(["--", "/bin/sh", "-c", INIT, "sh", script, LEFTOVERS]).preserved_fds(passed);
        Ok((command, info))
    }
}

/// Process 1 of a sandbox, by its number outside. There is none if bubblewrap failed before making it.
pub struct Init(Option<Pid>);

/// Were bubblewrap itself killed, its processes would end a moment later, and could still write during the sweep.
impl Interrupt for Init {
    async fn end(self, family: &mut Family) {
        if self.0.is_some_and(|pid| kill_process(pid, Signal::KILL).is_ok()) {
            let _ = tokio::time::timeout(Duration::from_secs(10), family.exited()).await;
        }
        family.kill().await;
    }
}
