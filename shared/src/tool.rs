//! The names of the built-in tools.

pub const READ_FILE: &str = "readFile";
pub const LIST_FILES: &str = "listFiles";
pub const SEARCH_FILES: &str = "searchFiles";
pub const WRITE_FILE: &str = "writeFile";
pub const EDIT_FILE: &str = "editFile";
pub const HTTP_FETCH: &str = "httpFetch";
pub const BASH: &str = "bash";

/// In a list of tool names: every tool that there is to choose from.
pub const EVERY_TOOL: &str = "*";

/// In the order that the presets add them.
pub const BUILT_IN: [&str; 7] = [READ_FILE, LIST_FILES, SEARCH_FILES, WRITE_FILE, EDIT_FILE, HTTP_FETCH, BASH];

/// Whether a list of tool names, which may hold the wildcard, covers `tool`.
pub fn covers(names: &[impl AsRef<str>], tool: &str) -> bool {
    names.iter().any(|name| name.as_ref() == tool || name.as_ref() == EVERY_TOOL)
}
