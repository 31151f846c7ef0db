//! The four presets and the tools that each stands for. This is the only copy of the mapping.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::tool::{self, EDIT_FILE, EVERY_TOOL, HTTP_FETCH, LIST_FILES, READ_FILE, SEARCH_FILES, WRITE_FILE};

/// Ordered by reach: each preset holds every tool of the ones before it.
#[derive(Debug, Clone, Copy, Default, Hash, PartialOrd, Ord, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum ToolPreset {
    None,
    ReadOnly,
    #[default]
    Default,
    Full,
}

impl ToolPreset {
    pub const ALL: [Self; 4] = [Self::None, Self::ReadOnly, Self::Default, Self::Full];

    /// What a client sends as `toolNames`.
    pub fn tool_names(self) -> &'static [&'static str] {
        match self {
            Self::None => &[],
            Self::ReadOnly => &[READ_FILE, LIST_FILES, SEARCH_FILES],
            Self::Default => &[READ_FILE, LIST_FILES, SEARCH_FILES, WRITE_FILE, EDIT_FILE, HTTP_FETCH],
            Self::Full => &[EVERY_TOOL],
        }
    }

    pub fn allows(self, tool: &str) -> bool {
        tool::covers(self.tool_names(), tool)
    }

    /// The spelling that is written to localStorage.
    pub fn stored(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::ReadOnly => "readOnly",
            Self::Default => "default",
            Self::Full => "full",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::None => "None",
            Self::ReadOnly => "Read-only",
            Self::Default => "Default",
            Self::Full => "Full",
        }
    }

    /// What the preset lets the agent do, in plain words.
    pub fn summary(self) -> &'static str {
        match self {
            Self::None => "Chats only. Sees nothing of your folder.",
            Self::ReadOnly => "Reads and searches the folder. Changes nothing.",
            Self::Default => "Reads and edits the folder, and asks before it fetches from a site.",
            Self::Full => "Reads, edits and fetches, runs shell commands and uses plugins.",
        }
    }

    /// The preset whose tools are exactly `names`, in any order. `None` is shown as "Custom".
    pub fn matching(names: &[impl AsRef<str>]) -> Option<Self> {
        Self::ALL.into_iter().find(|preset| {
            names.iter().all(|name| preset.allows(name.as_ref()))
                && preset.tool_names().iter().all(|wanted| names.iter().any(|name| name.as_ref() == *wanted))
        })
    }

    /// The widest preset that gives nothing beyond `names`.
    pub fn widest_within(names: &[impl AsRef<str>]) -> Self {
        let within = |preset: &Self| preset.tool_names().iter().all(|wanted| tool::covers(names, wanted));
        Self::ALL.into_iter().rfind(within).unwrap_or(Self::None)
    }

    /// The narrowest preset that has `tool`.
    pub fn narrowest_with(tool: &str) -> Self {
        Self::ALL.into_iter().find(|preset| preset.allows(tool)).unwrap_or(Self::Full)
    }
}

/// Reads every stored spelling: case, `-`, `_`, a `PRESET_` prefix, and the quotes of a JSON string are ignored.
impl FromStr for ToolPreset {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let word = text.trim().trim_matches('"').replace(['-', '_'], "").to_ascii_lowercase();
        let word = word.trim_prefix("preset");
        let found = Self::ALL.into_iter().find(|preset| preset.stored().eq_ignore_ascii_case(word));
        found.ok_or("a preset is one of none, read-only, default and full")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reads() {
        for text in ["readOnly", "read-only", "READ_ONLY", "PRESET_READ_ONLY", "preset-readonly", "\"readOnly\"\r\n"] {
            assert_eq!(text.parse(), Ok(ToolPreset::ReadOnly), "{text}");
        }
        for preset in ToolPreset::ALL {
            assert_eq!(preset.stored().parse(), Ok(preset));
        }
        for text in ["", "preset", "read", "fullest", "all"] {
            assert!(text.parse::<ToolPreset>().is_err(), "{text}");
        }
    }

    #[test]
    fn tiers_nest() {
        for pair in ToolPreset::ALL.windows(2) {
            assert!(pair[0].tool_names().iter().all(|name| pair[1].allows(name)));
        }
    }

    #[test]
    fn a_label_needs_an_exact_match() {
        assert_eq!(ToolPreset::matching(&[SEARCH_FILES, READ_FILE, LIST_FILES]), Some(ToolPreset::ReadOnly));
        assert_eq!(ToolPreset::matching(&[READ_FILE, LIST_FILES]), None);
        assert_eq!(ToolPreset::matching(&[READ_FILE, LIST_FILES, SEARCH_FILES, tool::BASH]), None);
        assert_eq!(ToolPreset::matching(&[EVERY_TOOL]), Some(ToolPreset::Full));
    }

    #[test]
    fn the_widest_preset_within_a_list_adds_nothing_to_it() {
        assert_eq!(ToolPreset::widest_within(&tool::BUILT_IN), ToolPreset::Default);
        assert_eq!(ToolPreset::widest_within(&tool::BUILT_IN[..5]), ToolPreset::ReadOnly);
        assert_eq!(ToolPreset::widest_within(&[tool::BASH]), ToolPreset::None);
    }
}
