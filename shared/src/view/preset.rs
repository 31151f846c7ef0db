//! A tier's colour, icon and word. `None` is a custom set of tools.

use leptos::prelude::*;

use super::{Icon, counted};
use crate::preset::ToolPreset;

/// The class that sets `--tier` and `--tier-soft`.
pub fn preset_class(preset: Option<ToolPreset>) -> &'static str {
    match preset {
        Some(ToolPreset::None) => "tier-none",
        Some(ToolPreset::ReadOnly) => "tier-read-only",
        Some(ToolPreset::Default) => "tier-default",
        Some(ToolPreset::Full) => "tier-full",
        None => "tier-custom",
    }
}

impl Icon {
    pub fn of_preset(preset: Option<ToolPreset>) -> Self {
        match preset {
            Some(ToolPreset::None) => Self::Chat,
            Some(ToolPreset::ReadOnly) => Self::Eye,
            Some(ToolPreset::Default) => Self::Pencil,
            Some(ToolPreset::Full) => Self::Bolt,
            None => Self::Sliders,
        }
    }
}

#[component]
pub fn PresetBadge(preset: Option<ToolPreset>) -> impl IntoView {
    view! {
        <span class=format!("badge {}", preset_class(preset))>
            {Icon::of_preset(preset).view()}
            {preset.map_or("Custom", ToolPreset::label)}
        </span>
    }
}

/// The tools grouped under the name of their plugin, which is empty for the built-in ones.
pub fn by_plugin(tools: &[String]) -> Vec<(String, Vec<String>)> {
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for tool in tools {
        let plugin = tool.split_once("__").map_or("", |(plugin, _)| plugin);
        match groups.iter_mut().find(|(name, _)| name == plugin) {
            Some((_, group)) => group.push(tool.clone()),
            None => groups.push((plugin.to_owned(), vec![tool.clone()])),
        }
    }
    groups
}

/// The tools by name, but a plugin's by their number once there are several.
pub fn tools_in_brief(tools: &[String]) -> String {
    let brief = |(plugin, group): (String, Vec<String>)| match plugin.is_empty() || group.len() < 3 {
        true => group.join(", "),
        false => format!("{} of {plugin}", counted(group.len(), "tool")),
    };
    by_plugin(tools).into_iter().map(brief).collect::<Vec<_>>().join(", ")
}

/// The tools as `words` puts them, after the badge of the preset that they match exactly, if one does.
pub(super) fn tool_set(tools: &[String], words: fn(&[String]) -> String) -> AnyView {
    let badge = ToolPreset::matching(tools).map(|preset| view! { <PresetBadge preset=Some(preset) /> });
    let names = if tools.is_empty() { "no tools".to_owned() } else { words(tools) };
    view! { {badge}" "<span class="tool-names">{names}</span> }.into_any()
}
