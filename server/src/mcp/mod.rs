//! Plugins: MCP servers over stdio and streamable HTTP. Only this module names the MCP library.

mod answer;
mod connection;
mod definition;
mod offer;
mod plugin;
mod plugins;
mod schema;

pub use answer::Answer;
pub use definition::validate;
pub use offer::Offer;
pub use plugins::Plugins;
