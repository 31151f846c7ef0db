//! The tools, one to a file, and the grant that holds a session's share of them.

mod bash;
mod edit_file;
mod grant;
mod http_fetch;
mod list_files;
mod plugin;
mod read_file;
mod registry;
mod search_files;
mod tool;
mod write_file;

pub use bash::Bash;
pub use edit_file::EditFile;
pub use grant::{Grant, Terms};
pub use http_fetch::HttpFetch;
pub use list_files::ListFiles;
pub use plugin::PluginTool;
pub use read_file::ReadFile;
pub use registry::{Registry, unknown_tool};
pub use search_files::SearchFiles;
pub use tool::{Image, Output, Tool, ToolSpec};
pub use write_file::WriteFile;
