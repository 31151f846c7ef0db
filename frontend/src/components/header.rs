//! The bar above the chat: where you are, and what can be done with it.

use ambit_shared::api::SessionLink;
use ambit_shared::view::Icon;
use leptos::prelude::*;

use super::controls::title_or_untitled;
use super::sidebar::open_drawer;
use super::{button, each, route_link, when};
use crate::state::{App, Overlay, Route};

#[component]
pub fn Header() -> impl IntoView {
    let app = App::get();
    let title = move || match app.in_session() {
        true => app.chat.with(|state| Some(title_or_untitled(&state.title))).unwrap_or_else(|| "Session".to_owned()),
        false => "New chat".to_owned(),
    };
    let session_actions = move || {
        vec![
            button("icon", Icon::Receipt, "Receipt", || app.show(Overlay::Receipt)),
            button("icon wide-only", Icon::Download, "Export", || app.show(Overlay::Export)),
            button("icon", Icon::More, "Session options", || app.manage_open_session()),
        ]
        .into_any()
    };
    view! {
        <header class="header">
            {button("icon narrow-only", Icon::Menu, "Open the session list", || open_drawer(app))}
            <div class="header-title">
                <h1 class="clip">{title}</h1>
                <span class="path"><bdi dir="ltr">{move || app.chat.with(|state| state.cwd.clone())}</bdi></span>
            </div>
            {button("icon", Icon::Folder, "Project files and changes", || app.toggle_project_panel())}
            {when(|| app.chat.state.read().is_some(), session_actions)}
        </header>
        {when(|| !relatives(app).is_empty(), move || family(app))}
    }
}

type Relative = (&'static str, SessionLink);

fn relatives(app: &App) -> Vec<Relative> {
    app.chat.with(|state| {
        let parent = state.parent.iter().map(|link| ("Forked from ", link.clone()));
        parent.chain(state.forks.iter().map(|link| ("Fork: ", link.clone()))).collect()
    })
}

fn family(app: &'static App) -> AnyView {
    let link = |(relation, link): Relative| {
        let words = [relation, &title_or_untitled(&link.title)].concat();
        route_link(
            "",
            Route::session(&link.session_id),
            view! { {Icon::Branch.view()}<span class="clip">{words}</span> }.into_any(),
        )
    };
    let key = |(_, link): &Relative| [link.session_id.as_str(), &link.title].concat();
    view! { <nav class="family" aria-label="Parent and forks">{each(|| relatives(app), key, link)}</nav> }.into_any()
}
