//! A child together with the processes that it starts. They end as one, and do not outlive the server.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// Dropping it kills them all.
pub struct Family {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    _watchdog: tokio::process::Child,
    ended: bool,
}

impl Family {
    /// On Unix the child leads a new session, so it has no terminal to prompt on or to type into.
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        command.wrap(KillOnDrop);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let child = command.spawn()?;
        Ok(Self {
            #[cfg(unix)]
            _watchdog: watchdog(child.id().ok_or(io::ErrorKind::NotFound)?)?,
            child,
            ended: false,
        })
    }

    pub fn stdin(&mut self) -> io::Result<ChildStdin> {
        self.child.stdin().take().ok_or_else(|| io::ErrorKind::BrokenPipe.into())
    }

    /// Standard output and standard error, which must both be piped.
    pub fn output(&mut self) -> io::Result<(ChildStdout, ChildStderr)> {
        self.child.stdout().take().zip(self.child.stderr().take()).ok_or_else(|| io::ErrorKind::BrokenPipe.into())
    }

    /// Waits for the child itself, and not for what it leaves running.
    pub async fn exited(&mut self) -> io::Result<ExitStatus> {
        self.child.inner_mut().wait().await
    }

    /// Asks them to end, and gives the child `grace` to do so before all are killed.
    pub async fn terminate(&mut self, grace: Duration) {
        #[cfg(unix)]
        if self.child.signal(rustix::process::Signal::TERM.as_raw()).is_err() {
            return;
        }
        let _ = tokio::time::timeout(grace, self.exited()).await;
        self.kill().await;
    }

    /// Kills them all, and says whether there were any.
    pub async fn kill(&mut self) -> bool {
        let any = !std::mem::replace(&mut self.ended, true) && self.child.start_kill().is_ok();
        // A process that has become another user's, through sudo, takes no signal from us and may never end.
        let _ = tokio::time::timeout(Duration::from_secs(2), self.child.wait()).await;
        any
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if !self.ended {
            let _ = self.child.start_kill();
        }
    }
}

/// Kills the process group when its input closes, which the system does even if the server is killed outright.
#[cfg(unix)]
fn watchdog(group: u32) -> io::Result<tokio::process::Child> {
    use std::process::Stdio;

    Command::new("/bin/sh")
        .args(["-c", r#"read -r _; kill -s KILL -- "-$1""#, "ambit-watchdog", &group.to_string()])
        .env_clear()
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .kill_on_drop(true)
        .spawn()
}
