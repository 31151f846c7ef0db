//! The Linux sandbox. Each command takes its turn at the folder, which is surveyed for what must be hidden or kept
//! read-only; bubblewrap runs it in that layout; then the folder is swept for protected paths that it made.

mod baseline;
mod bubblewrap;
mod hints;
mod layout;
mod listings;
mod plan;
mod repository;
mod seccomp;
mod store;
mod survey;
mod sweep;
mod system;
mod toolchains;
mod turns;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ambit_shared::event::Access;
use ambit_shared::tool::{EDIT_FILE, READ_FILE, WRITE_FILE};
use anyhow::{Context, ensure};
use tokio::runtime::Handle;

use self::bubblewrap::Bubblewrap;
use self::plan::{Rights, Site};
use self::sweep::Sweep;
pub use self::sweep::catch_up;
use self::turns::Turns;
use super::job::{self, Job, Ran};
use crate::config::ShellConfig;
use crate::host::{Folder, Supervisor};
use crate::policy::{Ceiling, Failure};

const PROBE_LIMIT: Duration = Duration::from_secs(10);

pub struct Sandbox {
    bubblewrap: Bubblewrap,
    site: Site,
    turns: Turns,
}

impl Sandbox {
    /// Runs a command just as real ones are run, since an installed bubblewrap may still be denied its namespaces.
    pub async fn probe(config: &ShellConfig, data_dir: &Path, ceiling: &Ceiling) -> Result<Arc<Self>, String> {
        let (config, data_dir, ceiling) = (config.clone(), data_dir.to_owned(), ceiling.clone());
        let probe = async move || {
            let sandbox = Self {
                bubblewrap: Bubblewrap::find()?,
                site: Site::new(config, &data_dir, ceiling)?,
                turns: Turns::default(),
            };
            let layout = sandbox.site.bare(false);
            let answer = tokio::time::timeout(PROBE_LIMIT, sandbox.bubblewrap.try_out(&layout)).await;
            answer.context("bubblewrap hangs. Run `bwrap --unshare-all --ro-bind / / true` to see why")??;
            anyhow::Ok(Arc::new(sandbox))
        };
        on_own_thread(probe).await.and_then(|probed| probed).map_err(|error| format!("{error:#}."))
    }

    pub fn describe(&self) -> String {
        "Commands run in bubblewrap. They see the folder as the switches allow, without its secrets, and have no \
         network and no host sockets."
            .to_owned()
    }

    pub async fn run(self: Arc<Self>, folder: Folder, job: Job, session: Arc<dyn Supervisor>) -> Result<Ran, Failure> {
        on_own_thread(async move || self.confine(&folder, &job, &*session).await).await.map_err(job::not_started)?
    }

    async fn confine(&self, folder: &Folder, job: &Job, session: &dyn Supervisor) -> Result<Ran, Failure> {
        // The switches may move while it waits for its turn or surveys the folder. It then starts over.
        let (_turn, rights, plan) = loop {
            job::still_wanted(session)?;
            let rights = rights(folder, session);
            let waiting = || session.progress("[Waiting for another command in this folder.]\n");
            let turn = self.turns.take(folder.root(), rights == Rights::Write, waiting);
            let Some(turn) = session.cancel().run_until_cancelled(turn).await else { continue };
            let plan = self.site.plan(folder, rights, job.access == Access::Network, session.cancel());
            job::still_wanted(session)?;
            if rights == self::rights(folder, session) {
                break (turn, rights, plan.map_err(|error| job::not_started(format_args!("{error:#}")))?);
            }
        };
        let survey = plan.survey.filter(|_| rights == Rights::Write);
        let sweep = survey.map(|survey| Sweep::new(survey, job.limit, &self.site.store)).transpose();
        let sweep = sweep.map_err(job::not_started)?;
        let (running, init) = self.bubblewrap.start(&plan.layout, &job.command).map_err(job::not_started)?;
        let mut ran = running.watch(job.limit, session, init).await;
        ran.remarks.extend(hints::hints(job, rights, &plan.hidden, &ran.output));
        if let Some(sweep) = sweep {
            sweep.run().report(&mut ran, session);
        }
        Ok(ran)
    }
}

/// What the file tools could do with the folder now. It may itself lie in a secret or protected one.
fn rights(folder: &Folder, session: &dyn Supervisor) -> Rights {
    let (root, rules, itself) = (folder.root(), folder.rules(), Path::new(""));
    let reads = session.may_use(READ_FILE) && !rules.is_secret(root, itself, true);
    let writes = (session.may_use(WRITE_FILE) || session.may_use(EDIT_FILE)) && !rules.is_protected(root, itself, true);
    match (reads, writes) {
        (false, _) => Rights::None,
        (true, false) => Rights::Read,
        (true, true) => Rights::Write,
    }
}

/// The work blocks while it walks the folder, must reach its sweep even if the caller goes away, and starts a
/// bubblewrap that dies with the thread that started it. No pooled thread allows all three.
async fn on_own_thread<T: Send + 'static>(work: impl AsyncFnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
    let (runtime, (done, result)) = (Handle::current(), tokio::sync::oneshot::channel());
    std::thread::Builder::new()
        .name("sandbox".to_owned())
        .spawn(move || done.send(runtime.block_on(work())).is_ok())?;
    Ok(result.await?)
}

fn home() -> PathBuf {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    home.filter(|home| home.parent().is_some()).unwrap_or_else(|| "/home/nobody".into())
}

/// A path whose parts are all real folders is the one that was checked, and not a link to somewhere else.
fn is_canonical(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

fn ensure_usable(root: &Path) -> anyhow::Result<()> {
    ensure!(is_canonical(root), "the folder {} is gone, or is now a link", root.display());
    let is_system = root.parent().is_none() || ["/proc", "/sys", "/dev"].iter().any(|top| root.starts_with(top));
    ensure!(!is_system, "{} cannot be sandboxed. Start a session in a project's folder", root.display());
    Ok(())
}
