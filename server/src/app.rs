//! The parts of a running server, wired together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ambit_shared::api::Frame;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::config::{Config, ConfigFile};
use crate::host::{Shell, Web};
use crate::llm::Models;
use crate::mcp::Plugins;
use crate::policy::{Ceiling, PathRules};
use crate::session::{Feed, Sessions};
use crate::store::Store;
use crate::tools::Registry;

/// What the command line decided, checked.
pub struct Settings<'a> {
    pub config_file: ConfigFile,
    pub config: &'a Config,
    pub data_dir: &'a Path,
    pub ceiling: Ceiling,
    pub default_cwd: PathBuf,
    pub port: u16,
}

pub struct App {
    pub config_file: ConfigFile,
    pub default_cwd: PathBuf,
    pub models: Arc<Models>,
    /// Holds the ceiling, the path rules, the shell and the plugins.
    pub registry: Arc<Registry>,
    pub store: Store,
    pub sessions: Sessions,
    pub feed: Feed,
    /// One permit for each open socket or event stream.
    pub listeners: Arc<Semaphore>,
    pub shutdown: CancellationToken,
}

impl App {
    /// Contacts nobody and waits for nothing: plugins start in the background.
    pub fn new(settings: Settings, store: Store) -> anyhow::Result<Self> {
        let Settings { config_file, config, data_dir, ceiling, default_cwd, port } = settings;
        let own_paths = [config_file.own_paths(), vec![data_dir.to_owned()]].concat();
        let rules = Arc::new(PathRules::new(&config.files, &own_paths)?);
        let models = Arc::new(Models::load(&config_file, config)?);
        let (web, shell) = (Web::new(&config.fetch, port)?, Shell::new(&config.shell, data_dir, &ceiling));
        shell.catch_up(&rules);

        let (feed, shutdown) = (Feed::default(), CancellationToken::new());
        let tabs = feed.clone();
        let plugins = Plugins::start(&config.mcp_servers, move || tabs.send(&Frame::Refresh));
        let registry = Arc::new(Registry { ceiling, rules, web, shell, plugins });
        let sessions = Sessions::new(store.clone(), registry.clone(), models.clone(), feed.clone(), shutdown.clone());
        let listeners = Arc::new(Semaphore::new(ambit_shared::limits::LISTENERS));
        Ok(Self { config_file, default_cwd, models, registry, store, sessions, feed, listeners, shutdown })
    }

    /// Interrupts the runs, waits for them to store their ends, and ends the plugins.
    pub async fn close(&self) {
        self.shutdown.cancel();
        tokio::join!(self.sessions.drain(), self.registry.plugins.shutdown());
    }
}
