//! The operator's config file. Nothing in a project folder is ever read as config.

mod edit;
mod file;
mod keys;
mod parse;
mod provider;
mod schema;

pub use file::ConfigFile;
pub use keys::{ApiKey, StoredKeys};
pub use provider::*;
pub use schema::*;
