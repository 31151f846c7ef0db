//! One dialog for what is set up once: providers, plugins, a phone, and the sandbox in force.

mod pasted;
mod phone;
mod plugins;
mod providers;

use ambit_shared::view::{Icon, SandboxView, Tone, callout};
use leptos::prelude::*;

use super::panel::{hint, tabs};
use super::{Dialog, button, when};
use crate::client::Failure;
use crate::state::App;

#[derive(Clone, Copy)]
pub enum SettingsTab {
    Models,
    Plugins,
    Phone,
}

type Body = fn() -> AnyView;

/// In the order of [`SettingsTab`].
const TABS: [(&str, Body); 4] =
    [("Models", providers::providers), ("Plugins", plugins::plugins), ("Phone", phone::phone), ("Sandbox", sandbox)];

#[component]
pub fn SettingsDialog(tab: SettingsTab) -> impl IntoView {
    App::get().refresh_catalog();
    let chosen = RwSignal::new(tab as usize);
    let bodies = (0..TABS.len()).map(move |index| when(move || chosen.get() == index, TABS[index].1));
    view! {
        <Dialog title="Settings" class="settings">
            {tabs(&TABS.map(|(label, _)| label), chosen)}
            {bodies.collect_view()}
        </Dialog>
    }
}

fn is_locked(app: &App) -> bool {
    app.catalog.info.read().as_ref().is_some_and(|info| info.locked)
}

/// The form that changes `what`, or the reason why there is none.
fn unless_locked(what: &'static str, form: Body) -> AnyView {
    let app = App::get();
    let reason = move || {
        let words = format!(
            "This server runs under a ceiling (--max-preset or --root), so {what} cannot be changed from the page. \
             Edit its config file, then restart it."
        );
        callout(Tone::Plain, Icon::Lock, words.into_any(), None)
    };
    vec![when(move || is_locked(app), reason), when(move || !is_locked(app), form)].into_any()
}

/// A provider or plugin that is set up.
fn card(name: String, marks: Vec<AnyView>, address: String, rest: Vec<AnyView>) -> AnyView {
    view! {
        <section class="panel-card" aria-label=name.clone()>
            <div class="panel-card-head"><h3>{name.clone()}</h3>{marks}</div>
            <p class="subject muted">{address}</p>
            {rest}
        </section>
    }
    .into_any()
}

async fn change(app: &'static App, method: &str, route: &str, body: Option<String>) -> Result<(), Failure> {
    app.client.text(method, route, body).await?;
    app.refresh_catalog();
    Ok(())
}

/// A card's buttons. Removing takes two presses, since settings and keys go with it.
fn controls(route: String, can_restart: bool) -> AnyView {
    let (app, route, asking) = (App::get(), StoredValue::new(route), RwSignal::new(false));
    let send = move |method, rest| {
        let route = route.get_value() + rest;
        app.attempt(async move { change(app, method, &route, None).await });
    };
    let remove = move |_| if asking.get_untracked() { send("DELETE", "") } else { asking.set(true) };
    let buttons = move || {
        view! {
            <div class="panel-buttons">
                {can_restart.then(|| button("small quiet", Icon::Retry, "Restart", move || send("POST", "/restart")))}
                <button
                    type="button"
                    class=move || if asking.get() { "small danger" } else { "small quiet" }
                    on:click=remove
                    on:blur=move |_| _ = asking.try_set(false)
                >
                    {Icon::Trash.view()}
                    {move || if asking.get() { "Really remove" } else { "Remove" }}
                </button>
            </div>
        }
        .into_any()
    };
    when(move || !is_locked(app), buttons)
}

fn sandbox() -> AnyView {
    let app = App::get();
    let in_force = move || match app.catalog.tools.read().as_ref() {
        Some(list) => view! { <SandboxView sandbox=list.sandbox.clone() /> }.into_any(),
        None => hint("The server has not answered yet. Check that it is running."),
    };
    view! {
        {in_force}
        {hint("Plugins run outside the sandbox. To try every limit on this machine, run “ambit check” in a terminal.")}
    }
    .into_any()
}
