//! The line under the composer: the label in words, the model, and what the session has used.

use ambit_shared::api::{HostAccess, Reasoning, Sandbox, SessionState, TESTER_MODEL};
use ambit_shared::event::Scope;
use ambit_shared::preset::ToolPreset;
use ambit_shared::tool::{self, BASH};
use ambit_shared::view::Icon;
use leptos::prelude::*;
use web_sys::HtmlSelectElement;

use super::picker::summary;
use crate::components::{button, each, when};
use crate::state::App;

const LEVELS: [(Reasoning, &str); 5] = [
    (Reasoning::Auto, "Auto reasoning"),
    (Reasoning::Off, "No reasoning"),
    (Reasoning::Low, "Low reasoning"),
    (Reasoning::Medium, "Medium reasoning"),
    (Reasoning::High, "High reasoning"),
];

pub fn view(app: &'static App) -> AnyView {
    let has_model = || !matches!(app.model().as_str(), "" | TESTER_MODEL);
    let is_plain = || app.chat.with(|state| state.preset.is_some_and(|preset| preset != ToolPreset::Full));
    let has_choice = || !app.model().is_empty() && models(app) != [TESTER_MODEL];
    view! {
        <div class="composer-foot">
            <p class:plain=is_plain>{move || label_in_words(app)}</p>
            <div>
                {when(has_choice, move || select(app, "Model", models, App::model, App::choose_model))}
                {when(has_model, move || select(app, "Reasoning", levels, level, choose_level))}
                {when(|| app.chat.with(|state| state.usage.tokens() > 0), move || meter(app))}
            </div>
        </div>
    }
    .into_any()
}

fn label_in_words(app: &App) -> String {
    let Some(label) = app.label() else { return String::new() };
    let mut words = summary(label.preset(), &label.tools);
    if label.preset().is_none() {
        words = format!("Tools: {words}.");
    }
    if let Some(list) = app.catalog.tools.read().as_ref().filter(|_| tool::covers(&label.tools, BASH)) {
        let approved = app.chat.with(|state| state.standing.contains(&Scope::ShellHost));
        words += sandbox_in_words(&list.sandbox, approved);
    }
    if !app.in_session() {
        let (book, folder) = (app.presets.book.read(), app.catalog.folder());
        if book.folder_default(&folder).is_some() {
            words += " This folder's default: a pick changes it for this folder alone.";
        }
        if !book.chosen(&folder).fits(app.catalog.ceiling()) {
            words += &format!(" This server allows {} at most.", app.catalog.ceiling().label());
        }
    }
    words
}

/// With `approved`, the user has allowed host access for the session.
fn sandbox_in_words(sandbox: &Sandbox, approved: bool) -> &'static str {
    match (sandbox.available, sandbox.host_access) {
        (true, HostAccess::Deny) => " Commands are always sandboxed.",
        (false, HostAccess::Deny) => " There is no sandbox, so commands are refused.",
        (true, HostAccess::Ask) if !approved => " Commands are sandboxed.",
        (false, HostAccess::Ask) if !approved => " There is no sandbox, so each command asks.",
        _ => " Commands may run outside the sandbox without asking.",
    }
}

fn models(app: &App) -> Vec<String> {
    let (mut models, current) =
        (app.catalog.models.read().as_ref().map_or_default(|list| list.models.clone()), app.model());
    if !models.contains(&current) {
        models.insert(0, current);
    }
    models
}

fn levels(_: &App) -> Vec<String> {
    LEVELS.iter().map(|(_, name)| (*name).to_owned()).collect()
}

fn level(app: &App) -> String {
    let current =
        if app.in_session() { app.chat.with(|state| state.reasoning) } else { app.catalog.chosen_reasoning.get() };
    LEVELS.iter().find(|(level, _)| *level == current).map_or_default(|(_, name)| (*name).to_owned())
}

fn choose_level(app: &'static App, name: String) {
    LEVELS.iter().filter(|(_, other)| *other == name).for_each(|(level, _)| app.choose_reasoning(*level));
}

/// It shows `current`, so a choice that the server does not take moves back.
fn select(
    app: &'static App,
    label: &'static str,
    options: fn(&App) -> Vec<String>,
    current: fn(&App) -> String,
    choose: fn(&'static App, String),
) -> AnyView {
    let current = Memo::new(move |_| current(app));
    let on_change = move |event| {
        let select: HtmlSelectElement = event_target(&event);
        choose(app, select.value());
        select.set_value(&current.get_untracked());
    };
    let option = move |name: String| {
        let (value, text) = (name.clone(), name.clone());
        view! { <option value=value prop:selected=move || current.get() == name>{text}</option> }.into_any()
    };
    view! { <select aria-label=label on:change=on_change>{each(move || options(app), String::clone, option)}</select> }
        .into_any()
}

fn meter(app: &'static App) -> AnyView {
    let percent =
        || app.chat.with(|state| Some((state.context_tokens * 100).checked_div(state.context_window?)?.min(100)));
    let context = move || match percent() {
        Some(percent) => format!("{percent}% of context"),
        None => format!("{} in context", count(app.chat.with(|state| state.context_tokens))),
    };
    view! {
        <span class="usage" title=move || app.chat.with(breakdown)>
            <meter max="100" low="70" high="90" optimum="0" aria-label="Context used" hidden=move || percent().is_none() value=move || percent().unwrap_or(0).to_string()></meter>
            {move || [context(), app.chat.with(spent)].join(" · ")}
            {button("icon", Icon::Compact, "Compact the conversation", || app.compact())}
        </span>
    }
    .into_any()
}

fn spent(SessionState { usage, .. }: &SessionState) -> String {
    let cost = match usage.cost_micros {
        None => "cost unknown".to_owned(),
        Some(1..5000) => "under $0.01".to_owned(),
        Some(micros) => format!("${}.{:02}", (micros + 5000) / 1_000_000, (micros + 5000) / 10_000 % 100),
    };
    format!("{} tokens · {cost}", count(usage.tokens()))
}

fn breakdown(SessionState { usage, .. }: &SessionState) -> String {
    format!(
        "{} in, {} out, {} read from cache, {} written to cache",
        usage.input, usage.output, usage.cache_read, usage.cache_write
    )
}

fn count(tokens: u64) -> String {
    match tokens {
        ..1000 => tokens.to_string(),
        1000..1_000_000 => format!("{}.{}k", tokens / 1000, tokens / 100 % 10),
        _ => format!("{}.{}M", tokens / 1_000_000, tokens / 100_000 % 10),
    }
}
