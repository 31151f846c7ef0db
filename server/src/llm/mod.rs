//! Model providers, behind our own types. Only this module names the provider library.
//!
//! The library is used as a codec: `codec` has it write a request and read the frames of the reply, while
//! `endpoint` owns the connection and the key, which the library never sees.

mod chat_repair;
mod codec;
mod endpoint;
mod environment;
mod errors;
mod history;
mod listing;
mod mistral;
mod model;
mod models;
mod options;
mod plain_text;
mod provider;
mod remote;
mod replay;
mod tester;
mod types;

pub use model::Model;
pub use models::Models;
pub use types::*;
