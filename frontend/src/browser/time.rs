//! The clock.

use js_sys::{Date, Promise};
use leptos::prelude::window;
use wasm_bindgen_futures::JsFuture;

/// Unix time in milliseconds.
pub fn now() -> u64 {
    Date::now() as u64
}

/// Local time, such as "Jan 2". It is written here because loading `Intl` would slow the first paint.
pub fn day(at: u64) -> String {
    const MONTHS: &str = "JanFebMarAprMayJunJulAugSepOctNovDec";
    let date = Date::new(&(at as f64).into());
    let month = MONTHS.get(date.get_month() as usize * 3..).and_then(|rest| rest.get(..3)).unwrap_or_default();
    if date.get_full_year() == Date::new_0().get_full_year() {
        format!("{month} {}", date.get_date())
    } else {
        format!("{month} {}, {}", date.get_date(), date.get_full_year())
    }
}

/// Local time, such as "09:05".
pub fn clock(at: u64) -> String {
    let date = Date::new(&(at as f64).into());
    format!("{:02}:{:02}", date.get_hours(), date.get_minutes())
}

pub async fn sleep(millis: i32) {
    let timer = Promise::new(&mut |resolve, _| {
        _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, millis);
    });
    _ = JsFuture::from(timer).await;
}
