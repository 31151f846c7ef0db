//! All that the page knows, as signals, and all that it can do. Nothing here draws.
//!
//! There is one [`App`] a tab, and it is never dropped, so an answer that arrives late finds its signals alive.

mod actions;
mod attention;
mod catalog;
mod chat;
mod connection;
mod draft;
mod highlight;
mod label;
mod presets;
mod route;
mod sending;
mod sessions;
mod transcript;

use std::future::poll_fn;
use std::pin::Pin;

pub use catalog::Catalog;
pub use chat::Chat;
pub use connection::Connection;
pub use draft::{Attachment, Draft};
pub use label::Label;
use leptos::prelude::*;
pub use presets::Presets;
pub use route::Route;
pub use sessions::Sessions;
pub use transcript::{Direction, Row, Transcript};

use crate::browser::{dom, theme, time};
use crate::client::{Client, Failure};

const TOAST_MS: i32 = 4000;

pub struct App {
    pub client: Client,
    pub connection: Connection,
    pub route: RwSignal<Route>,
    pub catalog: Catalog,
    pub presets: Presets,
    pub sessions: Sessions,
    pub chat: Chat,
    pub transcript: Transcript,
    pub draft: Draft,
    pub overlay: RwSignal<Option<Overlay>>,
    /// Whether the session list covers the page, on a screen too narrow for both.
    pub drawer: RwSignal<bool>,
    /// Whether the project's files and changes are shown.
    pub project_panel: RwSignal<bool>,
    pub toast: RwSignal<Option<Toast>>,
}

/// The dialog that is open.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Overlay {
    Palette,
    Folder,
    Presets,
    Switches,
    Receipt,
    Export,
    Providers,
    Plugins,
    Phone,
    /// Rename, pin or delete.
    Session {
        id: String,
        title: String,
        pinned: bool,
    },
}

#[derive(Clone, PartialEq, Eq)]
pub struct Toast {
    pub text: String,
    pub is_error: bool,
}

impl App {
    /// Makes the tab's state, provides it as context, and connects.
    pub fn start() -> &'static Self {
        let app: &'static Self = Box::leak(Box::new(Self {
            client: Client::new(),
            connection: Connection::default(),
            route: RwSignal::new(Route::current()),
            catalog: Catalog::new(),
            presets: Presets::new(),
            sessions: Sessions::default(),
            chat: Chat::default(),
            transcript: Transcript::default(),
            draft: Draft::default(),
            overlay: RwSignal::new(None),
            drawer: RwSignal::new(false),
            project_panel: RwSignal::new(false),
            toast: RwSignal::new(None),
        }));
        provide_context(app);
        theme::follow();
        app.follow_address();
        app.stay_connected();
        app.draw_attention();
        app
    }

    pub fn get() -> &'static Self {
        expect_context()
    }

    pub fn show(&self, overlay: Overlay) {
        self.drawer.set(false);
        self.toast.set(None);
        self.overlay.set(Some(overlay));
    }

    pub fn close_overlay(&self) {
        self.overlay.set(None);
    }

    pub fn manage_open_session(&self) {
        if let Some(state) = self.chat.state.get_untracked() {
            self.show(Overlay::Session { id: state.session_id, title: state.title, pinned: state.pinned });
        }
    }

    pub fn toggle_project_panel(&self) {
        self.project_panel.update(|shown| *shown = !*shown);
    }

    /// Runs `work`, and shows its failure.
    pub fn attempt(&'static self, work: impl Future<Output = Result<(), Failure>> + 'static) {
        self.attempt_boxed(Box::pin(work));
    }

    /// Not generic, so that the client holds one copy of it. What `work` reads subscribes nothing.
    fn attempt_boxed(&'static self, mut work: Pin<Box<dyn Future<Output = Result<(), Failure>>>>) {
        leptos::task::spawn_local(async move {
            if let Err(failure) = poll_fn(|context| untrack(|| work.as_mut().poll(context))).await {
                self.fail(failure.message);
            }
        });
    }

    /// An error stays until it is dismissed or the user moves on.
    pub fn fail(&self, text: impl Into<String>) {
        self.toast.set(Some(Toast { text: text.into(), is_error: true }));
    }

    pub fn tell(&'static self, text: &str) {
        let toast = Some(Toast { text: text.to_owned(), is_error: false });
        self.toast.set(toast.clone());
        leptos::task::spawn_local(async move {
            time::sleep(TOAST_MS).await;
            if self.toast.get_untracked() == toast {
                self.toast.set(None);
            }
        });
    }

    pub fn copy(&self, text: &str) {
        if !dom::copy(text) {
            self.fail("The browser refused to copy. Select the text and copy it by hand.");
        }
    }

    /// The model of the open session, or else of the new chat. Empty until it is known.
    pub fn model(&self) -> String {
        if self.in_session() {
            return self.chat.with(|state| state.model.clone());
        }
        let default = || self.catalog.models.read().as_ref().map(|list| list.default_model.clone());
        self.catalog.chosen_model.get().or_else(default).unwrap_or_default()
    }

    /// The folder of the open session, or else of the new chat.
    pub fn cwd(&self) -> String {
        if self.in_session() { self.chat.with(|state| state.cwd.clone()) } else { self.catalog.folder() }
    }
}
