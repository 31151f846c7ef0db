//! Model endpoints, in each wire format.

mod aimock;
mod calls;
mod failures;
pub mod formats;
mod requests;
mod setup;
