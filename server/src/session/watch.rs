//! Following a session with no gap and nothing twice, from any point and at any pace.

use std::collections::VecDeque;
use std::sync::Arc;

use ambit_shared::api::{Frame, Snapshot, Status};
use ambit_shared::event::{Entry, Event};
use futures::{Stream, stream};
use tokio::sync::broadcast;

use super::{Session, Wire};
use crate::problem::Problem;
use crate::store::{Draft, Span};

const SNAPSHOT_ENTRIES: u32 = 30;
/// Some seventy full lines: more than a tall screen shows.
const SCREEN_BYTES: usize = 5 << 10;
/// However long the last replies are, the prompts that they answer come with them.
const SCREEN_ENTRIES: usize = 8;
const REPLAY_PAGE: u32 = 200;

/// What a listener gets of the entries that it has missed.
#[derive(Clone, Copy, PartialEq)]
pub enum Backlog {
    /// The latest, inside the snapshot. A page fetches the others if it comes to show them.
    Latest,
    /// All of them as frames after the snapshot, and then the status. A listener that names no entry has missed none.
    All,
}

struct Watcher {
    session: Arc<Session>,
    backlog: Backlog,
    /// The last entry that the listener has.
    seq: Option<u32>,
    ready: VecDeque<Arc<Wire>>,
    /// Missed entries still to be read, and the status that follows them.
    replay: Option<(Span, Status)>,
    frames: Option<broadcast::Receiver<Arc<Wire>>>,
}

impl Session {
    /// Ends if the session is deleted or cannot be read.
    pub fn watch(self: Arc<Self>, after: Option<u32>, backlog: Backlog) -> impl Stream<Item = Arc<Wire>> {
        let watcher =
            Watcher { session: self, backlog, seq: after, ready: VecDeque::new(), replay: None, frames: None };
        stream::unfold(watcher, async |mut watcher| {
            let wire = watcher.next().await.ok()?;
            watcher.seq = wire.seq.or(watcher.seq);
            Some((wire, watcher))
        })
    }
}

impl Watcher {
    async fn next(&mut self) -> Result<Arc<Wire>, Problem> {
        loop {
            if let Some(wire) = self.ready.pop_front() {
                return Ok(wire);
            }
            if let Some((missed, status)) = self.replay.take() {
                self.read_missed(missed, status).await?;
                continue;
            }
            if self.frames.as_ref().is_none_or(broadcast::Receiver::is_empty) && self.session.live.lock().deleted {
                return Err(super::no_such_session(&self.session.id));
            }
            let Some(frames) = &mut self.frames else { return self.snapshot().await };
            match frames.recv().await {
                Ok(wire) => return Ok(wire),
                Err(_) => self.frames = None,
            }
        }
    }

    async fn snapshot(&mut self) -> Result<Arc<Wire>, Problem> {
        let mut snapshot = {
            let live = &mut *self.session.live.lock();
            self.frames = Some(live.stream.subscribe());
            let state = self.session.describe(live);
            live.told_state = Some(state.clone());
            let Draft { text, reasoning } = live.stream.reply.clone();
            let calls = live.stream.calls.iter().map(|call| call.shown.clone()).collect();
            Snapshot {
                status: state.status,
                text,
                reasoning,
                state,
                calls,
                entries: vec![],
                last_seq: live.record.progress.last_seq,
            }
        };
        let through = snapshot.last_seq;
        let known = match self.backlog {
            Backlog::Latest => self.seq.unwrap_or(0).min(through),
            Backlog::All => self.seq.unwrap_or(through).min(through),
        };
        let latest =
            self.session.entries(Span { after: known.max(through.saturating_sub(SNAPSHOT_ENTRIES)), through }).await?;
        if self.backlog == Backlog::Latest {
            snapshot.entries = if self.seq.is_some() { latest } else { first_screen(latest) };
            return Ok(Wire::at(&Frame::Snapshot(Box::new(snapshot)), Some(through)));
        }
        if self.seq.is_some() {
            self.replay = Some((Span { after: known, through }, snapshot.status));
        }
        // A script that follows only the text must get the reply that ended while it was away.
        let reply = latest
            .into_iter()
            .rev()
            .find_map(|entry| if let Event::Assistant(reply) = entry.event { Some(reply) } else { None });
        if let Some(reply) = reply.filter(|_| snapshot.status == Status::Idle) {
            snapshot.text = reply.text;
        }
        Ok(Wire::at(&Frame::Snapshot(Box::new(snapshot)), Some(known)))
    }

    async fn read_missed(&mut self, missed: Span, status: Status) -> Result<(), Problem> {
        let through = missed.through.min(missed.after + REPLAY_PAGE);
        let entries = self.session.entries(Span { through, ..missed }).await?;
        self.ready.extend(
            entries.into_iter().map(|entry| Wire::new(&Frame::Entry { entry: Box::new(entry), streamed: false })),
        );
        if through < missed.through {
            self.replay = Some((Span { after: through, ..missed }, status));
        } else {
            self.ready.push_back(Wire::new(&Frame::Status { status }));
        }
        Ok(())
    }
}

/// The end of `entries` that fills a screen. A page lays out all that it is sent before it shows any of it.
fn first_screen(mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut bytes = 0;
    let first = entries.iter().rposition(|entry| {
        bytes += match &entry.event {
            Event::User(message) => message.text.len(),
            Event::Assistant(message) => message.text.len(),
            _ => 0,
        };
        bytes >= SCREEN_BYTES
    });
    entries.split_off(first.unwrap_or(0).min(entries.len().saturating_sub(SCREEN_ENTRIES)))
}
