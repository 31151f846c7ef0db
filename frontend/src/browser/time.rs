//! The clock.

use js_sys::{Date, Promise};
use leptos::prelude::window;
use wasm_bindgen_futures::JsFuture;

/// Unix time in milliseconds.
pub fn now() -> u64 {
    Date::now() as u64
}

pub async fn sleep(millis: i32) {
    let timer = Promise::new(&mut |resolve, _| {
        _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, millis);
    });
    _ = JsFuture::from(timer).await;
}
