//! A command, and the watch that is kept on it while it runs, confined or not.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use ambit_shared::event::{Access, Effect};
use ambit_shared::tool::BASH;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdout, Command};

use super::capture::Capture;
use crate::host::Supervisor;
use crate::policy::Failure;
use crate::process::{Environment, Family};

pub const LEFTOVERS: &str = "Background processes were still running when the command finished, and were killed.";
/// A daemon that left the process group may hold the pipes open for ever.
const DRAIN_LIMIT: Duration = Duration::from_millis(500);

pub struct Job {
    pub command: String,
    pub access: Access,
    pub limit: Duration,
}

pub struct Ran {
    pub output: String,
    pub ending: Ending,
    /// What else the model and the user should know.
    pub remarks: Vec<String>,
}

/// What was done about the protected paths that a command made.
pub struct Swept {
    pub effects: Vec<Effect>,
    pub remarks: Vec<String>,
}

impl Swept {
    /// Tells the user on the receipt, and the model in the result.
    pub fn report(self, ran: &mut Ran, session: &dyn Supervisor) {
        self.effects.into_iter().for_each(|effect| session.record(effect));
        ran.remarks.extend(self.remarks);
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    TimedOut,
    Stopped,
}

/// A job may have waited, for the user or for its turn, so this is asked at the last moment.
pub fn still_wanted(session: &dyn Supervisor) -> Result<(), Failure> {
    if session.cancel().is_cancelled() {
        return Err(Failure::Failed("Stopped before the command started.".to_owned()));
    }
    if !session.may_use(BASH) {
        return Err(Failure::refused("switched off", format!("tool not allowed: {BASH}")));
    }
    Ok(())
}

pub fn not_started(error: impl std::fmt::Display) -> Failure {
    Failure::Failed(format!("The command could not be started: {error}."))
}

pub struct Running {
    family: Family,
    pipes: (ChildStdout, ChildStderr),
}

impl Running {
    pub fn start(mut command: Command, environment: &Environment) -> io::Result<Self> {
        command.env_clear().envs(environment.iter());
        // Nobody is there to page through output or to answer a prompt.
        command.envs([("TERM", "dumb"), ("NO_COLOR", "1"), ("PAGER", "cat"), ("GIT_PAGER", "cat")]);
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_EDITOR", "true"), ("PYTHONUNBUFFERED", "1")]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut family = Family::spawn(command)?;
        Ok(Self { pipes: family.output()?, family })
    }

    /// Streams the output until the command ends. At the limit, or on Stop, `interrupt` must end it.
    pub async fn watch(self, limit: Duration, session: &dyn Supervisor, interrupt: impl Interrupt) -> Ran {
        let Self { mut family, pipes: (mut stdout, mut stderr) } = self;
        let mut capture = Capture::new();
        let mut remarks = Vec::new();
        let pump = async {
            let (mut out, mut err) = (vec![0; 64 << 10], vec![0; 4 << 10]);
            loop {
                let bytes = tokio::select! {
                    Ok(count @ 1..) = stdout.read(&mut out) => &out[..count],
                    Ok(count @ 1..) = stderr.read(&mut err) => &err[..count],
                    else => break,
                };
                capture.push(bytes, |text| session.progress(text));
            }
        };
        let ending = {
            let mut pump = std::pin::pin!(futures::future::maybe_done(pump));
            let wait = async {
                let ending = tokio::select! {
                    status = family.exited() => Ending::Exited(status.map_or(-1, exit_code)),
                    () = tokio::time::sleep(limit) => Ending::TimedOut,
                    () = session.cancel().cancelled() => Ending::Stopped,
                };
                match ending {
                    Ending::Exited(_) => remarks.extend(family.kill().await.then(|| LEFTOVERS.to_owned())),
                    Ending::TimedOut | Ending::Stopped => interrupt.end(&mut family).await,
                }
                ending
            };
            let mut wait = std::pin::pin!(wait);
            let ending = tokio::select! {
                ending = &mut wait => ending,
                () = &mut pump => wait.await,
            };
            let _ = tokio::time::timeout(DRAIN_LIMIT, pump).await;
            ending
        };
        Ran { output: capture.finish(), ending, remarks }
    }
}

/// Ends a command early, and returns once all of it is gone.
pub trait Interrupt {
    fn end(self, family: &mut Family) -> impl Future<Output = ()> + Send;
}

/// A death by signal is numbered as shells number it.
fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(-1)
}
