//! The dialogs about presets and sessions, and the command palette.

mod palette;
mod presets;
mod session;
mod tools;

pub use palette::Palette;
pub use presets::PresetsDialog;
pub use session::{ExportDialog, ReceiptDialog, SessionDialog};
pub use tools::SwitchesDialog;
