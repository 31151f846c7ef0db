//! What the settings and project panels are made of.

use ambit_shared::view::{Icon, Tone, callout};
use leptos::prelude::*;
use serde::de::DeserializeOwned;

use crate::client::{Failure, parse};
use crate::state::App;

type Draw = Box<dyn Fn(&str) -> Result<AnyView, Failure> + Send>;

/// Draws the answer to a GET, or why there is none. It asks again when a signal that `path` reads changes, and
/// redraws only if the answer differs.
pub fn fetched<T: DeserializeOwned>(
    path: impl Fn() -> String + 'static,
    draw: impl Fn(T) -> AnyView + Send + 'static,
) -> AnyView {
    erased_fetched(Box::new(path), Box::new(move |text| parse(text).map(&draw)))
}

fn erased_fetched(path: Box<dyn Fn() -> String>, draw: Draw) -> AnyView {
    let app = App::get();
    let answer = ArcRwSignal::new(None);
    let (shown, latest) = (answer.clone(), ArcStoredValue::new(0_u32));
    Effect::new(move || {
        let (path, answer, latest) = (path(), answer.clone(), latest.clone());
        let turn = latest.get_value() + 1;
        latest.set_value(turn);
        app.attempt(async move {
            let fresh = Some(app.client.text("GET", &path, None).await);
            if latest.get_value() == turn && *answer.read_untracked() != fresh {
                answer.set(fresh);
            }
            Ok(())
        });
    });
    (move || match shown.get() {
        None => view! { <p class="panel-hint" role="status"><span class="spinner"></span>" Loading…"</p> }.into_any(),
        Some(text) => text.and_then(|text| untrack(|| draw(&text))).unwrap_or_else(|failure| problem(failure.message)),
    })
    .into_any()
}

pub fn problem(message: String) -> AnyView {
    view! { <div role="alert">{callout(Tone::Danger, Icon::Alert, message.into_any(), None)}</div> }.into_any()
}

/// Shows what `error` holds, if anything.
pub fn problem_in(error: RwSignal<Option<String>>) -> AnyView {
    (move || error.get().map(problem)).into_any()
}

pub fn hint(words: impl Into<String>) -> AnyView {
    view! { <p class="panel-hint">{words.into()}</p> }.into_any()
}

pub fn field(label: &'static str, control: AnyView) -> AnyView {
    view! { <label class="panel-field"><span>{label}</span>{control}</label> }.into_any()
}

/// A field for text that is not prose, such as an address or a key.
pub fn text_field(label: &'static str, kind: &'static str, value: RwSignal<String>) -> AnyView {
    let input = view! {
        <input
            type=kind
            autocomplete="off"
            autocapitalize="off"
            spellcheck="false"
            prop:value=move || value.get()
            on:input=move |event| value.set(event_target_value(&event))
        />
    };
    field(label, input.into_any())
}

/// A row of buttons, of which the one at `chosen` is pressed.
pub fn tabs(labels: &[&'static str], chosen: RwSignal<usize>) -> AnyView {
    let tab = |(index, &label): (usize, &&'static str)| {
        let pressed = move || if chosen.get() == index { "true" } else { "false" };
        view! {
            <button type="button" aria-pressed=pressed autofocus=chosen.get_untracked() == index on:click=move |_| chosen.set(index)>
                {label}
            </button>
        }
    };
    view! { <div class="panel-tabs">{labels.iter().enumerate().map(tab).collect_view()}</div> }.into_any()
}
