//! Telling a user who is looking elsewhere that a run has ended or waits.

use ambit_shared::api::{SessionRow, Status, Update};
use leptos::prelude::*;

use super::{App, Route};
use crate::browser::{dom, notify};

impl App {
    /// Keeps the tab's title and its badge true, and marks the open session read once it is in view.
    pub(super) fn draw_attention(&'static self) {
        let hidden = RwSignal::new(dom::is_hidden());
        dom::listen(&document(), "visibilitychange", Box::new(move |_| hidden.set(dom::is_hidden())));

        Effect::new(move || {
            let in_view = self.route.get().session.filter(|_| !hidden.get());
            let calls = |row: &&SessionRow| {
                row.status == Status::Waiting || (row.unread && in_view.as_ref() != Some(&row.session_id))
            };
            let count = self.sessions.recent.read().iter().flat_map(|list| &list.sessions).filter(calls).count();
            let badge = if count > 0 { format!("({count}) ") } else { String::new() };
            let title = self.chat.with(|state| state.title.clone());
            document()
                .set_title(&[badge.as_str(), &title, if title.is_empty() { "Ambit" } else { " · Ambit" }].concat());
        });

        let just_read = Memo::new(move |_| self.chat.with(|state| state.unread) && !hidden.get());
        Effect::new(move || {
            if just_read.get() {
                let (path, body) = (self.session_path(""), Update { unread: Some(false), ..Update::default() });
                // If this fails the session stays unread, which is not worth a message.
                leptos::task::spawn_local(async move {
                    _ = self.change_state("PATCH", &path, crate::client::json(&body)).await
                });
            }
        });
    }

    /// Call it before the list takes `row`, since it compares the two.
    pub(super) fn announce(&'static self, row: &SessionRow) {
        let before = self.sessions.find(&row.session_id).map_or(Status::Idle, |row| row.status);
        let news = match row.status {
            Status::Waiting if before != Status::Waiting => "Waiting for your approval.",
            Status::Idle if before != Status::Idle => "The run has ended.",
            _ => return,
        };
        if dom::is_hidden() || self.session_id().as_ref() != Some(&row.session_id) {
            let route = Route::session(&row.session_id);
            notify::show(&row.session_id, &row.title, news, Box::new(move || self.go(route)));
        }
    }

    pub fn turn_on_notifications(&'static self) {
        self.drawer.set(false);
        self.attempt(async move {
            if notify::ask().await {
                self.tell("You will be notified when a run ends or waits.");
            } else {
                self.fail("The browser does not allow notifications here. They need https or localhost, and your permission in its site settings.");
            }
            Ok(())
        });
    }
}
