//! What the palette lists, and the shortcuts. Each is Ctrl, or Command on a Mac, and the keys named here.

use ambit_shared::view::Icon;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::composer::{MESSAGE_ID, PICKER_ID};
use super::dock::APPROVALS_ID;
use super::sidebar::focus_search;
use crate::browser::{dom, theme};
use crate::state::{App, Overlay, Route};

pub struct Command {
    pub icon: Icon,
    pub label: &'static str,
    keys: &'static str,
    pub applies: fn(&App) -> bool,
    pub run: fn(&'static App),
}

pub const PALETTE_KEYS: &str = "K";

const fn command(
    icon: Icon,
    label: &'static str,
    keys: &'static str,
    applies: fn(&App) -> bool,
    run: fn(&'static App),
) -> Command {
    Command { icon, label, keys, applies, run }
}

#[rustfmt::skip]
pub static COMMANDS: [Command; 21] = [
    command(Icon::Shield, "Go to the approval", "Shift+Y", waiting, |_| dom::focus(APPROVALS_ID)),
    command(Icon::Stop, "Stop the run", ".", |app| app.chat.is_busy(), App::stop),
    command(Icon::Plus, "New chat", "Shift+O", always, |app| app.go(Route::default())),
    command(Icon::Search, "Search sessions", "Shift+F", always, focus_search),
    command(Icon::Chat, "Write a message", "I", always, |_| dom::focus(MESSAGE_ID)),
    command(Icon::Shield, "Pick a preset", "/", always, |_| dom::focus(PICKER_ID)),
    command(Icon::Sliders, "Tool switches", "", loaded, |app| app.show(Overlay::Switches)),
    command(Icon::Folder, "Choose a folder", "", |app| !app.in_session(), |app| app.show(Overlay::Folder)),
    command(Icon::File, "Project files and changes", "Shift+E", always, App::toggle_project_panel),
    command(Icon::Receipt, "Receipt", "", loaded, |app| app.show(Overlay::Receipt)),
    command(Icon::Download, "Export", "", loaded, |app| app.show(Overlay::Export)),
    command(Icon::Undo, "Undo the last changes", "", idle, |app| app.undo(None, None)),
    command(Icon::Compact, "Compact the conversation", "", idle, App::compact),
    command(Icon::Branch, "Fork this session", "", loaded, |app| app.fork(None)),
    command(Icon::Pencil, "Rename, pin or delete", "", loaded, App::manage_open_session),
    command(Icon::Sliders, "Custom presets and folder defaults", "", always, |app| app.show(Overlay::Presets)),
    command(Icon::Spark, "Models and providers", "", always, |app| app.show(Overlay::Providers)),
    command(Icon::Plug, "Plugins", "", always, |app| app.show(Overlay::Plugins)),
    command(Icon::Phone, "Sign a phone in", "", always, |app| app.show(Overlay::Phone)),
    command(Icon::Bell, "Turn on notifications", "", always, App::turn_on_notifications),
    command(Icon::Moon, "Switch between light and dark", "", always, |_| theme::toggle()),
];

fn always(_: &App) -> bool {
    true
}

fn loaded(app: &App) -> bool {
    app.chat.state.read().is_some()
}

fn idle(app: &App) -> bool {
    loaded(app) && !app.chat.is_busy()
}

fn waiting(app: &App) -> bool {
    app.chat.with(|state| !state.approvals.is_empty())
}

impl Command {
    pub fn hint(&self) -> String {
        if self.keys.is_empty() { String::new() } else { shortcut(self.keys) }
    }
}

/// The keys as this system's users know them.
pub fn shortcut(keys: &str) -> String {
    let is_mac = window().navigator().user_agent().is_ok_and(|agent| agent.contains("Mac"));
    [if is_mac { "⌘+" } else { "Ctrl+" }, keys].concat()
}

pub fn listen_for_shortcuts(app: &'static App) {
    let pressed = move |event: web_sys::Event| {
        // Autofill sends a `keydown` that is no keyboard event.
        let Ok(event) = event.dyn_into::<KeyboardEvent>() else { return };
        if event.key() == "Escape" {
            app.drawer.set(false);
        }
        if !(event.ctrl_key() || event.meta_key()) || event.alt_key() {
            return;
        }
        // Some layouts need Shift for `/` and `.`, so it counts only with a letter.
        let key = event.key().to_ascii_uppercase();
        let shifted = event.shift_key() && key.starts_with(|c: char| c.is_ascii_alphabetic());
        let keys = [if shifted { "Shift+" } else { "" }, &key].concat();
        if keys == PALETTE_KEYS {
            event.prevent_default();
            app.overlay.update(|open| *open = (*open != Some(Overlay::Palette)).then_some(Overlay::Palette));
        } else if let Some(command) = COMMANDS.iter().find(|command| command.keys == keys && (command.applies)(app)) {
            event.prevent_default();
            app.close_overlay();
            (command.run)(app);
        }
    };
    dom::listen(&window(), "keydown", Box::new(pressed));
}
