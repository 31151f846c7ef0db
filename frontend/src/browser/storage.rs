//! localStorage, as bare strings. It may be blocked or full, and neither is ever a crash.

use gloo_storage::{LocalStorage, Storage};
use leptos::prelude::window;
use wasm_bindgen::JsCast;
use web_sys::StorageEvent;

use super::dom;

/// `LocalStorage::raw` throws when storage is blocked, and gloo's `get` and `set` would add JSON quotes.
fn raw() -> Option<web_sys::Storage> {
    matches!(window().local_storage(), Ok(Some(_))).then(LocalStorage::raw)
}

pub fn is_blocked() -> bool {
    raw().is_none()
}

pub fn get(key: &str) -> Option<String> {
    raw()?.get_item(key).ok()?
}

/// `None` removes the key. False if the change was not kept.
pub fn put(key: &str, value: Option<&str>) -> bool {
    raw().is_some_and(|storage| {
        value.map_or_else(|| storage.remove_item(key), |value| storage.set_item(key, value)).is_ok()
    })
}

pub fn keys() -> Vec<String> {
    let Some(storage) = raw() else { return Vec::new() };
    (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect()
}

/// Tells of each key that another tab changes. `None` means that any of them may have changed.
pub fn watch(changed: impl Fn(Option<String>) + Copy + 'static) {
    dom::listen(&window(), "storage", Box::new(move |event| changed(event.unchecked_into::<StorageEvent>().key())));
    // A page that comes back from the browser's history cache has missed its events.
    dom::listen(&window(), "pageshow", Box::new(move |_| changed(None)));
}
