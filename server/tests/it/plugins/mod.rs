//! MCP plugins: real ones from npm, and a scripted one for what those do not show.

#![cfg(target_os = "linux")]

mod faults;
mod grants;
mod real;
mod routes;

use ambit_shared::api::{PluginInfo, PluginState, ToolList};
use ambit_shared::event::{Outcome, ToolResult};

use crate::support::*;

const SCRIPTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/plugin.mjs");

/// The definition of a scripted plugin. A tool is a name, or a whole MCP definition.
fn scripted(label: &str, tools: Value) -> Value {
    let whole = |tool: &Value| if tool.is_string() { json!({ "name": tool }) } else { tool.clone() };
    let tools: Value = tools.as_array().unwrap().iter().map(whole).collect();
    json!({ "command": "node", "args": [SCRIPTED, label, tools.to_string()] })
}

/// `plugins` maps names to definitions.
fn config(plugins: Value) -> String {
    toml::to_string(&json!({ "mcp_servers": plugins })).unwrap()
}

/// A killed server leaves its plugins' working directories behind, so they go in its scratch folder.
async fn launch(plugins: Value) -> Ambit {
    let mut ambit = Ambit::unstarted().await;
    ambit.configure(&config(plugins));
    ambit.set_env("TMPDIR", ambit.dir.clone());
    ambit.restart().await;
    ambit
}

/// Also waits until none is starting.
async fn start(plugins: Value) -> Ambit {
    let ambit = launch(plugins).await;
    settled(&ambit).await;
    ambit
}

async fn listing(ambit: &Ambit, wanted: impl Fn(&ToolList) -> bool) -> ToolList {
    until("the plugins", async || Some(ambit.get("/api/tools").await.ok()).filter(&wanted)).await
}

async fn settled(ambit: &Ambit) -> ToolList {
    listing(ambit, |list| list.plugins.iter().all(|plugin| plugin.state != PluginState::Starting)).await
}

async fn failed(ambit: &Ambit, name: &str) -> PluginInfo {
    let is_it = |plugin: &PluginInfo| plugin.name == name && plugin.state == PluginState::Failed;
    listing(ambit, |list| list.plugins.iter().any(is_it)).await.plugins.into_iter().find(is_it).unwrap()
}

fn plugin_tools(list: &ToolList) -> Vec<&str> {
    list.tools.iter().filter(|tool| tool.plugin.is_some()).map(|tool| tool.name.as_str()).collect()
}

#[track_caller]
fn assert_result(result: ToolResult, outcome: Outcome, words: &str) {
    assert!(result.outcome == outcome && result.text.contains(words), "no {outcome:?} with {words:?} in {result:?}");
}
