//! Runs a command with no sandbox. It still gets none of the server's keys, and still ends with its call.

use std::path::Path;
use std::time::Duration;

use tokio::process::Command;

use super::job::{self, Interrupt, Job, Ran, Running};
use crate::config::ShellConfig;
use crate::host::Supervisor;
use crate::policy::Failure;
use crate::process::{Environment, Family, Reach};

pub async fn run(root: &Path, job: &Job, config: &ShellConfig, session: &dyn Supervisor) -> Result<Ran, Failure> {
    job::still_wanted(session)?;
    let environment = Environment::inherit(Reach::Machine, &config.pass_env);
    let shell = environment.find("bash").or_else(|| environment.find("/bin/sh"));
    let mut command = Command::new(shell.ok_or_else(|| job::not_started("there is no bash on PATH"))?);
    // One pipe keeps errors in their place among the rest of the output.
    command.arg("-c").arg(format!("exec 2>&1; {}", job.command)).current_dir(root);
    let running = Running::start(command, &environment).map_err(job::not_started)?;
    Ok(running.watch(job.limit, session, Politely).await)
}

/// Programs such as git remove their lock files when they are asked to end.
struct Politely;

impl Interrupt for Politely {
    async fn end(self, family: &mut Family) {
        family.terminate(Duration::from_millis(500)).await;
    }
}
