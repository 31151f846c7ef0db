//! Components that both the page and the script-free export render. They do no I/O: what they need from
//! the outside comes through [`Hooks`].

mod changes;
mod code;
mod controls;
mod diff;
mod entry;
mod hooks;
mod icon;
mod markdown;
mod output;
mod preset;
mod receipt;
mod reply;
mod tool_call;

pub use code::{CodeText, TokenClass};
pub use controls::{CopyButton, Tone, callout, counted, file_path, fold, tag};
pub use diff::{Diff, DiffStat};
pub use entry::EntryView;
pub use hooks::{Action, Hooks, Runs};
pub use icon::Icon;
pub use markdown::{Markdown, MarkdownStream, is_safe_link, markdown_parser};
pub use preset::{PresetBadge, by_plugin, preset_class, tools_in_brief};
pub use receipt::{ReceiptView, SandboxView};
pub use reply::{LiveReply, LiveReplyView};
pub use tool_call::RunningCallView;
