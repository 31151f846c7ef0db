//! The bodies of the HTTP API and the frames of the socket. Each type names its route.

mod live;
mod plugins;
mod project;
mod providers;
mod requests;
mod server;
mod session;

pub use live::*;
pub use plugins::*;
pub use project::*;
pub use providers::*;
pub use requests::*;
pub use server::*;
pub use session::*;
