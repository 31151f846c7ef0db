//! The session list, its search, and the way to the settings.

use ambit_shared::api::{Hit, SessionRow, Status};
use ambit_shared::view::{Icon, PresetBadge};
use leptos::prelude::*;

use super::commands::{PALETTE_KEYS, shortcut};
use super::controls::{folder_name, title_or_untitled};
use super::{button, each, route_link, when};
use crate::browser::{dom, theme, time};
use crate::state::{App, Overlay, Route};

const SEARCH_ID: &str = "session-search";
const SIDEBAR_ID: &str = "sessions";
/// As in style/shell.css.
const NARROW: &str = "(max-width: 52rem)";

#[derive(Clone, PartialEq, Eq)]
enum Group {
    Found,
    Pinned,
    Project(String),
}

pub fn open_drawer(app: &App) {
    app.drawer.set(true);
    dom::focus(SIDEBAR_ID);
}

pub fn focus_search(app: &'static App) {
    app.drawer.set(dom::matches_media(NARROW));
    dom::focus(SEARCH_ID);
}

#[component]
pub fn Sidebar() -> impl IntoView {
    let app = App::get();
    let (sessions, overlay) = (&app.sessions, move |overlay: Overlay| move || app.show(overlay.clone()));
    let empty_words = move || match (&*sessions.found.read(), &*sessions.recent.read()) {
        (Some(found), _) if found.sessions.is_empty() => "Nothing matches. Try fewer or shorter words.",
        (None, Some(recent)) if recent.sessions.is_empty() => "No sessions yet. Your first prompt starts one.",
        (None, None) if app.connection.offline.get() => "Your sessions appear here when the server is back.",
        _ => "",
    };
    let has_more = || sessions.shown().read().as_ref().is_some_and(|list| list.more);
    view! {
        <nav class="sidebar" class:open=move || app.drawer.get() id=SIDEBAR_ID tabindex="-1" aria-label="Sessions">
            <div class="brand">
                {Icon::Logo.view()}
                <strong>"Ambit"</strong>
                {button("icon narrow-only", Icon::Close, "Close the session list", || app.drawer.set(false))}
            </div>
            {route_link("new-chat", Route::default(), view! { {Icon::Plus.view()}"New chat" }.into_any())}
            <label class="search">
                {Icon::Search.view()}
                <input
                    type="search"
                    id=SEARCH_ID
                    placeholder="Search"
                    aria-label="Search sessions"
                    autocomplete="off"
                    prop:value=move || sessions.query.get()
                    on:input=move |event| app.search(event_target_value(&event))
                />
            </label>
            <div class="session-list">
                {each(|| groups(app), group_key, move |group| group_view(app, group))}
                <p class="muted" role="status">{empty_words}</p>
                {when(has_more, || button("quiet small", None, "Show more", || app.more_sessions()))}
            </div>
            <div class="sidebar-links">
                {button("quiet", Icon::Sliders, "Presets", overlay(Overlay::Presets))}
                {button("quiet", Icon::Spark, "Models", overlay(Overlay::Providers))}
                {button("quiet", Icon::Plug, "Plugins", overlay(Overlay::Plugins))}
            </div>
            <div class="sidebar-foot">
                <button class="quiet small" on:click=move |_| app.show(Overlay::Palette)>
                    "Commands"<kbd>{shortcut(PALETTE_KEYS)}</kbd>
                </button>
                {button("icon", Icon::Phone, "Sign a phone in", overlay(Overlay::Phone))}
                {button("icon", Icon::Bell, "Turn on notifications", || app.turn_on_notifications())}
                {button("icon", Icon::Moon, "Switch between light and dark", theme::toggle)}
            </div>
        </nav>
    }
}

fn group_of(row: &SessionRow, searching: bool) -> Group {
    match (searching, row.pinned) {
        (true, _) => Group::Found,
        (false, true) => Group::Pinned,
        (false, false) => Group::Project(row.cwd.clone()),
    }
}

/// Pinned first, and then each project by its newest session.
fn groups(app: &App) -> Vec<Group> {
    let (mut groups, searching) = (Vec::new(), app.sessions.found.read().is_some());
    for row in app.sessions.shown().read().iter().flat_map(|list| &list.sessions) {
        let group = group_of(row, searching);
        if !groups.contains(&group) {
            groups.insert(if group == Group::Pinned { 0 } else { groups.len() }, group);
        }
    }
    groups
}

fn group_key(group: &Group) -> String {
    match group {
        Group::Found => "Found".to_owned(),
        Group::Pinned => "Pinned".to_owned(),
        Group::Project(cwd) => cwd.clone(),
    }
}

fn group_view(app: &'static App, group: Group) -> AnyView {
    let (name, icon) = (
        group_key(&group),
        match group {
            Group::Found => Icon::Search,
            Group::Pinned => Icon::Pin,
            Group::Project(_) => Icon::Folder,
        },
    );
    let start = matches!(group, Group::Project(_)).then(|| {
        let (label, folder) = (["Start a chat in ", &folder_name(&name)].concat(), name.clone());
        button("icon", Icon::Plus, label, move || {
            app.catalog.chosen_folder.set(Some(folder.clone()));
            app.go(Route::default());
        })
    });
    let rows = move || {
        let (list, searching) = (app.sessions.shown().read(), app.sessions.found.read().is_some());
        list.iter().flat_map(|list| &list.sessions).filter(|row| group_of(row, searching) == group).cloned().collect()
    };
    let heading = folder_name(&name);
    view! {
        <div class="group-head"><h2 title=name>{icon.view()}<span class="clip">{heading}</span></h2>{start}</div>
        <ul>{each(rows, row_key, move |row| row_view(app, row))}</ul>
    }
    .into_any()
}

/// All that the row shows, so that it is drawn again when any of that changes.
fn row_key(row: &SessionRow) -> String {
    let hit = row.hit.as_ref().map_or_default(|hit| format!("{} {}", hit.seq, hit.matched));
    let (preset, state) = (row.preset.map_or("", |preset| preset.stored()), state_of(row).map_or("", |state| state.1));
    format!("{} {preset} {state} {} {} {hit} {}", row.session_id, row.pinned, row.updated_at / 60_000, row.title)
}

fn state_of(row: &SessionRow) -> Option<(&'static str, &'static str)> {
    match row.status {
        Status::Waiting => Some(("session-state waiting", "Waiting for you")),
        Status::Running => Some(("session-state running", "Running")),
        Status::Idle => row.unread.then_some(("session-state unread", "Unread")),
    }
}

fn row_view(app: &'static App, row: SessionRow) -> AnyView {
    let day = time::day(row.updated_at);
    let moment = if day == time::day(time::now()) { time::clock(row.updated_at) } else { day };
    let (state_class, state) =
        state_of(&row).map_or(("session-state", moment), |(class, words)| (class, words.to_owned()));
    let SessionRow { session_id: id, title, pinned, preset, hit, .. } = row;
    let route = Route { session: Some(id.clone()), seq: hit.as_ref().map(|hit| hit.seq) };
    let snippet = |Hit { before, matched, after, .. }| {
        // Only two lines are drawn, and the match must be in them.
        let start = before.floor_char_boundary(before.len().saturating_sub(28));
        let before = [if start > 0 { "…" } else { "" }, &before[start..]].concat();
        view! { <span class="snippet">{before}<mark>{matched}</mark>{after}</span> }
    };
    let content = view! {
        <span class="clip">{title_or_untitled(&title)}</span>
        {hit.map(snippet)}
        <span class="session-facts"><PresetBadge preset /><span class=state_class>{state}</span></span>
    };
    let label = ["Options for ", &title_or_untitled(&title)].concat();
    let manage = move || app.show(Overlay::Session { id: id.clone(), title: title.clone(), pinned });
    view! { <li>{route_link("session", route, content.into_any())}{button("icon", Icon::More, &label, manage)}</li> }
        .into_any()
}
