//! `bash`

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use ambit_shared::event::Access;
use ambit_shared::tool::BASH;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Output, Tool, ToolSpec};
use crate::host::{Ending, Folder, Job, Ran, Shell, Supervisor};
use crate::policy::Failure;

const DEFAULT_SECONDS: u64 = 120;
const MAX_SECONDS: u64 = 3600;
/// Linux takes 128 KiB in one argument.
const COMMAND_BYTES: usize = 120 << 10;

static SPEC: LazyLock<ToolSpec> = LazyLock::new(|| ToolSpec::of::<Input>(BASH));

/// Runs a bash command in the project folder, for builds, tests and read-only git. Each call starts afresh, with no
/// input: the directory, variables and /tmp do not carry over, and background processes end with the call. Long
/// output loses its middle.
///
/// It runs in a sandbox with no network. The folder is readable only while you have readFile, and writable only while
/// you also have writeFile or editFile. Secret files such as .env look empty. Protected paths such as .git are
/// read-only, and one that you create is moved aside. In a repository's subfolder git may list files outside it as
/// deleted: they are only hidden, so use `git status .`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    command: String,
    /// 120 by default, and at most 3600.
    timeout_seconds: Option<f64>,
    /// Leave it out unless the sandbox is in the way, since the user is asked. `network` adds the network, for
    /// installing packages. `host` runs with no sandbox, for `git commit` or work outside the folder.
    access: Option<Wider>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Wider {
    Network,
    Host,
}

pub struct Bash {
    shell: Shell,
    folder: Folder,
}

impl Bash {
    pub fn new(shell: Shell, folder: Folder) -> Self {
        Self { shell, folder }
    }
}

impl Tool for Bash {
    fn spec(&self) -> &ToolSpec {
        &SPEC
    }

    fn run(&self, arguments: Value, session: Arc<dyn Supervisor>) -> BoxFuture<'_, Result<Output, Failure>> {
        Box::pin(async move {
            let job = job(SPEC.parse(arguments)?).map_err(Failure::Failed)?;
            let limit = job.limit;
            report(self.shell.run(&self.folder, job, session).await?, limit)
        })
    }
}

fn job(Input { command, timeout_seconds, access }: Input) -> Result<Job, String> {
    if command.trim().is_empty() || command.contains('\0') {
        return Err("`command` must be a shell command, with no NUL character.".to_owned());
    }
    if command.len() > COMMAND_BYTES {
        return Err(format!("The command is over {} KiB. Write it to a file, and run that.", COMMAND_BYTES >> 10));
    }
    let seconds = timeout_seconds.unwrap_or(DEFAULT_SECONDS as f64);
    if seconds <= 0.0 || seconds > MAX_SECONDS as f64 {
        return Err(format!("`timeoutSeconds` is in seconds: more than 0, and at most {MAX_SECONDS}."));
    }
    let access = match access {
        None => Access::Sandboxed,
        Some(Wider::Network) => Access::Network,
        Some(Wider::Host) => Access::Host,
    };
    Ok(Job { command, access, limit: Duration::from_secs_f64(seconds) })
}

fn report(Ran { output, ending, remarks }: Ran, limit: Duration) -> Result<Output, Failure> {
    let verdict = match ending {
        Ending::Exited(0) if output.is_empty() => Some("No output; exit code 0.".to_owned()),
        Ending::Exited(0) => None,
        Ending::Exited(code) => Some(format!("Exit code {code}.")),
        Ending::TimedOut => Some(format!(
            "The command timed out after {} seconds and was killed. Raise `timeoutSeconds` if it needs longer.",
            limit.as_secs_f64()
        )),
        Ending::Stopped => Some("The command was stopped.".to_owned()),
    };
    let mut text = output;
    for remark in verdict.iter().chain(&remarks) {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        text.push_str(&format!("{gap}[{remark}]"));
    }
    if ending == Ending::Exited(0) { Ok(text.into()) } else { Err(Failure::Failed(text)) }
}
