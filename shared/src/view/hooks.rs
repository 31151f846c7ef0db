//! What the views ask of whoever shows them.

use std::sync::Arc;

use leptos::html::Pre;
use leptos::prelude::*;

use crate::api::Highlight;
use crate::event::{ImageRef, UserMessage};

/// Something that the reader asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Copy(String),
    /// Start a session with the entries before this one.
    Fork {
        before: u32,
    },
    /// Fork before the message at `seq`, and put it in the composer.
    Edit {
        seq: u32,
        message: UserMessage,
    },
    /// Restore one file of a turn, or all of them.
    Undo {
        turn: u32,
        path: Option<String>,
    },
    /// Continue under a grant that has this tool.
    MoreTools {
        tool: String,
    },
    /// Switch on a tool that the grant has.
    SwitchOn {
        tool: String,
    },
    /// Take up the run that halted at entry `seq`.
    Retry {
        seq: u32,
    },
}

/// As in [`crate::api::Highlighted`].
pub type Runs = Vec<[u32; 2]>;

type Hook<F> = Option<Arc<F>>;

/// An optional context. Whatever is absent is left out of the views, so the export has no dead button.
#[derive(Clone, Default)]
#[expect(clippy::type_complexity, reason = "a hook reads best with its signature in place")]
pub struct Hooks {
    pub act: Hook<dyn Fn(Action) + Send + Sync>,
    /// Whether an action can be taken now. It may read signals. Absent, all can.
    pub offers: Hook<dyn Fn(&Action) -> bool + Send + Sync>,
    /// Colours finished code, at once or when the element comes into view.
    pub highlight: Hook<dyn Fn(Highlight, NodeRef<Pre>) -> ArcRwSignal<Runs> + Send + Sync>,
    /// An image's URL, once there is one.
    pub image: Hook<dyn Fn(&ImageRef) -> ArcRwSignal<Option<String>> + Send + Sync>,
    /// Puts a Unix time in milliseconds into words.
    pub time: Option<fn(u64) -> String>,
}

impl Hooks {
    pub(super) fn current() -> Self {
        use_context().unwrap_or_default()
    }
}
