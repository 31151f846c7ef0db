//! The address bar. Paths are relative to `<base>`, so the page works under any sub-path.

use leptos::prelude::{document, location, window};
use wasm_bindgen::JsValue;

/// The absolute address of `/`, ending in a slash. `boot.js` pins it.
pub fn root() -> String {
    document().base_uri().ok().flatten().unwrap_or_default()
}

/// Under `trunk serve` the socket has an address of its own; Trunk.toml says why.
pub fn socket_override() -> Option<String> {
    document().query_selector("base").ok()??.get_attribute("data-socket")
}

/// What follows [`root`], with its fragment.
pub fn path() -> String {
    let href = location().href().unwrap_or_default();
    href.strip_prefix(&root()).unwrap_or_default().to_owned()
}

pub fn push(path: &str) {
    _ = window().history().and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(&(root() + path))));
}

/// Takes `#token=…` out of the address, so that it stays out of bookmarks and screenshots.
pub fn take_token() -> Option<String> {
    let href = location().href().ok()?;
    let (bare, token) = href.split_once("#token=")?;
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(bare)));
    Some(decode(token))
}

pub fn encode(text: &str) -> String {
    js_sys::encode_uri_component(text).into()
}

pub fn decode(text: &str) -> String {
    js_sys::decode_uri_component(text).map_or_else(|_| text.to_owned(), String::from)
}
