//! The handles through which tools reach the machine. Path and address rules are applied here, not in tools.

mod blocking;
mod files;
mod image;
mod shell;
mod supervisor;
mod web;

pub use blocking::{Stoppable, blocking, check_not_stopped, stopped};
pub use files::{
    Entry, Folder, Kind, OpenFile, Reader, Shortlist, WRITABLE_BYTES, Walk, Writer, diff, text, unshown_diff,
};
pub use image::image_type;
pub use shell::{Ending, Job, Ran, Shell};
pub use supervisor::{Digest, Journal, Supervisor};
pub use web::{Page, Web};
