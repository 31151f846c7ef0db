//! Markdown as Leptos nodes, never as HTML: `tree` parses, `split` settles a growing text block by block,
//! and `nodes` and `stream` draw the blocks.

mod habits;
mod nodes;
mod split;
mod stream;
#[cfg(test)]
mod tests;
mod tree;

pub use stream::{Markdown, MarkdownStream};
pub use tree::{is_safe_link, markdown_parser};
