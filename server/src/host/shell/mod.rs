//! The handle that runs commands. It decides how confined each one is, and who must agree to that.

mod capture;
mod job;
#[cfg_attr(not(target_os = "linux"), path = "no_sandbox.rs")]
mod sandbox;
mod unconfined;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ambit_shared::api::{self, HostAccess};
use ambit_shared::event::{Access, CommandRun, Effect, Scope};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use self::job::Swept;
pub use self::job::{Ending, Job, Ran};
use self::sandbox::Sandbox;
use super::{Folder, Supervisor};
use crate::config::ShellConfig;
use crate::policy::{Ceiling, Failure, PathRules};

#[derive(Clone)]
pub struct Shell(Arc<Inner>);

struct Inner {
    config: ShellConfig,
    data_dir: PathBuf,
    ceiling: Ceiling,
    /// The sandbox, or why there is none and how to get one.
    probed: OnceCell<Result<Arc<Sandbox>, String>>,
    /// What [`Shell::catch_up`] did, for the next command in each folder to report.
    unreported: Mutex<HashMap<PathBuf, Swept>>,
}

impl Shell {
    pub fn new(config: &ShellConfig, data_dir: &Path, ceiling: &Ceiling) -> Self {
        Self(Arc::new(Inner {
            config: config.clone(),
            data_dir: data_dir.to_owned(),
            ceiling: ceiling.clone(),
            probed: OnceCell::new(),
            unreported: Mutex::default(),
        }))
    }

    /// Moves aside the protected paths that commands had made when a server was killed. Call it before any runs.
    pub fn catch_up(&self, rules: &Arc<PathRules>) {
        for (root, mut swept) in sandbox::catch_up(&self.0.data_dir, rules) {
            for remark in &mut swept.remarks {
                remark.insert_str(0, "Ambit was killed during an earlier command in this folder. ");
                tracing::warn!(folder = %root.display(), "{}", remark.escape_debug());
            }
            self.0.unreported.lock().insert(root, swept);
        }
    }

    pub async fn sandbox(&self) -> api::Sandbox {
        let host_access = self.0.config.host_access;
        let without = match host_access {
            HostAccess::Ask => "every command asks first, and then runs with all your rights",
            HostAccess::Allow => "every command runs with all your rights, unasked, as the config allows",
            HostAccess::Deny => "no command runs, since the config forbids host access",
        };
        let probed = self.probed().await;
        let detail = match probed {
            Ok(sandbox) => sandbox.describe(),
            Err(reason) => format!("There is no sandbox, so {without}. {reason}"),
        };
        api::Sandbox { available: probed.is_ok(), detail, host_access }
    }

    /// Fails only if the command did not start.
    pub async fn run(&self, folder: &Folder, mut job: Job, session: Arc<dyn Supervisor>) -> Result<Ran, Failure> {
        let sandbox = match job.access {
            Access::Host => None,
            Access::Sandboxed | Access::Network => self.probed().await.as_ref().ok(),
        };
        if sandbox.is_none() {
            job.access = Access::Host;
        }
        self.permit(&job, &*session).await?;
        let (command, access) = (job.command.clone(), job.access);
        let mut ran = match sandbox {
            Some(sandbox) => sandbox.clone().run(folder.clone(), job, session.clone()).await?,
            None => unconfined::run(folder.root(), &job, &self.0.config, &*session).await?,
        };
        let unreported = self.0.unreported.lock().remove(folder.root());
        if let Some(swept) = unreported {
            swept.report(&mut ran, &*session);
        }
        let exit_code = if let Ending::Exited(code) = ran.ending { Some(code) } else { None };
        session.record(Effect::CommandRun(CommandRun { command, access, exit_code }));
        Ok(ran)
    }

    async fn permit(&self, job: &Job, session: &dyn Supervisor) -> Result<(), Failure> {
        match (job.access, self.0.config.host_access) {
            (Access::Sandboxed, _) => session.allowed_by("sandboxed"),
            (Access::Network, _) => session.approve(Scope::ShellNetwork, &job.command).await?,
            (Access::Host, HostAccess::Ask) => session.approve(Scope::ShellHost, &job.command).await?,
            (Access::Host, HostAccess::Allow) => session.allowed_by("the config allows host access"),
            (Access::Host, HostAccess::Deny) => {
                let advice = match self.probed().await {
                    Ok(_) => "Do without `access: \"host\"`, or ask the user to run it.",
                    Err(_) => "This machine has no sandbox, so no command can run.",
                };
                let message = format!("The config forbids commands outside the sandbox. {advice}");
                return Err(Failure::refused("the config forbids host access", message));
            }
        }
        Ok(())
    }

    async fn probed(&self) -> &Result<Arc<Sandbox>, String> {
        self.0.probed.get_or_init(|| Sandbox::probe(&self.0.config, &self.0.data_dir, &self.0.ceiling)).await
    }
}
