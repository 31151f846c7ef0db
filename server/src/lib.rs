//! Ambit's server. docs/architecture.md maps these modules and says what each must not know.

#![recursion_limit = "256"]

pub mod agent;
pub mod app;
pub mod check;
pub mod cli;
pub mod clock;
pub mod config;
pub mod host;
pub mod http;
pub mod import;
pub mod llm;
pub mod mcp;
pub mod net;
pub mod policy;
pub mod problem;
pub mod process;
pub mod project;
pub mod render;
pub mod session;
pub mod store;
pub mod tools;
