//! A tier's colour, icon and word. `None` is a custom set of tools.

use leptos::prelude::*;

use super::Icon;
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

/// The tools by name, after the badge of the preset that they match exactly, if one does.
pub(super) fn tool_set(tools: &[String]) -> AnyView {
    let badge = ToolPreset::matching(tools).map(|preset| view! { <PresetBadge preset=Some(preset) /> });
    let names = if tools.is_empty() { "no tools".to_owned() } else { tools.join(", ") };
    view! { {badge}" "<span class="tool-names">{names}</span> }.into_any()
}
