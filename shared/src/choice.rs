//! The presets that a browser remembers: the shared choice, custom presets, and each folder's default.
//!
//! Every fact has a storage key of its own, so two tabs never overwrite each other's work and one damaged
//! value costs nothing else. The keys and values are a stored format: every later release must read them.

use std::collections::BTreeMap;

use crate::preset::ToolPreset;
use crate::tool::{self, EVERY_TOOL};

const SHARED_KEY: &str = "pi-tool-preset";
const OLDER_SHARED_KEY: &str = "tool-preset";
/// Then the preset's name. The value is its tool names, with spaces between them.
const CUSTOM_KEY: &str = "ambit-custom-preset:";
/// Then the folder's path. The value is spelt like that of the shared key.
const FOLDER_KEY: &str = "ambit-folder-preset:";
/// In a value: then a custom preset's name.
const CUSTOM_VALUE: &str = "custom:";

const NAME_CHARS: usize = 40;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    BuiltIn(ToolPreset),
    Custom(CustomPreset),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CustomPreset {
    pub name: String,
    pub tools: Vec<String>,
}

impl Choice {
    pub fn tool_names(&self) -> Vec<String> {
        match self {
            Self::BuiltIn(preset) => preset.tool_names().iter().map(|&name| name.to_owned()).collect(),
            Self::Custom(custom) => custom.tools.clone(),
        }
    }

    pub fn built_in(&self) -> Option<ToolPreset> {
        match self {
            Self::BuiltIn(preset) => Some(*preset),
            Self::Custom(_) => None,
        }
    }

    pub fn label(&self) -> &str {
        match self {
            Self::BuiltIn(preset) => preset.label(),
            Self::Custom(custom) => &custom.name,
        }
    }

    pub fn stored(&self) -> String {
        match self {
            Self::BuiltIn(preset) => preset.stored().to_owned(),
            Self::Custom(custom) => [CUSTOM_VALUE, &custom.name].concat(),
        }
    }

    pub fn fits(&self, ceiling: ToolPreset) -> bool {
        self.tool_names().iter().all(|name| ceiling.allows(name))
    }

    /// This choice if the ceiling allows it, and otherwise the widest built-in preset inside both.
    pub fn under(self, ceiling: ToolPreset) -> Self {
        if self.fits(ceiling) {
            self
        } else {
            Self::BuiltIn(ToolPreset::widest_within(&self.tool_names()).min(ceiling))
        }
    }
}

/// A storage key and its new value. `None` removes it.
pub type Edit = (String, Option<String>);

/// A copy of the stored presets. Changes are returned as [`Edit`]s, for the caller to store and [`apply`](Self::apply).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PresetBook {
    items: BTreeMap<String, String>,
}

impl PresetBook {
    pub fn owns(key: &str) -> bool {
        key == SHARED_KEY || key == OLDER_SHARED_KEY || key.starts_with(CUSTOM_KEY) || key.starts_with(FOLDER_KEY)
    }

    pub fn apply(&mut self, (key, value): Edit) {
        match value {
            Some(value) => self.items.insert(key, value),
            None => self.items.remove(&key),
        };
    }

    /// Reads what [`Choice::stored`] wrote. A custom preset that is gone reads as None, since what it held is unknown.
    pub fn read(&self, stored: &str) -> Option<Choice> {
        match stored.strip_prefix(CUSTOM_VALUE) {
            Some(name) => Some(self.custom(name).map_or(Choice::BuiltIn(ToolPreset::None), Choice::Custom)),
            None => stored.parse().ok().map(Choice::BuiltIn),
        }
    }

    pub fn shared(&self) -> Choice {
        let stored = self.items.get(SHARED_KEY).or_else(|| self.items.get(OLDER_SHARED_KEY));
        stored.and_then(|stored| self.read(stored)).unwrap_or(Choice::BuiltIn(ToolPreset::default()))
    }

    pub fn folder_default(&self, folder: &str) -> Option<Choice> {
        self.read(self.items.get(&folder_key(folder))?)
    }

    /// What a new chat in `folder` starts with.
    pub fn chosen(&self, folder: &str) -> Choice {
        self.folder_default(folder).unwrap_or_else(|| self.shared())
    }

    pub fn folder_defaults(&self) -> Vec<(String, Choice)> {
        self.named(FOLDER_KEY).filter_map(|folder| Some((folder.to_owned(), self.folder_default(folder)?))).collect()
    }

    pub fn customs(&self) -> Vec<CustomPreset> {
        self.named(CUSTOM_KEY).filter_map(|name| self.custom(name)).collect()
    }

    /// The custom preset whose tools are exactly `names`.
    pub fn custom_matching(&self, names: &[String]) -> Option<CustomPreset> {
        self.customs().into_iter().find(|custom| within(&custom.tools, names) && within(names, &custom.tools))
    }

    /// A pick in `folder`'s picker changes that folder's default if it has one, and otherwise the shared choice.
    pub fn pick(&self, folder: &str, choice: &Choice) -> Edit {
        let key = if self.folder_default(folder).is_some() { folder_key(folder) } else { SHARED_KEY.to_owned() };
        (key, Some(choice.stored()))
    }

    pub fn set_folder_default(folder: &str, choice: Option<&Choice>) -> Edit {
        (folder_key(folder), choice.map(Choice::stored))
    }

    pub fn add_custom(&self, name: &str, tools: &[String]) -> Result<Edit, &'static str> {
        let name = name.trim();
        if name.is_empty() || name.chars().count() > NAME_CHARS {
            Err("Give the preset a name of 1 to 40 characters.")
        } else if is_reserved(name) {
            Err("That is the name of a built-in preset. Choose another.")
        } else if self.custom(name).is_some() {
            Err("A preset of that name exists. Choose another name, or delete that one first.")
        } else {
            Ok(([CUSTOM_KEY, name].concat(), Some(tools.join(" "))))
        }
    }

    /// Wherever the preset is in use, the widest built-in one that it contained takes its place.
    pub fn delete_custom(&self, custom: &CustomPreset) -> Vec<Edit> {
        let (gone, heir) = ([CUSTOM_VALUE, &custom.name].concat(), ToolPreset::widest_within(&custom.tools).stored());
        let uses = self.items.iter().filter(|(key, value)| **value == gone && !key.starts_with(CUSTOM_KEY));
        let mut edits: Vec<Edit> = uses.map(|(key, _)| (key.clone(), Some(heir.to_owned()))).collect();
        edits.push(([CUSTOM_KEY, &custom.name].concat(), None));
        edits
    }

    fn custom(&self, name: &str) -> Option<CustomPreset> {
        let stored = self.items.get(&[CUSTOM_KEY, name].concat()).filter(|_| !is_reserved(name))?;
        let tools = stored.split_whitespace().filter(|&tool| tool != EVERY_TOOL).map(str::to_owned).collect();
        Some(CustomPreset { name: name.to_owned(), tools })
    }

    fn named(&self, prefix: &'static str) -> impl Iterator<Item = &str> {
        self.items.keys().filter_map(move |key| key.strip_prefix(prefix))
    }
}

/// Whether `outer` covers every tool of `inner`.
pub fn within(inner: &[String], outer: &[String]) -> bool {
    inner.iter().all(|name| tool::covers(outer, name))
}

/// The tools that both lists cover.
pub fn common(first: Vec<String>, second: Vec<String>) -> Vec<String> {
    if within(&second, &first) {
        second
    } else {
        first.into_iter().filter(|name| tool::covers(&second, name)).collect()
    }
}

/// `tools` with all of `names`, or with none of them.
pub fn switched(mut tools: Vec<String>, names: &[String], on: bool) -> Vec<String> {
    tools.retain(|tool| !names.contains(tool));
    tools.extend_from_slice(if on { names } else { &[] });
    tools
}

/// A custom preset called "Read only" would be a label that lies.
fn is_reserved(name: &str) -> bool {
    name.replace(' ', "").parse::<ToolPreset>().is_ok()
}

fn folder_key(folder: &str) -> String {
    let folder = folder.trim();
    [FOLDER_KEY, Some(folder.trim_end_matches('/')).filter(|path| !path.is_empty()).unwrap_or(folder)].concat()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};
    use proptest::test_runner::RngSeed;

    use super::*;

    const READ_ONLY: Choice = Choice::BuiltIn(ToolPreset::ReadOnly);
    const FULL: Choice = Choice::BuiltIn(ToolPreset::Full);

    fn book(items: &[(&str, &str)]) -> PresetBook {
        PresetBook { items: items.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect() }
    }

    #[test]
    fn the_first_stored_format_opens() {
        let book = book(&[
            ("pi-tool-preset", "custom:Edit, no web"),
            ("ambit-custom-preset:Edit, no web", "readFile editFile"),
            ("ambit-folder-preset:/srv/app", "readOnly"),
        ]);
        assert_eq!(book.chosen("/srv/other").tool_names(), ["readFile", "editFile"]);
        assert_eq!(book.chosen("/srv/app/"), READ_ONLY);
    }

    #[test]
    fn the_older_key_counts_only_while_the_newer_is_absent() {
        assert_eq!(book(&[("tool-preset", "PRESET_READ_ONLY")]).shared(), READ_ONLY);
        assert_eq!(book(&[("tool-preset", "full"), ("pi-tool-preset", "?")]).shared().label(), "Default");
        assert_eq!(book(&[]).shared().label(), "Default");
    }

    #[test]
    fn a_pick_in_a_folder_with_a_default_changes_that_alone() {
        let mut book = book(&[("pi-tool-preset", "readOnly"), ("ambit-folder-preset:/a", "none")]);
        book.apply(book.pick("/a", &FULL));
        assert_eq!((book.chosen("/a"), book.chosen("/b")), (FULL, READ_ONLY));
    }

    #[test]
    fn a_custom_preset_cannot_pose_as_a_built_in_one_or_hold_the_wildcard() {
        assert!(book(&[]).add_custom(" read only ", &[]).is_err());
        let book = book(&[("ambit-custom-preset:Read-only", "bash"), ("ambit-custom-preset:All", "* bash")]);
        assert_eq!(book.customs(), [CustomPreset { name: "All".into(), tools: vec!["bash".into()] }]);
        assert_eq!(book.read("custom:Read-only"), Some(Choice::BuiltIn(ToolPreset::None)));
    }

    fn stored_items() -> impl Strategy<Value = PresetBook> {
        let key = "pi-tool-preset|tool-preset|ambit-custom-preset:[ab]|ambit-folder-preset:/[ab]?/?";
        let value = "custom:[ab]|(?i:preset_)?(full|none|read-only)|((readFile|bash|\\*) ){0,3}|\\PC{0,12}";
        proptest::collection::btree_map(key, value, 0..8).prop_map(|items| PresetBook { items })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn whatever_is_stored_the_choice_fits_the_ceiling_and_only_narrows(
            book in stored_items(),
            ceiling in select(&ToolPreset::ALL[..]),
        ) {
            let chosen = book.chosen("/a");
            let cut = chosen.clone().under(ceiling);
            prop_assert!(cut.fits(ceiling) && within(&cut.tool_names(), &chosen.tool_names()));
        }

        #[test]
        fn a_custom_preset_reads_back_and_deleting_it_never_widens(
            mut book in stored_items(),
            name in "[c-z]\\PC{0,20}x",
            tools in subsequence(tool::BUILT_IN.map(String::from).to_vec(), 0..=7),
        ) {
            book.apply(book.add_custom(&name, &tools).unwrap());
            let custom = CustomPreset { name, tools };
            book.apply(book.pick("/a", &Choice::Custom(custom.clone())));
            prop_assert_eq!(book.chosen("/a"), Choice::Custom(custom.clone()));

            // Another tab sees the edits one at a time.
            for edit in book.delete_custom(&custom) {
                book.apply(edit);
                prop_assert!(within(&book.chosen("/a").tool_names(), &custom.tools));
            }
            prop_assert_eq!(book.chosen("/a"), Choice::BuiltIn(ToolPreset::widest_within(&custom.tools)));
        }
    }
}
