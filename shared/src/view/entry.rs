//! One entry of a session's log.

use leptos::prelude::*;

use super::changes::changes;
use super::controls::action_button;
use super::preset::tool_set;
use super::reply::reply;
use super::tool_call::tool_result;
use super::{Action, CopyButton, Hooks, Icon, Markdown, PresetBadge, Tone, callout, fold, tools_in_brief};
use crate::event::{Decided, Decision, Entry, Event, Granted, ImageRef, Undone, UserMessage};
use crate::preset::ToolPreset;

#[component]
pub fn EntryView(entry: Entry) -> impl IntoView {
    let body = match entry.event {
        Event::Granted(granted) => grant(&granted),
        Event::User(message) => user_message(entry.seq, message),
        Event::Assistant(message) => reply(entry.seq, &message),
        Event::Tool(result) => tool_result(result),
        Event::Switched { tools } => {
            note(Icon::Sliders, view! { "Tools switched to "{tool_set(&tools, tools_in_brief)} }.into_any())
        }
        Event::Decided(decided) => decision(decided),
        Event::Withdrawn { scope } => {
            note(Icon::Lock, format!("You withdrew the approval for {}.", scope.describe()).into_any())
        }
        Event::Changes { turn, files } => changes(turn, files),
        Event::Undone(undone) => undo(&undone),
        Event::Compacted { summary, .. } => compaction(summary),
        Event::Notice { text } => note(Icon::Info, text.into_any()),
    };
    view! { <div class="entry">{body}</div> }
}

/// A quiet line about the session.
fn note(icon: Icon, words: AnyView) -> AnyView {
    view! { <div class="note">{icon.view()}<div>{words}</div></div> }.into_any()
}

pub(super) fn images(images: &[ImageRef]) -> AnyView {
    let Some(url_of) = Hooks::current().image.filter(|_| !images.is_empty()) else { return ().into_any() };
    let images = images.iter().map(|image| {
        let url = url_of(image);
        view! { <img alt="Attached image" src=move || url.get() /> }
    });
    view! { <div class="images">{images.collect_view()}</div> }.into_any()
}

fn user_message(seq: u32, message: UserMessage) -> AnyView {
    let text = message.text.clone();
    view! {
        <div class="prompt">
            <div class="prompt-text"><span class="sr-only">"You: "</span>{text.clone()}{images(&message.images)}</div>
            <div class="entry-actions">
                <CopyButton label="Copy prompt" text=Callback::new(move |_| text.clone()) />
                {action_button("icon", Icon::Pencil, "Edit prompt", Action::Edit { seq, message })}
            </div>
        </div>
    }
    .into_any()
}

fn grant(granted: &Granted) -> AnyView {
    let opening = if granted.parent.is_some() { "Continued in a new session with " } else { "Started with " };
    let missing = (!granted.missing_plugins.is_empty()).then(|| {
        let names = granted.missing_plugins.join(", ");
        let words = format!(
            "This session lacks the plugins that were not ready: {names}. A new one will have them once they are."
        );
        callout(Tone::Warning, Icon::Plug, words.into_any(), None)
    });
    let full = granted.full.then(|| view! { <PresetBadge preset=Some(ToolPreset::Full) /> });
    let words = view! { {opening}{full}{tool_set(&granted.active, tools_in_brief)} };
    view! { {note(Icon::Shield, words.into_any())}{missing} }.into_any()
}

fn decision(Decided { approval, decision, reason }: Decided) -> AnyView {
    let (icon, words) = match decision {
        Decision::Once => (Icon::Check, "You allowed once: ".to_owned()),
        Decision::Session => (Icon::Check, format!("You allowed {} for this session: ", approval.scope.describe())),
        Decision::Deny => (Icon::Ban, "You denied: ".to_owned()),
    };
    let reason = (!reason.is_empty()).then(|| format!(" (“{reason}”)"));
    note(icon, view! { {words}<code>{approval.subject}</code>{reason} }.into_any())
}

fn undo(Undone { restored, conflicts, .. }: &Undone) -> AnyView {
    let restored =
        (!restored.is_empty()).then(|| note(Icon::Undo, format!("Restored {}.", restored.join(", ")).into_any()));
    let conflicts = (!conflicts.is_empty()).then(|| {
        let words = format!("Not undone, because of a later edit: {}.", conflicts.join(", "));
        callout(Tone::Warning, Icon::Alert, words.into_any(), None)
    });
    view! { {restored}{conflicts} }.into_any()
}

fn compaction(summary: String) -> AnyView {
    let line =
        view! { {Icon::Compact.view()}<span>"Compacted: the model now gets a summary of the earlier messages"</span> };
    let body = move || view! { <Markdown text=&summary /> }.into_any();
    view! { <div class="aside">{fold(false, line.into_any(), body)}</div> }.into_any()
}
