//! The starting point of every child process that works for the agent: what it inherits, and how it ends.

mod environment;
mod family;

pub use environment::{Environment, Reach};
pub use family::Family;
