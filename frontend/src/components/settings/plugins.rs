//! The plugins with their state, and adding one: paste, see the exact command, confirm.

use ambit_shared::api::{PluginInfo, PluginState, ToolInfo, ToolList};
use ambit_shared::view::{Icon, Tone, callout, counted, fold, tag};
use leptos::prelude::*;

use super::pasted::{self, Pasted};
use super::{card, change, controls, unless_locked};
use crate::browser::{dom, location};
use crate::client::json;
use crate::components::button;
use crate::components::panel::{field, hint, problem_in};
use crate::components::{each, when};
use crate::state::App;

const EXAMPLE: &str = r#"{
  "mcpServers": {
    "notes": { "command": "notes-mcp" }
  }
}"#;

pub(super) fn plugins() -> AnyView {
    let app = App::get();
    let listed = move || app.catalog.tools.read().as_ref().map_or_default(with_their_tools);
    let key = |(info, tools): &(PluginInfo, Vec<ToolInfo>)| {
        format!("{} {} {} {} {}", info.name, info.target, info.state as u8, info.notices.concat(), tools.len())
    };
    view! {
        {hint("Plugins are MCP servers. A new session gets their tools under Full, or under a custom preset that names them.")}
        {each(listed, key, plugin)}
        {unless_locked("plugins", adder)}
    }
    .into_any()
}

fn with_their_tools(list: &ToolList) -> Vec<(PluginInfo, Vec<ToolInfo>)> {
    let tools = |name| list.tools.iter().filter(|tool| tool.plugin.as_ref() == Some(name)).cloned().collect();
    list.plugins.iter().map(|info| (info.clone(), tools(&info.name))).collect()
}

fn route(name: &str) -> String {
    ["plugins/", &location::encode(name)].concat()
}

fn plugin((info, tools): (PluginInfo, Vec<ToolInfo>)) -> AnyView {
    let (tone, state) = match info.state {
        PluginState::Starting => (Tone::Plain, "Starting…"),
        PluginState::Ready => (Tone::Success, "Ready"),
        PluginState::Failed => (Tone::Danger, "Failed"),
    };
    let controls = controls(route(&info.name), true);
    let tone_of_notices = if info.state == PluginState::Failed { Tone::Danger } else { Tone::Warning };
    let notices = info.notices.into_iter().map(|notice| callout(tone_of_notices, Icon::Alert, notice.into_any(), None));
    let tools = (!tools.is_empty()).then(|| {
        let summary = counted(tools.len(), "tool").into_any();
        fold(false, summary, move || {
            view! { <ul class="panel-tools">{tools.iter().map(tool).collect_view()}</ul> }.into_any()
        })
    });
    card(info.name, vec![tag(tone, state), controls], info.target, notices.chain(tools).collect())
}

fn tool(tool: &ToolInfo) -> AnyView {
    view! {
        <li>
            <span class="subject">{tool.name.clone()}</span>
            " "
            {tool.read_only_hint.then(|| tag(Tone::Plain, "claims to be read-only"))}
            <p class="muted">{tool.description.clone()}</p>
        </li>
    }
    .into_any()
}

#[derive(Clone, Copy, Default)]
struct Adder {
    text: RwSignal<String>,
    /// What the user is being asked to confirm.
    pending: RwSignal<Vec<Pasted>>,
    error: RwSignal<Option<String>>,
}

impl Adder {
    fn review(self) {
        let read = pasted::read(&self.text.read_untracked());
        self.error.set(read.as_ref().err().cloned());
        self.pending.set(read.unwrap_or_default());
        dom::focus("plugin-review");
    }

    /// After a failure the pasted text stays, so that it can be mended.
    fn confirm(self, app: &'static App) {
        let pending = std::mem::take(&mut *self.pending.write());
        dom::focus("plugin-text");
        app.attempt(async move {
            for Pasted { name, definition, .. } in pending {
                if let Err(failure) = change(app, "PUT", &route(&name), json(&definition)).await {
                    self.error.try_set(Some(format!("“{name}” was not added: {}", failure.message)));
                    return Ok(());
                }
            }
            self.text.try_set(String::new());
            Ok(())
        });
    }
}

fn adder() -> AnyView {
    let (app, adder) = (App::get(), Adder::default());
    let paste = move || {
        let area = view! {
            <textarea
                id="plugin-text"
                rows="6"
                spellcheck="false"
                autocapitalize="off"
                placeholder=EXAMPLE
                prop:value=move || adder.text.get()
                on:input=move |event| adder.text.set(event_target_value(&event))
            />
        };
        view! {
            {field("Add plugins: paste their mcpServers block", area.into_any())}
            {problem_in(adder.error)}
            <div class="panel-buttons">{button("primary", None, "Review", move || adder.review())}</div>
        }
        .into_any()
    };
    let review = move || {
        let warning = "A plugin runs with all your rights, outside the sandbox. Add only those that you trust.";
        let back = move || {
            adder.pending.set(Vec::new());
            dom::focus("plugin-text");
        };
        view! {
            <div id="plugin-review" class="panel-form" tabindex="-1">
                {adder.pending.get().into_iter().map(|pasted| proposal(app, pasted)).collect_view()}
                {callout(Tone::Warning, Icon::Alert, warning.into_any(), None)}
            </div>
            <div class="panel-buttons">
                {button("", None, "Back", back)}
                {button("primary", None, "Add and start", move || adder.confirm(app))}
            </div>
        }
        .into_any()
    };
    let is_pasting = move || adder.pending.read().is_empty();
    view! { <div class="panel-form">{when(is_pasting, paste)}{when(move || !is_pasting(), review)}</div> }.into_any()
}

fn proposal(app: &App, pasted: Pasted) -> AnyView {
    let verb =
        if pasted.definition.command.is_some() { " will run this command" } else { " will connect to this address" };
    let replaces =
        app.catalog.tools.read().iter().flat_map(|list| &list.plugins).any(|known| known.name == pasted.name);
    view! {
        <p><strong>{pasted.name.clone()}</strong>{verb}{replaces.then_some(", in place of the plugin of that name")}":"</p>
        <pre class="output" tabindex="0">{pasted.exactly()}</pre>
        {(!pasted.ignored.is_empty()).then(|| hint(format!("Ambit ignores these settings: {}.", pasted.ignored.join(", "))))}
    }
    .into_any()
}
