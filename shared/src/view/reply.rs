//! The assistant's message, whole or as it streams.

use leptos::prelude::*;

use super::controls::action_button;
use super::{Action, CopyButton, Icon, Markdown, MarkdownStream, Tone, callout, fold};
use crate::event::{AssistantMessage, Entry, Event, Halt, HaltCause};

pub(super) fn reply(seq: u32, message: &AssistantMessage) -> AnyView {
    let thoughts = message.reasoning.clone();
    let thoughts = (!thoughts.is_empty()).then(|| reasoning(move || view! { <Markdown text=&thoughts /> }.into_any()));
    let text = (!message.text.is_empty()).then(|| view! { <Markdown text=&message.text /> });
    view! { <div class="reply">{thoughts}{text}{ending(seq, message)}</div> }.into_any()
}

/// A reply that is still arriving. Once it has settled, its view is the same as its entry's, so the page can
/// keep the nodes.
#[derive(Clone, Default)]
pub struct LiveReply {
    pub text: MarkdownStream,
    pub reasoning: MarkdownStream,
    settled: ArcRwSignal<Option<Entry>>,
}

impl LiveReply {
    /// Ends the streams, and fills in the text and reasoning that a streamed entry leaves out.
    pub fn settle(&self, entry: &mut Entry) {
        if let Event::Assistant(message) = &mut entry.event {
            message.text = self.text.finish();
            message.reasoning = self.reasoning.finish();
        }
        self.settled.set(Some(entry.clone()));
    }
}

#[component]
pub fn LiveReplyView(reply: LiveReply) -> impl IntoView {
    let LiveReply { text, reasoning: thoughts, settled } = reply;
    let shown = |stream: MarkdownStream, view: fn(MarkdownStream) -> AnyView| {
        let watched = stream.clone();
        let started = Memo::new(move |_| !watched.is_empty());
        move || started.get().then(|| view(stream.clone()))
    };
    let ending = move || match &*settled.read() {
        Some(Entry { seq, event: Event::Assistant(message), .. }) => Some(ending(*seq, message)),
        _ => None,
    };
    view! {
        <div class="entry">
            <div class="reply">
                {shown(thoughts, |stream| reasoning(move || stream.view()))}
                {shown(text, |stream| stream.view())}
                {ending}
            </div>
        </div>
    }
}

fn reasoning(body: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let summary = view! { {Icon::Spark.view()}<span>"Reasoning"</span> }.into_any();
    view! { <div class="aside">{fold(false, summary, body)}</div> }.into_any()
}

/// A reply that calls tools is not the end of its turn, so it has no actions.
fn ending(seq: u32, message: &AssistantMessage) -> AnyView {
    let actions = (message.calls.is_empty() && !message.text.is_empty()).then(|| {
        let text = message.text.clone();
        view! {
            <div class="entry-actions">
                <CopyButton label="Copy reply" text=Callback::new(move |_| text.clone()) />
                {action_button("icon", Icon::Branch, "Fork from here", Action::Fork { before: seq + 1 })}
                <span>{message.model.clone()}</span>
            </div>
        }
    });
    view! { {message.halt.as_ref().map(|halt| halted(seq, halt))}{actions} }.into_any()
}

fn halted(seq: u32, halt: &Halt) -> AnyView {
    let (tone, icon, label) = match halt.cause {
        HaltCause::Stopped => (Tone::Plain, Icon::Stop, "Continue"),
        HaltCause::Interrupted => (Tone::Warning, Icon::Alert, "Continue"),
        HaltCause::Failed => (Tone::Danger, Icon::Alert, "Retry"),
    };
    callout(
        tone,
        icon,
        halt.message.clone().into_any(),
        Some(action_button("small", Icon::Retry, label, Action::Retry { seq })),
    )
}
