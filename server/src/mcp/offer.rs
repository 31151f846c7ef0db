//! One tool of a plugin, as a grant holds it.

use ambit_shared::api::PluginDefinition;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::schema;

/// The shortest limit among the providers.
const NAME_BYTES: usize = 64;
const DESCRIPTION_BYTES: usize = 8 << 10;

/// Stored with each session, so a field may be added with a default, and none renamed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    /// What the model calls it.
    pub name: String,
    pub description: String,
    pub parameters: Value,
    pub plugin: String,
    pub read_only_hint: bool,
    /// What the plugin calls it.
    pub(super) tool: String,
    /// A digest of how the plugin is started and of how it describes the tool.
    pub(super) pin: String,
}

impl Offer {
    /// Fails with the reason why no model could be given this tool.
    pub(super) fn new(plugin: &str, definition: &PluginDefinition, tool: &rmcp::model::Tool) -> Result<Self, String> {
        let input = Value::Object((*tool.input_schema).clone());
        let description = tool.description.as_deref().or(tool.title.as_deref()).unwrap_or(&tool.name);
        let read_only_hint = tool.annotations.as_ref().and_then(|hints| hints.read_only_hint).unwrap_or(false);
        let started_as = PluginDefinition { timeout: None, ..definition.clone() };
        let mut pinned = json!([started_as, tool.name, description, input, read_only_hint]);
        pinned.sort_all_objects();
        Ok(Self {
            name: public_name(plugin, &tool.name),
            description: description[..description.floor_char_boundary(DESCRIPTION_BYTES)].to_owned(),
            parameters: schema::convert(&input)?,
            plugin: plugin.to_owned(),
            read_only_hint,
            tool: tool.name.to_string(),
            pin: blake3::hash(pinned.to_string().as_bytes()).to_hex().to_string(),
        })
    }
}

/// `PLUGIN__TOOL` where every provider takes that and it can be read only one way. Otherwise a likeness of it,
/// with a digest of the true names. It depends on no other tool, so it is the same whatever else is installed.
fn public_name(plugin: &str, tool: &str) -> String {
    let safe = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-', "_");
    let lead = if plugin.starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "p" };
    let exact = format!("{plugin}__{tool}");
    if lead.is_empty() && exact.len() <= NAME_BYTES && safe(&exact) == exact && exact.find("__") == Some(plugin.len()) {
        return exact;
    }
    let digest = blake3::hash(json!([plugin, tool]).to_string().as_bytes()).to_hex();
    let likeness = format!("{lead}{:.24}__{}", safe(plugin), safe(tool));
    format!("{likeness:.55}_{:.8}", digest.as_str())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_plain_name_is_kept() {
        assert_eq!(public_name("notes", "save_note"), "notes__save_note");
        assert_eq!(public_name("a-b", "get-sum"), "a-b__get-sum");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

        /// S6
        #[test]
        fn names_are_distinct_and_every_provider_takes_them(
            pairs in prop::collection::btree_set(("[a1_.é-]{1,3}(p{40})?", "(t{120})?[a_. é-]{0,3}"), 1..60),
        ) {
            let names: std::collections::BTreeSet<_> = pairs.iter().map(|(plugin, tool)| public_name(plugin, tool)).collect();
            prop_assert_eq!(names.len(), pairs.len());
            for name in names {
                prop_assert!(name.len() <= NAME_BYTES && name.contains("__"), "{}", name);
                prop_assert!(name.starts_with(|c: char| c.is_ascii_alphabetic()), "{}", name);
                prop_assert!(name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)), "{}", name);
            }
        }
    }
}
