//! Light or dark. The system decides, until the user does.

use leptos::prelude::document;

use super::{dom, storage};

const KEY: &str = "ambit-theme";
const ATTRIBUTE: &str = "data-theme";

pub fn follow() {
    apply(storage::get(KEY).as_deref());
    storage::watch(|key| {
        if key.is_some_and(|key| key == KEY) {
            apply(storage::get(KEY).as_deref());
        }
    });
}

/// Goes against the system's theme, or back to it.
pub fn toggle() {
    let other = if dom::matches_media("(prefers-color-scheme: dark)") { "light" } else { "dark" };
    let shown = document().document_element().and_then(|root| root.get_attribute(ATTRIBUTE));
    let theme = (shown.as_deref() != Some(other)).then_some(other);
    storage::put(KEY, theme);
    apply(theme);
}

fn apply(theme: Option<&str>) {
    document().document_element().map(|root| root.set_attribute(ATTRIBUTE, theme.unwrap_or_default()));
}
