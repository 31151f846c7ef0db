//! The small parts that the other views are made of.

use std::time::Duration;

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::{Action, Hooks, Icon, PresetBadge};
use crate::preset::ToolPreset;

/// A button that shows while its action is on offer. With the class `icon`, the label is only a tooltip.
pub(super) fn action_button(class: &'static str, icon: Icon, label: &'static str, action: Action) -> AnyView {
    let Hooks { act: Some(act), offers, .. } = Hooks::current() else { return ().into_any() };
    // A click starts a run under a wider label, so that label is on the button.
    let wider = if let Action::MoreTools { tool } = &action { Some(ToolPreset::narrowest_with(tool)) } else { None };
    let tip = match (&action, wider) {
        (_, Some(preset)) => format!("{label}: {}", preset.label()),
        (Action::Undo { path: Some(path), .. }, _) => format!("{label} {path}"),
        _ => label.to_owned(),
    };
    let asked = action.clone();
    let offered = Memo::new(move |_| offers.as_ref().is_none_or(|offers| offers(&asked)));
    let button = move || {
        let (act, action) = (act.clone(), action.clone());
        view! {
            <button type="button" class=class title=tip.clone() aria-label=tip.clone() on:click=move |_| act(action.clone())>
                {icon.view()}
                {(class != "icon").then_some(label)}
                {wider.map(|preset| view! { <PresetBadge preset=Some(preset) /> })}
            </button>
        }
    };
    (move || offered.get().then(&button)).into_any()
}

/// Copies what `text` gives at the click, and shows a tick for a moment.
#[component]
pub fn CopyButton(label: &'static str, #[prop(into)] text: Callback<MouseEvent, String>) -> impl IntoView {
    Hooks::current().act.map(|act| {
        let copied = RwSignal::new(false);
        let copy = move |click| {
            act(Action::Copy(text.run(click)));
            copied.set(true);
            set_timeout(move || _ = copied.try_set(false), Duration::from_millis(1500));
        };
        view! {
            <button type="button" class="icon" title=label aria-label=label on:click=copy>
                {move || if copied.get() { Icon::Check } else { Icon::Copy }.view()}
            </button>
        }
    })
}

/// One line that opens. On the page, the body is not built until it first does.
pub fn fold(open: bool, summary: AnyView, body: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    erased_fold(open, summary, Box::new(body))
}

/// Not generic, so that the bundle holds one copy.
fn erased_fold(open: bool, summary: AnyView, body: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
    let wanted = RwSignal::new(open || Hooks::current().act.is_none());
    let build = move |_| {
        if !wanted.get_untracked() {
            wanted.set(true);
        }
    };
    view! {
        <details class="fold" open=open on:toggle=build>
            <summary>{summary}<span class="fold-mark">{Icon::ChevronRight.view()}</span></summary>
            {move || wanted.get().then(&body)}
        </details>
    }
    .into_any()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Success,
    Warning,
    Danger,
}

impl Tone {
    fn on(self, class: &str) -> String {
        [class, ["", " success", " warning", " danger"][self as usize]].concat()
    }
}

/// Something that the reader must not miss, with what can be done about it.
pub fn callout(tone: Tone, icon: Icon, words: AnyView, action: Option<AnyView>) -> AnyView {
    view! { <div class=tone.on("callout")>{icon.view()}<div class="callout-text">{words}</div>{action}</div> }
        .into_any()
}

/// A path that loses its start, and not its name, where there is no room.
pub fn file_path(path: String) -> AnyView {
    view! { <span class="subject path"><bdi dir="ltr">{path}</bdi></span> }.into_any()
}

/// A word or two of state.
pub fn tag(tone: Tone, words: &str) -> AnyView {
    view! { <span class=tone.on("tag")>{words.to_owned()}</span> }.into_any()
}

/// A count with its noun, such as "1 file" or "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
