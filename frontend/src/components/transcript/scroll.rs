//! Keeps the reader's place: at the end while the transcript grows, and on the same line while pages come and go.

use std::cell::Cell;
use std::rc::Rc;

use ambit_shared::window::Keep;
use leptos::prelude::*;
use web_sys::Element;

use crate::browser::dom;
use crate::state::{App, Direction};

/// Within this many pixels of the end, the reader is at the end.
const END_SLACK: i32 = 12;
/// Within this many pixels of an edge, the next page is fetched.
const PAGE_MARGIN: i32 = 1200;

pub struct Scroll {
    app: &'static App,
    port: Element,
    rows: Element,
    last_top: Cell<i32>,
    last_size: Cell<(i32, i32)>,
    /// Pages are fetched only this way, so a short window never swings between its two ends.
    heading: Cell<Direction>,
    fetching: Cell<bool>,
}

impl Scroll {
    pub fn attach(app: &'static App, port: Element, rows: Element) {
        let (heading, fetching) = (Cell::new(Direction::Older), Cell::new(false));
        let scroll =
            Rc::new(Self { app, port, rows, last_top: Cell::new(0), last_size: Cell::default(), heading, fetching });
        let [moved, resized, followed, jumped] = [(); 4].map(|()| scroll.clone());
        dom::listen(&scroll.port, "scroll", Box::new(move |_| moved.moved()));
        dom::on_resize(&[&scroll.port, &scroll.rows], Box::new(move || resized.resized()));
        Effect::new(move || {
            if app.transcript.following.get() {
                followed.heading.set(Direction::Older);
                followed.go_to(followed.port.scroll_height());
            }
        });
        Effect::new(move || {
            if let Some(seq) = app.transcript.target.get() {
                leptos::task::spawn_local(jumped.clone().reveal(seq));
            }
        });
    }

    fn moved(self: &Rc<Self>) {
        let (transcript, top, below) = (&self.app.transcript, self.port.scroll_top(), self.below());
        let step = top - self.last_top.replace(top);
        // A port that changes its size, as when a panel opens or a phone is turned, moves without the reader.
        if self.size() != self.last_size.get() {
            return;
        }
        if step != 0 {
            self.heading.set(if step < 0 { Direction::Older } else { Direction::Newer });
        }
        // Growth alone never ends following: only a move upwards does.
        let (was, at_end) = (transcript.following.get_untracked(), below <= END_SLACK);
        let following =
            if at_end { was || (step > 0 && !transcript.has_more(Direction::Newer)) } else { was && step >= 0 };
        if following != was {
            transcript.following.set(following);
        }
        transcript.reading_early.set_value(top < below);
        self.fetch_if_near_edge();
    }

    fn resized(self: &Rc<Self>) {
        self.last_size.set(self.size());
        if self.app.transcript.following.get_untracked() {
            self.go_to(self.port.scroll_height());
        }
        self.fetch_if_near_edge();
    }

    fn fetch_if_near_edge(self: &Rc<Self>) {
        let transcript = &self.app.transcript;
        let near = |direction| {
            let distance = if direction == Direction::Older { self.port.scroll_top() } else { self.below() };
            distance < PAGE_MARGIN && transcript.has_more(direction)
        };
        // With nothing to scroll there is no heading, so both ends count.
        let cramped = self.port.scroll_height() <= self.port.client_height() && near(Direction::Newer);
        let direction = if cramped { Direction::Newer } else { self.heading.get() };
        if !near(direction) || !self.port.is_connected() || self.fetching.replace(true) {
            return;
        }
        let scroll = self.clone();
        self.app.attempt(async move {
            let entries = scroll.app.fetch_page(direction).await;
            scroll.fetching.set(false);
            let is_older = direction == Direction::Older && !transcript.following.get_untracked();
            let (entries, anchor) = (entries?, scroll.first_in_view());
            transcript.absorb(entries, if is_older { Keep::Oldest } else { Keep::Newest });
            leptos::task::tick().await;
            // Some browsers anchor the scroll themselves, and then the row has not moved.
            if let Some((row, top)) = anchor.filter(|(row, _)| row.is_connected()) {
                scroll.go_to(scroll.port.scroll_top() + scroll.offset_of(&row) - top);
            }
            Ok(())
        });
    }

    async fn reveal(self: Rc<Self>, seq: u32) {
        leptos::task::tick().await;
        if let Some(row) = dom::by_id(&format!("m{seq}")) {
            // The match may be in a tool's folded output.
            row.query_selector("details").ok().flatten().map(|fold| fold.set_attribute("open", ""));
            self.go_to(self.port.scroll_top() + self.offset_of(&row) - self.port.client_height() / 4);
        }
    }

    fn first_in_view(&self) -> Option<(Element, i32)> {
        let rows = std::iter::successors(self.rows.first_element_child(), Element::next_element_sibling);
        rows.map(|row| (self.offset_of(&row), row))
            .find(|(top, row)| top + row.client_height() > 0)
            .map(|(top, row)| (row, top))
    }

    fn offset_of(&self, row: &Element) -> i32 {
        (row.get_bounding_client_rect().top() - self.port.get_bounding_client_rect().top()) as i32
    }

    fn size(&self) -> (i32, i32) {
        (self.port.client_width(), self.port.client_height())
    }

    fn below(&self) -> i32 {
        self.port.scroll_height() - self.port.client_height() - self.port.scroll_top()
    }

    /// A move of our own, which says nothing of where the reader is heading.
    fn go_to(&self, top: i32) {
        if top != self.port.scroll_top() {
            self.port.set_scroll_top(top);
        }
        self.last_top.set(self.port.scroll_top());
    }
}
