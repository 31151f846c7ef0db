//! A session's folder, and the handles that read and write inside it.

mod diff;
mod folder;
mod ignores;
mod reader;
mod shortlist;
pub mod text;
mod walk;
mod writer;

pub use diff::{diff, unshown_diff};
pub use folder::{Folder, Kind};
pub use reader::{OpenFile, Reader};
pub use shortlist::Shortlist;
pub use walk::{Entry, Walk};
pub use writer::Writer;

/// The largest file that the tools change: its old bytes are held in memory and kept for undo.
pub const WRITABLE_BYTES: usize = 32 << 20;
