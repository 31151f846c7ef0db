//! System notifications.

use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Notification, NotificationOptions, NotificationPermission, ServiceWorkerRegistration};

fn supported() -> bool {
    window().is_secure_context() && window().get("Notification").is_some()
}

pub fn allowed() -> bool {
    supported() && Notification::permission() == NotificationPermission::Granted
}

pub async fn ask() -> bool {
    if let Some(Ok(answer)) = supported().then(Notification::request_permission) {
        _ = JsFuture::from(answer).await;
    }
    allowed()
}

/// Shows one notification for each `tag`, however many tabs ask.
pub fn show(tag: &str, title: &str, body: &str, on_click: Box<dyn FnOnce()>) {
    if !allowed() {
        return;
    }
    let options = NotificationOptions::new();
    options.set_tag(tag);
    options.set_body(body);
    options.set_icon("icon-192.png");
    let Ok(notification) = Notification::new_with_options(title, &options) else {
        return leptos::task::spawn_local(show_from_worker(title.to_owned(), options));
    };
    let clicked = Closure::once_into_js(move || {
        _ = window().focus();
        on_click();
    });
    notification.set_onclick(Some(clicked.unchecked_ref()));
}

/// Phones let only a service worker notify.
async fn show_from_worker(title: String, options: NotificationOptions) {
    let Ok(ready) = window().navigator().service_worker().ready() else { return };
    if let Ok(worker) = JsFuture::from(ready).await {
        _ = worker.unchecked_into::<ServiceWorkerRegistration>().show_notification_with_options(&title, &options);
    }
}
