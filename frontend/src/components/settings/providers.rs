//! Setting up a provider: choose one, give a key, test, and pick a model that it lists.

use ambit_shared::api::ProviderApi::{self, AnthropicMessages, GoogleGenerativeAi, OpenaiCompletions, OpenaiResponses};
use ambit_shared::api::{ModelList, ProviderInfo, ProviderModels, ProviderSetup, ProviderTest};
use ambit_shared::view::{Icon, Tone, callout, tag};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::{card, controls, unless_locked};
use crate::browser::location;
use crate::client::Failure;
use crate::components::panel::{field, hint, problem_in, text_field};
use crate::components::when;
use crate::state::App;

/// Each with its label, its name in the config, its format and its usual address.
const KNOWN: [(&str, &str, ProviderApi, &str); 10] = [
    ("Anthropic", "anthropic", AnthropicMessages, "https://api.anthropic.com"),
    ("OpenAI", "openai", OpenaiResponses, "https://api.openai.com/v1"),
    ("Google Gemini", "gemini", GoogleGenerativeAi, "https://generativelanguage.googleapis.com"),
    ("OpenRouter", "openrouter", OpenaiCompletions, "https://openrouter.ai/api/v1"),
    ("DeepSeek", "deepseek", OpenaiCompletions, "https://api.deepseek.com/v1"),
    ("Ollama (local)", "ollama", OpenaiCompletions, "http://127.0.0.1:11434/v1"),
    ("llama.cpp (local)", "llama-cpp", OpenaiCompletions, "http://127.0.0.1:8080/v1"),
    ("LM Studio (local)", "lm-studio", OpenaiCompletions, "http://127.0.0.1:1234/v1"),
    ("vLLM (local)", "vllm", OpenaiCompletions, "http://127.0.0.1:8000/v1"),
    ("Another endpoint", "custom", OpenaiCompletions, ""),
];

const FORMATS: [(&str, ProviderApi); 4] = [
    ("OpenAI Chat Completions", OpenaiCompletions),
    ("OpenAI Responses", OpenaiResponses),
    ("Anthropic Messages", AnthropicMessages),
    ("Gemini", GoogleGenerativeAi),
];

pub(super) fn providers() -> AnyView {
    let app = App::get();
    let cards = move || app.catalog.models.get().map(|list| list.providers.into_iter().map(provider).collect_view());
    view! { {unless_locked("providers", form)}{cards} }.into_any()
}

fn route(name: &str) -> String {
    ["providers/", &location::encode(name)].concat()
}

fn provider(info: ProviderInfo) -> AnyView {
    let key = tag(Tone::Plain, if info.has_key { "key set" } else { "no key" });
    let error = info.error.map(|error| callout(Tone::Warning, Icon::Alert, error.into_any(), None));
    let controls = controls(route(&info.name), false);
    card(info.name, vec![key, controls], info.base_url, error.into_iter().collect())
}

#[derive(Clone, Copy, Default)]
struct Form {
    known: RwSignal<String>,
    format: RwSignal<String>,
    name: RwSignal<String>,
    address: RwSignal<String>,
    key: RwSignal<String>,
    model: RwSignal<String>,
    /// The test that passed, and the models that it found.
    passed: RwSignal<Option<(ProviderTest, Vec<String>)>>,
    error: RwSignal<Option<String>>,
    busy: RwSignal<bool>,
}

impl Form {
    fn choose(self, label: &str) {
        let Some(&(_, name, api, address)) = KNOWN.iter().find(|known| known.0 == label) else { return };
        self.format.set(FORMATS.iter().find(|format| format.1 == api).map_or("", |format| format.0).to_owned());
        self.name.set(name.to_owned());
        self.address.set(address.to_owned());
        // One provider's key must not be sent to another.
        self.key.set(String::new());
        self.error.set(None);
    }

    fn endpoint(self) -> ProviderTest {
        let format = self.format.get();
        ProviderTest {
            api: FORMATS.iter().find(|known| known.0 == format).map_or(OpenaiCompletions, |known| known.1),
            base_url: self.address.read().trim().to_owned(),
            api_key: Some(self.key.read().trim().to_owned()).filter(|key| !key.is_empty()),
        }
    }

    /// `None` until the fields, as they are now, have passed a test.
    fn models(self) -> Option<Vec<String>> {
        self.passed.get().filter(|(tested, _)| *tested == self.endpoint()).map(|(_, models)| models)
    }

    fn submit(self, app: &'static App) {
        if self.busy.get_untracked() {
            return;
        }
        self.busy.set(true);
        self.error.set(None);
        let (endpoint, tested, name, model) =
            untrack(|| (self.endpoint(), self.models().is_some(), self.name.get(), self.model.get()));
        app.attempt(async move {
            let outcome = if tested {
                save(app, endpoint, name.trim(), model.trim()).await
            } else {
                self.test(app, endpoint).await
            };
            // The dialog may have closed by now.
            self.error.try_set(outcome.err().map(|failure| failure.message));
            self.busy.try_set(false);
            Ok(())
        });
    }

    async fn test(self, app: &App, endpoint: ProviderTest) -> Result<(), Failure> {
        let ProviderModels { models } = app.client.send("POST", "provider-test", &endpoint).await?;
        self.model.try_set(models.first().cloned().unwrap_or_default());
        self.passed.try_set(Some((endpoint, models)));
        Ok(())
    }
}

async fn save(app: &'static App, endpoint: ProviderTest, name: &str, model: &str) -> Result<(), Failure> {
    let ProviderTest { api, base_url, api_key } = endpoint;
    let setup = ProviderSetup { api, base_url, api_key, model: model.to_owned() };
    let list: ModelList = app.client.send("PUT", &route(name), &setup).await?;
    let chosen = list.default_model.clone();
    app.catalog.models.set(Some(list));
    app.close_overlay();
    app.tell(&format!("Saved. You are now using {chosen}."));
    app.choose_model(chosen);
    Ok(())
}

fn form() -> AnyView {
    let (app, form) = (App::get(), Form::default());
    form.known.set(KNOWN[0].0.to_owned());
    Effect::new(move || form.choose(&form.known.get()));
    let other = move || {
        let formats = FORMATS.map(|format| format.0.to_owned()).to_vec();
        view! { <div class="panel-pair">{text_field("Name", "text", form.name)}{select("Format", formats, form.format)}</div> }.into_any()
    };
    let model = move || {
        form.models().map(|models| {
            let (words, control) = match models.is_empty() {
                true => {
                    ("It answers, but lists no models. Type the name of one.", text_field("Model", "text", form.model))
                }
                false => ("It works. Pick the model that new chats start with.", select("Model", models, form.model)),
            };
            view! { <div role="status">{callout(Tone::Success, Icon::Check, words.into_any(), None)}</div>{control} }
        })
    };
    let step = move || match (form.busy.get(), form.models().is_some()) {
        (true, false) => "Testing…",
        (true, true) => "Saving…",
        (false, false) => "Test",
        (false, true) => "Save",
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        form.submit(app);
    };
    view! {
        <form class="panel-form" novalidate on:submit=submit>
            <div class="panel-pair">
                {select("Provider", KNOWN.map(|known| known.0.to_owned()).to_vec(), form.known)}
                {text_field("Address", "url", form.address)}
            </div>
            {when(move || *form.known.read() == KNOWN[KNOWN.len() - 1].0, other)}
            {text_field("API key", "password", form.key)}
            {hint("The key stays on Ambit’s server. A local model usually needs none.")}
            {problem_in(form.error)}
            {model}
            <div class="panel-buttons"><button class="primary">{step}</button></div>
        </form>
    }
    .into_any()
}

fn select(label: &'static str, options: Vec<String>, value: RwSignal<String>) -> AnyView {
    let option = |option: String| {
        let own = option.clone();
        view! { <option value=option.clone() prop:selected=move || *value.read() == own>{option.clone()}</option> }
    };
    let options = options.into_iter().map(option).collect_view();
    field(
        label,
        view! { <select on:change=move |event| value.set(event_target_value(&event))>{options}</select> }.into_any(),
    )
}
