//! Decides what one command may see, from the switches and from what is on the disk.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use tokio_util::sync::CancellationToken;

use super::layout::{Layout, Mount, Mounts, PRIVATE};
use super::listings::Listings;
use super::repository::Repository;
use super::store::Store;
use super::survey::{Finding, Survey, Surveyor};
use super::toolchains::Toolchains;
use super::{ensure_usable, home, is_canonical, system};
use crate::config::ShellConfig;
use crate::host::Folder;
use crate::policy::Ceiling;
use crate::process::{Environment, Reach};

/// bubblewrap takes 9,000 arguments, and a mount needs up to four.
const MAX_MOUNTS: usize = 2000;

/// What the session's other switches allow with its folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rights {
    None,
    Read,
    Write,
}

/// What is the same for every command on this machine.
pub struct Site {
    config: ShellConfig,
    ceiling: Ceiling,
    home: PathBuf,
    pub store: Store,
    system_secrets: Vec<PathBuf>,
    listings: Arc<Listings>,
}

pub struct Plan {
    pub layout: Layout,
    /// Of the session's folder, if it is shown.
    pub survey: Option<Survey>,
    /// The names of the hidden files.
    pub hidden: BTreeSet<String>,
}

impl Site {
    pub fn new(config: ShellConfig, data_dir: &Path, ceiling: Ceiling) -> anyhow::Result<Self> {
        let store = Store::new(data_dir).and_then(|store| store.prepare().map(|()| store));
        let store = store.with_context(|| format!("{} cannot be written", data_dir.display()))?;
        Ok(Self { config, ceiling, home: home(), store, system_secrets: system::secrets(), listings: Arc::default() })
    }

    /// The system and an empty home: a sandbox with no project in it.
    pub fn bare(&self, network: bool) -> Layout {
        let reach = if network { Reach::Network } else { Reach::Files };
        let mut environment = Environment::inherit(reach, &self.config.pass_env);
        environment.set("HOME", &self.home);
        if !network {
            // They then use what is already downloaded, or fail at once, and do not retry for a minute.
            for (name, value) in
                [("CARGO_NET_OFFLINE", "true"), ("npm_config_fetch_retries", "0"), ("PIP_RETRIES", "1")]
            {
                environment.set(name, value);
            }
        }
        // Version managers put links on PATH, in folders that the sandbox does not have.
        environment.set_path(environment.path().iter().filter_map(|folder| folder.canonicalize().ok()));
        let mut mounts = system::mounts();
        mounts.insert(self.home.clone(), Mount::Scratch);
        Layout { network, ..Layout::new(mounts, environment) }
    }

    pub fn plan(
        &self,
        folder: &Folder,
        rights: Rights,
        network: bool,
        cancel: &CancellationToken,
    ) -> anyhow::Result<Plan> {
        let root = folder.root();
        ensure_usable(root)?;
        let mut planner = Planner { site: self, folder, cancel, layout: self.bare(network), hidden: BTreeSet::new() };
        planner.layout.start_in = root.to_owned();
        let cache = (rights == Rights::Write).then(|| planner.show_cache()).transpose()?;
        planner.show_programs();
        let survey = match rights {
            Rights::None => {
                planner.layout.mounts.insert(root.to_owned(), Mount::Sealed);
                None
            }
            Rights::Read | Rights::Write => Some(planner.show_folder(rights)?),
        };
        planner.show_home(cache.as_deref());
        let credentials = Toolchains { home: &self.home, environment: &planner.layout.environment }.credentials();
        let secrets = folder.rules().own().iter().chain(&self.system_secrets).chain(&credentials);
        for secret in secrets.filter_map(|path| path.canonicalize().ok()) {
            planner.hide(&secret);
        }
        ensure!(
            planner.layout.mounts.len() <= MAX_MOUNTS,
            "the folder has over {MAX_MOUNTS} secret or protected paths. Work in a smaller one, or narrow `[files]`"
        );
        Ok(Plan { layout: planner.layout, survey, hidden: planner.hidden })
    }
}

struct Planner<'a> {
    site: &'a Site,
    folder: &'a Folder,
    cancel: &'a CancellationToken,
    layout: Layout,
    hidden: BTreeSet<String>,
}

impl Planner<'_> {
    /// Each project keeps its own downloads and build caches from one command to the next.
    fn show_cache(&mut self) -> anyhow::Result<PathBuf> {
        let cache = self.site.store.cache(self.folder.root());
        let cache = cache.and_then(|cache| fs::create_dir_all(cache.join("builds")).map(|()| cache));
        let cache = cache.context("its cache in the data folder cannot be made")?;
        let inside = Path::new(PRIVATE).join("cache");
        self.layout.environment.set("npm_config_cache", inside.join("npm"));
        self.layout.environment.set("GOCACHE", inside.join("go"));
        self.layout.mounts.insert(inside, Mount::Writable(cache.join("builds")));
        Ok(cache)
    }

    /// What lies in the session's folder is left to that folder's own mount.
    fn show_programs(&mut self) {
        let home = &self.site.home;
        let toolchains = Toolchains { home, environment: &self.layout.environment };
        let configured = self.site.config.read_paths.iter().map(|path| match path.strip_prefix("~") {
            Ok(rest) => home.join(rest),
            Err(_) => path.clone(),
        });
        let mut others: BTreeSet<_> =
            configured.filter(|path| path.is_absolute()).chain(toolchains.on_path()).collect();
        let known: BTreeSet<_> = toolchains.known().into_iter().collect();
        if self.layout.network {
            // It is often a link into /run.
            others.extend(fs::canonicalize("/etc/resolv.conf"));
            others.extend(self.layout.environment.certificates());
        }
        for (path, is_known) in known.iter().map(|path| (path, true)).chain(others.iter().map(|path| (path, false))) {
            let Ok(real) = path.canonicalize() else { continue };
            let in_folder = [path, &real].iter().any(|path| path.starts_with(self.folder.root()));
            if !in_folder && !self.layout.shows(path) {
                self.layout.mounts.insert(path.clone(), Mount::ReadOnly(real));
                if is_known {
                    self.hide_at_top(path);
                } else if path.is_dir() {
                    self.cover(&self.surveyor(path).survey(path, Some(self.folder.root()), self.cancel).findings);
                }
            }
        }
    }

    /// A toolchain is too large to survey for each command, and below its top the rules would match only its
    /// certificates and test data.
    fn hide_at_top(&mut self, toolchain: &Path) {
        for entry in fs::read_dir(toolchain).into_iter().flatten().flatten() {
            let Ok(kind) = entry.file_type() else { continue };
            if !kind.is_symlink()
                && self.folder.rules().is_secret_entry(toolchain, entry.file_name().as_ref(), kind.is_dir())
            {
                self.hide(&entry.path());
            }
        }
    }

    /// Comes after the folder's survey, which hides all of these when that folder holds the home folder.
    fn show_home(&mut self, cache: Option<&Path>) {
        let (root, home) = (self.folder.root(), &self.site.home);
        let toolchains = Toolchains { home, environment: &self.layout.environment };
        let mut mounts: Mounts = toolchains.caches(cache, self.layout.network);
        mounts.extend(toolchains.cargo_config());
        if home.starts_with(root) {
            let inside = toolchains.known().into_iter().filter(|path| path.starts_with(root));
            mounts.extend(inside.map(|path| (path.clone(), Mount::ReadOnly(path))));
        }
        for (at, mount) in mounts {
            let fits = !at.starts_with(root) || (home.starts_with(root) && is_canonical(&at));
            // Nothing may be mounted in a cache that commands write to, where a link could await the mount.
            let encloses = self.layout.within(&at).any(|(other, _)| *other != at);
            let has_place = at.exists() || !self.layout.shows(&at);
            if fits && has_place && at != root && !(encloses && matches!(mount, Mount::Writable(_))) {
                self.layout.mounts.insert(at, mount);
            }
        }
    }

    fn show_folder(&mut self, rights: Rights) -> anyhow::Result<Survey> {
        let root = self.folder.root();
        let mut git = vec![("core.attributesFile", format!("{PRIVATE}/attributes"))];
        if let Some(Repository { top, mut needed }) = Repository::around(root, &self.site.home) {
            needed.retain(|path| self.site.ceiling.covers(path));
            for path in &needed {
                self.layout.mounts.insert(path.clone(), Mount::ReadOnly(path.clone()));
                if path.is_dir() {
                    self.cover(&self.surveyor(&top).survey(path, Some(root), self.cancel).findings);
                }
            }
            if top != root {
                // The folders between the two are the sandbox's own, and so on another file system.
                self.layout.environment.set("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1");
                git.push(("diff.relative", "true".to_owned()));
            }
            if needed.iter().any(|path| root.starts_with(path)) {
                // A workspace's own `target` is read-only from here.
                let builds = if rights == Rights::Write { Path::new(PRIVATE).join("cache") } else { "/tmp".into() };
                self.layout.environment.set("CARGO_TARGET_DIR", builds.join("target"));
            }
        }
        let mount = if rights == Rights::Write { Mount::Writable } else { Mount::ReadOnly };
        self.layout.mounts.insert(root.to_owned(), mount(root.to_owned()));
        let survey = self.surveyor(root).survey(root, None, self.cancel);
        ensure!(survey.findings.iter().all(|found| found.path != root), "{} cannot be read", root.display());
        self.cover(&survey.findings);
        self.configure_git(&git);
        Ok(survey)
    }

    /// A tracked secret looks emptied, and `git diff` would print it all as the lines that were removed.
    fn configure_git(&mut self, settings: &[(&str, String)]) {
        let pattern = |name: &String| name.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "?");
        let attributes = self.hidden.iter().map(|name| format!("{} -diff\n", pattern(name))).collect();
        self.layout.mounts.insert(Path::new(PRIVATE).join("attributes"), Mount::Text(attributes));
        let environment = &mut self.layout.environment;
        environment.set("GIT_CONFIG_COUNT", settings.len().to_string());
        for (index, (key, value)) in settings.iter().enumerate() {
            environment.set(&format!("GIT_CONFIG_KEY_{index}"), key);
            environment.set(&format!("GIT_CONFIG_VALUE_{index}"), value);
        }
    }

    fn cover(&mut self, findings: &[Finding]) {
        for finding in findings {
            let Some(path) = (if finding.is_link { finding.target.as_ref() } else { Some(&finding.path) }) else {
                continue;
            };
            // A link must not turn the folder that it lies in, or the system, against the command.
            if finding.is_link
                && (self.folder.root().starts_with(path) || (path.is_dir() && !path.starts_with(self.folder.root())))
            {
                continue;
            }
            if finding.anchored {
                self.pin_parents(path);
            }
            if finding.hidden {
                self.hide(path);
            } else if self.layout.writes(path) && finding.stamp.is_none() {
                self.layout.freeze(path);
            }
        }
    }

    /// A mount point cannot be renamed.
    fn pin_parents(&mut self, path: &Path) {
        for parent in path.ancestors().skip(1) {
            if self.layout.writes(parent) {
                self.layout.mounts.insert(parent.to_owned(), Mount::Writable(parent.to_owned()));
            }
        }
    }

    fn hide(&mut self, path: &Path) {
        if !self.layout.shows(path) {
            return;
        }
        let mount = if path.is_dir() {
            self.layout.clear(path, |_| true);
            // Tools keep their logs and locks in the home folder's dotfiles, and fail if they cannot.
            if path.parent() == Some(&self.site.home) { Mount::Scratch } else { Mount::Sealed }
        } else {
            self.hidden.insert(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
            Mount::ReadOnly(self.site.store.empty_file())
        };
        self.layout.mounts.insert(path.to_owned(), mount);
    }

    fn surveyor(&self, root: &Path) -> Surveyor {
        Surveyor {
            root: root.to_owned(),
            rules: self.folder.rules().clone(),
            home: self.site.home.clone(),
            listings: self.site.listings.clone(),
        }
    }
}
