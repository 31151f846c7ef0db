//! The rows of the open session that the page holds, and the reply that is streaming.

use std::sync::Arc;

use ambit_shared::api::{EntryPage, RunningCall, Snapshot};
use ambit_shared::event::{Entry, Event};
use ambit_shared::view::LiveReply;
use ambit_shared::window::{Keep, Window};
use leptos::prelude::*;

use super::App;
use crate::browser::{time, unique_id};
use crate::client::Failure;

/// Each drawing of a reply costs a layout, so deltas are gathered for this long.
const GATHER_MS: i32 = 100;
/// Few enough entries to draw between two frames of a scroll.
const PAGE: u32 = 20;

#[derive(Clone)]
pub struct Row {
    pub key: String,
    /// `None` while the reply streams.
    pub entry: Option<Arc<Entry>>,
    /// A reply that this tab saw arrive. It stays the same row when it ends, so its nodes are not built again.
    pub live: Option<LiveReply>,
}

impl From<Entry> for Row {
    fn from(entry: Entry) -> Self {
        Self { key: format!("m{}", entry.seq), entry: Some(Arc::new(entry)), live: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Older,
    Newer,
}

#[derive(Default)]
pub struct Transcript {
    pub window: RwSignal<Window<Row>>,
    pub calls: RwSignal<Vec<ArcRwSignal<RunningCall>>>,
    /// The reader is at the end, and stays there as it grows.
    pub following: RwSignal<bool>,
    /// The reader is in the window's first half, so a new row must not push the oldest out.
    pub reading_early: StoredValue<bool>,
    /// The entry that a link has led to.
    pub target: RwSignal<Option<u32>>,
    pub last_seq: RwSignal<u32>,
    reply: RwSignal<Option<Row>>,
    /// Text and reasoning that wait to be drawn. `Some` while a timer is running.
    gathered: StoredValue<Option<(String, String)>>,
}

impl Transcript {
    /// The window's rows and, if it reaches the end, the reply.
    pub fn rows(&self) -> Vec<Row> {
        let mut rows = self.window.read().rows().to_vec();
        rows.extend(self.reply.get().filter(|_| !self.has_more(Direction::Newer)));
        rows
    }

    pub fn has_more(&self, direction: Direction) -> bool {
        match direction {
            Direction::Older => self.window.read().first_seq() > 1,
            Direction::Newer => self.window.read().last_seq() < self.last_seq.get(),
        }
    }

    /// The `seq` of the halt that the conversation ends in, if it ends in one.
    pub fn final_halt(&self) -> Option<u32> {
        let window = self.window.read();
        let last_word = entries(&window).rev().find_map(|entry| match &entry.event {
            Event::Assistant(message) => Some(message.halt.is_some().then_some(entry.seq)),
            Event::User(_) => Some(None),
            _ => None,
        });
        last_word.flatten().filter(|_| !self.has_more(Direction::Newer))
    }

    /// Whether the window shows that one file of a turn, or each of them, was restored.
    pub fn is_undone(&self, turn: u32, path: Option<&str>) -> bool {
        let (window, mut left) = (self.window.read(), Vec::new());
        for entry in entries(&window) {
            match &entry.event {
                Event::Changes { turn: changed, files } if *changed == turn => {
                    left.extend(
                        files.iter().map(|file| &file.path).filter(|file| path.is_none_or(|path| path == *file)),
                    );
                }
                Event::Undone(undone) if undone.turn == turn => left.retain(|file| !undone.restored.contains(file)),
                _ => {}
            }
        }
        left.is_empty()
    }

    pub fn absorb(&self, entries: Vec<Entry>, keep: Keep) {
        if let Some(start) = entries.first().map(|entry| entry.seq) {
            self.window.write().absorb(start, entries.into_iter().map(Row::from).collect(), keep);
        }
    }

    pub(super) fn reset(&self) {
        self.void_reply();
        self.window.set(Window::default());
        self.calls.set(Vec::new());
        self.following.set(true);
        self.target.set(None);
        self.last_seq.set(0);
    }

    pub(super) fn last_seq(&self) -> u32 {
        self.last_seq.get_untracked()
    }

    pub(super) fn resume_point(&self) -> Option<u32> {
        Some(self.window.read_untracked().last_seq()).filter(|&seq| seq > 0)
    }

    pub(super) fn restore(&self, Snapshot { text, reasoning, calls, entries, last_seq, .. }: Snapshot) {
        self.void_reply();
        self.draw(&text, &reasoning);
        self.absorb(entries, if self.following.get_untracked() { Keep::Newest } else { Keep::Oldest });
        self.last_seq.set(last_seq);
        self.calls.set(calls.into_iter().map(ArcRwSignal::new).collect());
    }

    pub(super) fn append(&self, mut entry: Entry, streamed: bool) {
        let (seq, at_end) = (entry.seq, !self.has_more(Direction::Newer));
        if let Event::Tool(result) = &entry.event {
            self.calls.write().retain(|call| call.read_untracked().id != result.call_id);
        }
        let reply = streamed.then(|| self.end_reply()).flatten();
        let row = match reply {
            Some(reply) => {
                reply.live.iter().for_each(|live| live.settle(&mut entry));
                Row { entry: Some(Arc::new(entry)), ..reply }
            }
            None => Row::from(entry),
        };
        let following = self.following.get_untracked();
        if at_end || following {
            let keep = if !following && self.reading_early.get_value() { Keep::Oldest } else { Keep::Newest };
            self.window.write().absorb(seq, vec![row], keep);
        }
        self.last_seq.set(seq);
    }

    /// The first delta is drawn at once, and those that follow it together.
    pub(super) fn stream(&'static self, text: &str, reasoning: &str) {
        if let Some(gathered) = &mut *self.gathered.write_value() {
            gathered.0 += text;
            gathered.1 += reasoning;
            return;
        }
        self.draw(text, reasoning);
        self.gathered.set_value(Some(Default::default()));
        leptos::task::spawn_local(async {
            time::sleep(GATHER_MS).await;
            while self.draw_gathered() {
                time::sleep(GATHER_MS).await;
            }
            self.gathered.set_value(None);
        });
    }

    pub(super) fn void_reply(&self) {
        self.take_gathered();
        self.reply.set(None);
    }

    pub(super) fn start_call(&self, call: RunningCall) {
        self.calls.write().push(ArcRwSignal::new(call));
    }

    pub(super) fn add_output(&self, id: &str, text: &str) {
        if let Some(call) = self.calls.read_untracked().iter().find(|call| call.read_untracked().id == id) {
            call.write().output += text;
        }
    }

    fn end_reply(&self) -> Option<Row> {
        self.draw_gathered();
        self.reply.write().take()
    }

    fn take_gathered(&self) -> (String, String) {
        self.gathered.write_value().as_mut().map_or_default(std::mem::take)
    }

    fn draw_gathered(&self) -> bool {
        let (text, reasoning) = self.take_gathered();
        self.draw(&text, &reasoning)
    }

    /// Whether there was anything to draw.
    fn draw(&self, text: &str, reasoning: &str) -> bool {
        if text.is_empty() && reasoning.is_empty() {
            return false;
        }
        let live = self.reply.get_untracked().and_then(|row| row.live).unwrap_or_else(|| {
            let live = LiveReply::default();
            self.reply.set(Some(Row { key: unique_id(), entry: None, live: Some(live.clone()) }));
            live
        });
        for (stream, more) in [(live.text, text), (live.reasoning, reasoning)] {
            if !more.is_empty() {
                stream.push(more);
            }
        }
        true
    }
}

fn entries(window: &Window<Row>) -> impl DoubleEndedIterator<Item = &Entry> {
    window.rows().iter().filter_map(|row| row.entry.as_deref())
}

impl App {
    /// The entries next to the window. The caller absorbs them, since it must hold the reader's place meanwhile.
    pub async fn fetch_page(&self, direction: Direction) -> Result<Vec<Entry>, Failure> {
        let query = self.transcript.window.with_untracked(|window| match direction {
            Direction::Older => format!("&before={}", window.first_seq()),
            Direction::Newer => format!("&after={}", window.last_seq()),
        });
        self.fetch_entries(&query).await
    }

    pub fn follow_latest(&'static self) {
        self.transcript.following.set(true);
        self.transcript.target.set(None);
        if self.transcript.has_more(Direction::Newer) {
            self.watch();
        }
    }

    pub(super) fn jump_to_route(&'static self) {
        let Some(seq) = self.route.read_untracked().seq else { return };
        self.attempt(async move {
            let entries = self.fetch_entries(&format!("&after={}", seq.saturating_sub(PAGE / 2))).await?;
            if entries.iter().any(|entry| entry.seq == seq) {
                self.transcript.following.set(false);
                self.transcript.window.set(Window::default());
                self.transcript.absorb(entries, Keep::Oldest);
                self.transcript.target.set(Some(seq));
            }
            Ok(())
        });
    }

    /// Empty if the user has left the session meanwhile.
    async fn fetch_entries(&self, query: &str) -> Result<Vec<Entry>, Failure> {
        let session = self.session_id();
        let page: EntryPage = self.client.get(&self.session_path(&format!("/entries?limit={PAGE}{query}"))).await?;
        Ok(if self.session_id() == session { page.entries } else { Vec::new() })
    }
}
