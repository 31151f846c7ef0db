//! What a run has shown and not yet stored as an entry: the reply so far, and the calls in progress.
//! Text is gathered here, and sent and saved in batches.

use std::sync::Arc;

use ambit_shared::api::{Frame, RunningCall};
use ambit_shared::event::{Effect, Entry, Event};
use tokio::sync::broadcast;

use super::feed::{BACKLOG_FRAMES, Wire};
use crate::store::Draft;

/// Of one call. Its result keeps the start and the end of the output, however long that was.
const LIVE_OUTPUT_BYTES: usize = 256 << 10;
const LIVE_OUTPUT_CUT: &str = "\n[The live output stops here. The result will show how it ends.]\n";

#[derive(Default)]
pub struct Stream {
    pub reply: Draft,
    /// How much of `reply` listeners have.
    sent: Extent,
    /// How much of `reply` the store has.
    pub saved: Extent,
    pub calls: Vec<LiveCall>,
    listeners: Option<broadcast::Sender<Arc<Wire>>>,
}

/// Lengths of a reply's text and reasoning.
#[derive(Default, Clone, Copy, PartialEq)]
pub struct Extent(usize, usize);

pub struct LiveCall {
    pub shown: RunningCall,
    sent: usize,
    pub rule: Option<String>,
    pub effects: Vec<Effect>,
}

impl LiveCall {
    pub fn show(&mut self, text: &str) {
        let output = &mut self.shown.output;
        let Some(room) = LIVE_OUTPUT_BYTES.checked_sub(output.len()) else { return };
        output.push_str(&text[..text.floor_char_boundary(room)]);
        if text.len() > room {
            output.push_str(LIVE_OUTPUT_CUT);
        }
    }
}

impl Stream {
    pub fn is_watched(&self) -> bool {
        self.listeners.as_ref().is_some_and(|listeners| listeners.receiver_count() > 0)
    }

    /// The receiver gets all that is added to `reply` and `calls` from now on.
    pub fn subscribe(&mut self) -> broadcast::Receiver<Arc<Wire>> {
        self.flush();
        self.listeners.get_or_insert_with(|| broadcast::Sender::new(BACKLOG_FRAMES)).subscribe()
    }

    pub fn send(&self, frame: impl FnOnce() -> Frame) {
        if let Some(listeners) = self.listeners.as_ref().filter(|_| self.is_watched()) {
            let _ = listeners.send(Wire::new(&frame()));
        }
    }

    pub fn extent(&self) -> Extent {
        Extent(self.reply.text.len(), self.reply.reasoning.len())
    }

    pub fn reply_since(&self, Extent(text, reasoning): Extent) -> Draft {
        Draft { text: self.reply.text[text..].to_owned(), reasoning: self.reply.reasoning[reasoning..].to_owned() }
    }

    pub fn flush(&mut self) {
        if self.is_watched() {
            let Draft { text, reasoning } = self.reply_since(self.sent);
            if !reasoning.is_empty() {
                self.send(|| Frame::Reasoning { text: reasoning });
            }
            if !text.is_empty() {
                self.send(|| Frame::Delta { text });
            }
            for LiveCall { shown, sent, .. } in self.calls.iter().filter(|call| call.sent < call.shown.output.len()) {
                self.send(|| Frame::Output { id: shown.id.clone(), text: shown.output[*sent..].to_owned() });
            }
        }
        self.sent = self.extent();
        self.calls.iter_mut().for_each(|call| call.sent = call.shown.output.len());
    }

    pub fn clear_reply(&mut self) {
        (self.reply, self.sent, self.saved) = Default::default();
    }

    pub fn begin_call(&mut self, call: RunningCall) {
        self.send(|| Frame::Call { call: call.clone() });
        self.calls.push(LiveCall { shown: call, sent: 0, rule: None, effects: Vec::new() });
    }

    pub fn call(&mut self, id: &str) -> Option<&mut LiveCall> {
        self.calls.iter_mut().find(|call| call.shown.id == id)
    }

    /// Tells listeners of a stored entry, which takes the place of what was shown live. A reply that they have
    /// had piece by piece is not sent again.
    pub fn settle(&mut self, entry: &Entry) {
        let mut streamed = false;
        match &entry.event {
            Event::Assistant(reply) => {
                streamed = self.extent() == Extent(reply.text.len(), reply.reasoning.len());
                self.flush();
                self.clear_reply();
            }
            Event::Tool(result) => self.calls.retain(|call| call.shown.id != result.call_id),
            _ => {}
        }
        self.send(|| {
            let mut entry = Box::new(entry.clone());
            if let (true, Event::Assistant(reply)) = (streamed, &mut entry.event) {
                (reply.text, reply.reasoning) = Default::default();
            }
            Frame::Entry { entry, streamed }
        });
    }
}
