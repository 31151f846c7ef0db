//! The handles through which tools reach the machine. Path and address rules are applied here, not in tools.

mod blocking;
mod files;
mod supervisor;

pub use blocking::{Stoppable, blocking, check_not_stopped, stopped};
pub use files::{Entry, Folder, Kind, OpenFile, Reader, WRITABLE_BYTES, Walk, Writer, diff, text};
pub use supervisor::{Digest, Journal, Supervisor};
