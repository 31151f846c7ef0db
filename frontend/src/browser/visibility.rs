//! Waiting for an element to come into view.

use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{Element, IntersectionObserver, IntersectionObserverEntry};

/// Dropping it ends the wait.
pub struct Sighting {
    observer: IntersectionObserver,
    _callback: Closure<dyn FnMut(Array, IntersectionObserver)>,
}

impl Sighting {
    /// Calls `seen` the first time that any of `element` is on screen.
    pub fn of(element: &Element, seen: Box<dyn FnOnce()>) -> Option<Self> {
        let mut seen = Some(seen);
        let callback = Closure::new(move |entries: Array, observer: IntersectionObserver| {
            let is_visible =
                entries.iter().any(|entry| entry.unchecked_into::<IntersectionObserverEntry>().is_intersecting());
            if let Some(seen) = seen.take_if(|_| is_visible) {
                observer.disconnect();
                seen();
            }
        });
        let observer = IntersectionObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        observer.observe(element);
        Some(Self { observer, _callback: callback })
    }
}

impl Drop for Sighting {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
