//! Every tool that the server has, and the making of grants from them. The agent never sees this.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ambit_shared::api::{PluginState, ToolInfo};
use ambit_shared::preset::ToolPreset;
use ambit_shared::tool::{self, BUILT_IN, EVERY_TOOL};

use super::{Bash, EditFile, Grant, HttpFetch, ListFiles, PluginTool, ReadFile, SearchFiles, Terms, Tool, WriteFile};
use crate::host::{Folder, Shell, Web};
use crate::mcp::Plugins;
use crate::policy::{Ceiling, PathRules};
use crate::problem::Problem;

/// How long a new session waits for plugins that are still starting.
const PLUGIN_PATIENCE: Duration = Duration::from_millis(1800);

pub struct Registry {
    pub ceiling: Ceiling,
    pub rules: Arc<PathRules>,
    pub web: Web,
    pub shell: Shell,
    pub plugins: Plugins,
}

impl Registry {
    /// The terms for exactly the tools that a request names; for none given, Default's under the ceiling.
    pub async fn resolve(&self, names: Option<&[String]>) -> Result<Terms, Problem> {
        let ceiling = self.ceiling.max_preset();
        let Some(names) = names else {
            let built_in = ceiling.min(ToolPreset::Default).tool_names().iter().map(|name| name.to_string()).collect();
            return Ok(Terms { built_in, ..Terms::default() });
        };
        let beyond_built_in = || names.iter().filter(|name| !BUILT_IN.contains(&name.as_str()));
        if ceiling == ToolPreset::Full && beyond_built_in().next().is_some() {
            self.plugins.settle(PLUGIN_PATIENCE).await;
        }
        let offers = self.plugins.offers();
        if let Some(unknown) =
            beyond_built_in().find(|name| *name != EVERY_TOOL && !offers.iter().any(|offer| offer.name == **name))
        {
            return Err(unknown_tool(unknown));
        }
        if let Some(above) = names.iter().find(|name| !ceiling.allows(name)) {
            let ceiling = ceiling.label();
            return Err(Problem::forbidden(format!(
                "{above:?} is above this server's --max-preset, which is {ceiling}. Ask for {ceiling}'s tools or fewer."
            )));
        }
        let mut terms = Terms { built_in: BUILT_IN.map(String::from).into(), offers, everything: true };
        terms.retain(|name| tool::covers(names, name));
        Ok(terms)
    }

    /// Builds the tools that `terms` name and the ceiling allows, giving each only the handle that it needs.
    pub fn grant(&self, mut terms: Terms, folder: &Folder) -> Grant {
        terms.retain(|name| self.ceiling.allows(folder.root(), name));
        let built_in = terms.built_in.iter().filter_map(|name| self.built_in(name, folder));
        let plugin = |offer| Arc::new(PluginTool::new(self.plugins.clone(), offer)) as Arc<dyn Tool>;
        let tools = built_in.chain(terms.offers.iter().cloned().map(plugin)).collect();
        Grant::new(terms, tools)
    }

    pub fn folder(&self, root: impl Into<PathBuf>) -> Folder {
        Folder::new(root.into(), self.rules.clone())
    }

    pub fn knows(&self, name: &str) -> bool {
        BUILT_IN.contains(&name) || self.plugins.offers().iter().any(|offer| offer.name == name)
    }

    pub fn plugins_not_ready(&self) -> Vec<String> {
        self.plugins
            .infos()
            .into_iter()
            .filter(|plugin| plugin.state != PluginState::Ready)
            .map(|plugin| plugin.name)
            .collect()
    }

    pub fn describe(&self) -> Vec<ToolInfo> {
        let info = |name: String, description, plugin, read_only_hint| ToolInfo {
            allowed: self.ceiling.max_preset().allows(&name),
            name,
            description,
            plugin,
            read_only_hint,
        };
        let nowhere = self.folder(Path::new(""));
        let built_in = BUILT_IN.iter().filter_map(|name| self.built_in(name, &nowhere));
        let built_in =
            built_in.map(|tool| info(tool.spec().name.clone(), tool.spec().description.clone(), None, false));
        let offers = self.plugins.offers().into_iter();
        built_in
            .chain(offers.map(|offer| info(offer.name, offer.description, Some(offer.plugin), offer.read_only_hint)))
            .collect()
    }

    fn built_in(&self, name: &str, folder: &Folder) -> Option<Arc<dyn Tool>> {
        Some(match name {
            tool::READ_FILE => Arc::new(ReadFile::new(folder.reader())),
            tool::LIST_FILES => Arc::new(ListFiles::new(folder.reader())),
            tool::SEARCH_FILES => Arc::new(SearchFiles::new(folder.reader())),
            tool::WRITE_FILE => Arc::new(WriteFile::new(folder.writer())),
            tool::EDIT_FILE => Arc::new(EditFile::new(folder.writer())),
            tool::HTTP_FETCH => Arc::new(HttpFetch::new(self.web.clone())),
            tool::BASH => Arc::new(Bash::new(self.shell.clone(), folder.clone())),
            _ => return None,
        })
    }
}

pub fn unknown_tool(name: &str) -> Problem {
    Problem::invalid(format!(
        "There is no tool named {name:?}. GET /api/tools lists them; a plugin's are there once it is ready."
    ))
}
