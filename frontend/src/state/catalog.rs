//! What the server offers, and what a new chat takes from it.

use ambit_shared::api::{ModelList, Reasoning, ServerInfo, ToolList};
use ambit_shared::preset::ToolPreset;
use ambit_shared::tool;
use leptos::prelude::*;

use super::App;
use crate::browser::storage;
use crate::client::parse;

/// The last answer to `GET /api/info`. With it, a folder's default and the ceiling also hold offline.
const INFO_KEY: &str = "ambit-server-info";

pub struct Catalog {
    pub info: RwSignal<Option<ServerInfo>>,
    pub tools: RwSignal<Option<ToolList>>,
    pub models: RwSignal<Option<ModelList>>,
    /// The new chat's folder, model and reasoning level. `None` is the server's default.
    pub chosen_folder: RwSignal<Option<String>>,
    pub chosen_model: RwSignal<Option<String>>,
    pub chosen_reasoning: RwSignal<Reasoning>,
}

impl Catalog {
    pub(super) fn new() -> Self {
        Self {
            info: RwSignal::new(storage::get(INFO_KEY).and_then(|text| parse(&text).ok())),
            tools: RwSignal::new(None),
            models: RwSignal::new(None),
            chosen_folder: RwSignal::new(None),
            chosen_model: RwSignal::new(None),
            chosen_reasoning: RwSignal::default(),
        }
    }

    pub fn folder(&self) -> String {
        let default = || self.info.with(|info| info.as_ref().map(|info| info.default_cwd.clone()));
        self.chosen_folder.get().or_else(default).unwrap_or_default()
    }

    pub fn ceiling(&self) -> ToolPreset {
        self.info.with(|info| info.as_ref().map_or(ToolPreset::Full, |info| info.max_preset))
    }

    /// The built-in tools and the plugins' as far as they are known. Offline, those are the built-in ones.
    pub fn tool_names(&self) -> Vec<String> {
        let mut names = tool::BUILT_IN.map(String::from).to_vec();
        self.tools.with(|list| {
            let plugins = list.iter().flat_map(|list| &list.tools).filter(|tool| tool.plugin.is_some());
            names.extend(plugins.map(|tool| tool.name.clone()));
        });
        names
    }
}

impl App {
    /// Each part arrives by itself, so a slow provider holds up nothing else. A failure leaves the last
    /// answer in place: the offline banner tells of it.
    pub fn refresh_catalog(&'static self) {
        let Self { client, catalog, .. } = self;
        self.refresh_info();
        self.attempt(async move {
            if let Ok(tools) = client.get("tools").await {
                catalog.tools.set(Some(tools));
            }
            Ok(())
        });
        self.attempt(async move {
            if let Ok(models) = client.get("models").await {
                catalog.models.set(Some(models));
            }
            Ok(())
        });
    }

    pub(super) fn refresh_info(&'static self) {
        self.attempt(async move {
            if let Ok(text) = self.client.text("GET", "info", None).await {
                self.catalog.info.set(Some(parse(&text)?));
                storage::put(INFO_KEY, Some(&text));
            }
            Ok(())
        });
    }
}
