//! The parts of the page. Each reads `App::get()`, and none talks to the browser's storage or the socket.

mod commands;
mod composer;
mod controls;
mod dialog;
mod dialogs;
mod dock;
mod flow;
mod header;
mod hooks;
mod listbox;
mod panel;
pub mod project;
pub mod settings;
mod sidebar;
mod transcript;
mod welcome;

pub use commands::listen_for_shortcuts;
pub use composer::Composer;
pub use controls::{button, route_link};
pub use dialog::{Dialog, Toast};
pub use dialogs::{ExportDialog, Palette, PresetsDialog, ReceiptDialog, SessionDialog, SwitchesDialog};
pub use dock::Dock;
pub use flow::{each, swap, when};
pub use header::Header;
pub use hooks::provide_hooks;
pub use sidebar::Sidebar;
pub use transcript::Transcript;
pub use welcome::Welcome;
