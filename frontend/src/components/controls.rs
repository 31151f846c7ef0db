//! Buttons, links and notices, each compiled once.

use ambit_shared::view::Icon;
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use crate::state::{App, Route};

/// With a class that starts with `icon`, the label is the button's name and tooltip, and is not drawn.
pub fn button(
    class: &'static str,
    icon: impl Into<Option<Icon>>,
    label: impl Into<String>,
    on_click: impl Fn() + 'static,
) -> AnyView {
    erased_button(class, icon.into(), label.into(), Box::new(on_click))
}

fn erased_button(class: &'static str, icon: Option<Icon>, label: String, on_click: Box<dyn Fn()>) -> AnyView {
    let name = class.starts_with("icon").then(|| label.clone());
    let words = name.is_none().then(|| view! { <span>{label}</span> });
    view! {
        <button type="button" class=class title=name.clone() aria-label=name on:click=move |_| on_click()>
            {icon.map(Icon::view)}
            {words}
        </button>
    }
    .into_any()
}

/// A real link, so it also opens in a new tab. A plain click stays in this page.
pub fn route_link(class: &'static str, route: Route, content: AnyView) -> AnyView {
    let app = App::get();
    let (href, session) = (route.href(), route.session.clone());
    let is_current = move || (session.is_some() && app.route.read().session == session).then_some("page");
    let follow = move |click: MouseEvent| {
        if !(click.ctrl_key() || click.meta_key() || click.shift_key() || click.alt_key()) {
            click.prevent_default();
            app.go(route.clone());
        }
    };
    view! { <a class=class href=href aria-current=is_current on:click=follow>{content}</a> }.into_any()
}

/// The last part of a path.
pub fn folder_name(path: &str) -> String {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path).to_owned()
}

pub fn title_or_untitled(title: &str) -> String {
    if title.is_empty() { "Untitled" } else { title }.to_owned()
}
