//! The handles through which tools reach the machine. Path and address rules are applied here, not in tools.

mod supervisor;

pub use supervisor::{Digest, Journal, Supervisor};
