//! What the page and the server must agree on: presets, tool names, API and event types, pure folds,
//! and the transcript's views. No I/O.

pub mod api;
pub mod choice;
pub mod event;
pub mod limits;
pub mod preset;
pub mod receipt;
pub mod tool;
pub mod view;
pub mod window;
