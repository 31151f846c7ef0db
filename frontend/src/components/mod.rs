//! The parts of the page. Each reads `App::get()`, and none talks to the browser's storage or the socket.

mod dialog;
mod flow;
mod panel;
pub mod project;
pub mod settings;

pub use dialog::{Dialog, Toast};
pub use flow::{each, swap, when};
