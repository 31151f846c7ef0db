//! The set of plugins that the server runs.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use ambit_shared::api::{PluginDefinition, PluginInfo};
use futures::future::join_all;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::plugin::{OnChange, Plugin};
use super::{Answer, Offer, definition};

#[derive(Clone)]
pub struct Plugins {
    by_name: Arc<Mutex<BTreeMap<String, Arc<Plugin>>>>,
    on_change: OnChange,
    tasks: TaskTracker,
    stop: CancellationToken,
}

impl Plugins {
    /// Returns at once. `on_change` is called whenever a plugin's state or tools have changed.
    pub fn start(
        definitions: &BTreeMap<String, PluginDefinition>,
        on_change: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let plugins = Self {
            by_name: Arc::default(),
            on_change: Arc::new(on_change),
            tasks: TaskTracker::new(),
            stop: CancellationToken::new(),
        };
        for (name, definition) in definitions {
            plugins.launch(name, definition.clone());
        }
        plugins
    }

    /// Starts a plugin, once any other of that name has stopped.
    pub fn set(&self, name: &str, definition: PluginDefinition) -> PluginInfo {
        let info = self.launch(name, definition);
        (self.on_change)();
        info
    }

    pub fn remove(&self, name: &str) {
        let removed = self.by_name.lock().remove(name);
        if let Some(plugin) = removed {
            plugin.stop.cancel();
            (self.on_change)();
        }
    }

    pub fn definition(&self, name: &str) -> Option<PluginDefinition> {
        self.get(name).map(|plugin| plugin.definition.clone())
    }

    pub fn infos(&self) -> Vec<PluginInfo> {
        self.all().iter().map(|plugin| plugin.info()).collect()
    }

    /// The tools of the plugins that are ready, no two under one name.
    pub fn offers(&self) -> Vec<Offer> {
        let mut names = HashSet::new();
        self.all().iter().flat_map(|plugin| plugin.offers()).filter(|offer| names.insert(offer.name.clone())).collect()
    }

    /// Waits until no plugin is starting, but no longer than `limit`.
    pub async fn settle(&self, limit: Duration) {
        let plugins = self.all();
        let _ = timeout(limit, join_all(plugins.iter().map(|plugin| plugin.started()))).await;
    }

    /// Runs the tool only if it is still what `offer` describes, and if `may_run` still holds once the plugin has
    /// started. Fails with words for the model. Dropping the future cancels the call.
    pub async fn call(
        &self,
        offer: &Offer,
        arguments: Map<String, Value>,
        may_run: impl FnOnce() -> bool,
    ) -> Result<Answer, String> {
        let name = &offer.plugin;
        let plugin = self.get(name).ok_or_else(|| format!("The plugin {name} has been removed. Go on without it."))?;
        let limit = definition::call_limit(&plugin.definition);
        let call = async {
            plugin.started().await;
            if !may_run() {
                return Err(format!("tool not allowed: {}", offer.name));
            }
            plugin.call(offer, arguments).await
        };
        timeout(limit, call).await.unwrap_or_else(|_| {
            Err(format!(
                "The call timed out: the plugin {name} did not answer within {} seconds. It may still have acted. \
                 The user can raise the plugin's `timeout`.",
                limit.as_secs()
            ))
        })
    }

    /// Returns once every plugin's processes are gone.
    pub async fn shutdown(&self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn launch(&self, name: &str, definition: PluginDefinition) -> PluginInfo {
        let plugin = Arc::new(Plugin::new(name, definition, self.on_change.clone(), self.stop.child_token()));
        let replaced = self.by_name.lock().insert(name.to_owned(), plugin.clone());
        let info = plugin.info();
        self.tasks.spawn(async move {
            // The old one may hold a port or a lock that the new one needs.
            if let Some(replaced) = replaced {
                replaced.stop.cancel();
                replaced.ended().await;
            }
            plugin.run().await;
        });
        info
    }

    fn get(&self, name: &str) -> Option<Arc<Plugin>> {
        self.by_name.lock().get(name).cloned()
    }

    fn all(&self) -> Vec<Arc<Plugin>> {
        self.by_name.lock().values().cloned().collect()
    }
}
