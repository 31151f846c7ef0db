//! The two routes: `/` is a new chat, and `/s/{id}` a session, with `#m{seq}` for one of its entries.

use leptos::prelude::*;

use super::App;
use crate::browser::{dom, location};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Route {
    pub session: Option<String>,
    pub seq: Option<u32>,
}

impl Route {
    pub fn session(id: &str) -> Self {
        Self { session: Some(id.to_owned()), seq: None }
    }

    pub fn current() -> Self {
        let path = location::path();
        let id = path.strip_prefix("s/").and_then(|rest| rest.split(['/', '?', '#']).next());
        Self {
            session: id.filter(|id| !id.is_empty()).map(location::decode),
            seq: path.split_once("#m").and_then(|(_, seq)| seq.parse().ok()),
        }
    }

    /// Relative to `<base>`.
    pub fn href(&self) -> String {
        match (&self.session, self.seq) {
            (None, _) => "./".to_owned(),
            (Some(id), None) => format!("s/{}", location::encode(id)),
            (Some(id), Some(seq)) => format!("s/{}#m{seq}", location::encode(id)),
        }
    }
}

impl App {
    pub fn in_session(&self) -> bool {
        self.route.with(|route| route.session.is_some())
    }

    pub fn session_id(&self) -> Option<String> {
        self.route.with_untracked(|route| route.session.clone())
    }

    pub fn go(&'static self, route: Route) {
        if route != self.route.get_untracked() {
            location::push(&route.href());
        }
        self.arrive(route);
    }

    pub(super) fn follow_address(&'static self) {
        self.open(self.route.get_untracked());
        let moved = move |_| {
            self.client.take_token_from_address();
            self.arrive(Route::current());
        };
        dom::listen(&window(), "popstate", Box::new(moved));
    }

    fn arrive(&'static self, route: Route) {
        self.drawer.set(false);
        self.close_overlay();
        if route.session != self.session_id() {
            self.toast.set(None);
            return self.open(route);
        }
        self.route.set(route);
        self.jump_to_route();
    }

    fn open(&'static self, route: Route) {
        self.chat.reset();
        self.transcript.reset();
        self.draft.open(route.session.as_deref());
        self.route.set(route);
        self.watch();
        self.jump_to_route();
    }
}
