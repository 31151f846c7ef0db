//! Ambit's server. docs/architecture.md maps these modules and says what each must not know.

#![recursion_limit = "256"]

pub mod config;
pub mod host;
pub mod llm;
pub mod mcp;
pub mod net;
pub mod policy;
pub mod process;
pub mod render;
pub mod tools;
