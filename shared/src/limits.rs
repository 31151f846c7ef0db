//! The limits that both sides enforce. docs/limits.md lists them all.

pub const REQUEST_BYTES: usize = 32 << 20;
pub const MESSAGE_BYTES: usize = 1 << 20;
pub const IMAGE_BYTES: usize = 5 << 20;
pub const IMAGES_PER_MESSAGE: usize = 4;
pub const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
pub const QUEUED_MESSAGES: usize = 50;
pub const TITLE_CHARS: usize = 200;
pub const SESSIONS_PER_PAGE: u32 = 5000;
pub const ENTRIES_PER_PAGE: u32 = 500;
pub const SEARCH_BYTES: usize = 1000;
/// Sockets and event streams, together.
pub const LISTENERS: usize = 4096;
