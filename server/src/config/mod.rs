//! The operator's config file. Nothing in a project folder is ever read as config.

mod schema;

pub use schema::*;
