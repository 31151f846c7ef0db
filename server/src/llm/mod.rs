//! Model providers, behind our own types. Only this module names the provider library.

mod types;

pub use types::*;
