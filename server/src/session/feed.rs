//! Frames on their way to listeners.

use std::sync::Arc;

use ambit_shared::api::Frame;
use futures::{Stream, stream};
use tokio::sync::broadcast;
use tokio::sync::broadcast::error::RecvError;

/// A listener that is this many frames behind is caught up afresh. Nothing ever waits for a listener.
pub(super) const BACKLOG_FRAMES: usize = 512;

/// A frame as JSON, made once for all of its listeners.
pub struct Wire {
    pub json: String,
    /// The last entry that a listener has once it has this frame.
    pub seq: Option<u32>,
}

impl Wire {
    pub fn new(frame: &Frame) -> Arc<Self> {
        Self::at(frame, if let Frame::Entry { entry, .. } = frame { Some(entry.seq) } else { None })
    }

    pub(super) fn at(frame: &Frame, seq: Option<u32>) -> Arc<Self> {
        Arc::new(Self { json: serde_json::to_string(frame).expect("a frame has only string keys"), seq })
    }
}

/// The frames that every tab gets, whichever session it watches.
#[derive(Clone)]
pub struct Feed(broadcast::Sender<Arc<Wire>>);

impl Default for Feed {
    fn default() -> Self {
        Self(broadcast::Sender::new(BACKLOG_FRAMES))
    }
}

impl Feed {
    pub fn send(&self, frame: &Frame) {
        if self.0.receiver_count() > 0 {
            let _ = self.0.send(Wire::new(frame));
        }
    }

    pub fn subscribe(&self) -> impl Stream<Item = Arc<Wire>> + use<> {
        stream::unfold(self.0.subscribe(), async |mut frames| match frames.recv().await {
            Ok(wire) => Some((wire, frames)),
            Err(RecvError::Lagged(_)) => Some((Wire::new(&Frame::Refresh), frames.resubscribe())),
            Err(RecvError::Closed) => None,
        })
    }
}
