//! The browser's own facilities, behind plain functions. Nothing here knows of Ambit's API or state.
//! All of it works without a secure context, except notifications.

pub mod dom;
pub mod files;
pub mod location;
pub mod notify;
pub mod storage;
pub mod theme;
pub mod time;
pub mod visibility;

use std::fmt::Write as _;

use leptos::prelude::window;

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        _ = write!(text, "{byte:02x}");
        text
    })
}

pub fn unique_id() -> String {
    let mut bytes = [0; 16];
    _ = window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes));
    hex(&bytes)
}
