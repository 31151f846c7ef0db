//! What stands between the transcript and the composer: all that waits, and all that needs an answer.

mod approval;

use ambit_shared::api::{Queued, Retry, Status, TESTER_MODEL};
use ambit_shared::choice::Choice;
use ambit_shared::view::{Icon, Tone, callout};
use leptos::prelude::*;

use super::{button, each, swap, when};
use crate::browser::time;
use crate::state::{App, Direction, Overlay};

pub const APPROVALS_ID: &str = "approvals";

#[component]
pub fn Dock() -> impl IntoView {
    let app = App::get();
    let chat = &app.chat;
    let fault = |fault: String| callout(Tone::Danger, Icon::Alert, fault.into_any(), None);
    let unsaved = || {
        callout(
            Tone::Warning,
            Icon::Alert,
            "This browser’s storage is blocked or full, so your choice will not be kept.".into_any(),
            None,
        )
    };
    let unfinished = || {
        callout(
            Tone::Plain,
            Icon::Stop,
            "The last run ended early.".into_any(),
            Some(button("small", Icon::Retry, "Continue", || app.resume())),
        )
    };
    view! {
        <p class="activity" class:sr-only=move || !is_working(app) role="status">{move || activity(app)}</p>
        <div class="dock">
            {swap(|| chat.with(|state| state.fault.clone()), String::clone, fault)}
            {swap(|| chat.with(|state| state.retry.clone()), |retry| retry.at.to_string(), countdown)}
            <div id=APPROVALS_ID tabindex="-1">
                {each(|| chat.with(|state| state.approvals.clone()), |approval| approval.id.clone(), approval::card)}
            </div>
            {each(|| chat.with(|state| state.queue.clone()), |queued| queued.id.clone(), move |queued| waiting(app, queued))}
            {when(|| is_unfinished(app), unfinished)}
            <div class="offer" aria-live="polite">
                {swap(|| chat.offer.get(), Choice::stored, move |choice| offer(app, choice))}
                {when(|| app.presets.unsaved.get(), unsaved)}
            </div>
            {when(|| app.model() == TESTER_MODEL, move || tester(app))}
        </div>
    }
}

fn is_working(app: &App) -> bool {
    app.chat.with(|state| state.status == Status::Running && state.retry.is_none())
}

/// A screen reader speaks each change of this, and not the streaming text.
fn activity(app: &App) -> &'static str {
    app.chat.with(|state| match state.status {
        _ if state.compacting => "Compacting…",
        Status::Running => "Working…",
        Status::Waiting => "A tool call needs your approval.",
        Status::Idle => "Ready.",
    })
}

/// A halt in the transcript has its own button.
fn is_unfinished(app: &App) -> bool {
    app.chat.with(|state| state.status == Status::Idle && (state.halted || !state.queue.is_empty()))
        && app.transcript.final_halt().is_none()
        && !app.transcript.has_more(Direction::Newer)
}

fn countdown(Retry { at, attempt, cause }: Retry) -> AnyView {
    let seconds = RwSignal::new(0);
    leptos::task::spawn_local(async move {
        while seconds.try_set(at.saturating_sub(time::now()).div_ceil(1000)).is_none() {
            time::sleep(250).await;
        }
    });
    let words = move || format!("{cause} Trying again in {} s (attempt {attempt}).", seconds.get());
    callout(Tone::Warning, Icon::Retry, words.into_any(), None)
}

fn waiting(app: &'static App, Queued { id, text, steer, .. }: Queued) -> AnyView {
    view! {
        <div class="queued">
            <span class="tag">{if steer { "Steering" } else { "Queued" }}</span>
            <span class="clip">{text}</span>
            {button("quiet small", Icon::Undo, "Take back", move || app.take_back(&id))}
        </div>
    }
    .into_any()
}

fn offer(app: &'static App, choice: Choice) -> AnyView {
    let words = format!("{} is beyond this session’s grant. A new one can take over its history.", choice.label());
    let label = ["Continue with ", choice.label()].concat();
    let actions = vec![
        button("primary small", Icon::Branch, &label, move || app.continue_with(choice.tool_names())),
        button("icon", Icon::Close, "Keep these tools", || app.chat.offer.set(None)),
    ];
    callout(Tone::Plain, Icon::Shield, words.into_any(), Some(actions.into_any()))
}

fn tester(app: &'static App) -> AnyView {
    let words = "The preset tester answers here. It is not a language model: it turns “list”, “read X”, “search X”, \
        “write X: text”, “fetch URL” and “run CMD” into real tool calls.";
    callout(
        Tone::Plain,
        Icon::Info,
        words.into_any(),
        Some(button("small", Icon::Spark, "Set up a model", || app.show(Overlay::Providers))),
    )
}
