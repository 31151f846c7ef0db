//! The tools, one to a file, and the grant that holds a session's share of them.

mod tool;

pub use tool::{Image, Output, Tool, ToolSpec};
