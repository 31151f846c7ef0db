//! The config, the environment, and setting up a provider through the API.

use std::fs;

use ambit_shared::api::{ModelList, ProviderModels, TESTER_MODEL};
use reqwest::Method;

use super::formats::{Format, KEY};
use crate::support::*;

fn page(body: Value) -> Reply {
    Reply::http(200, "application/json", body.to_string())
}

fn lists_m_and_says_done(request: &Received) -> Reply {
    if request.body.is_null() { page(json!({"data": [{"id": "m", "max_model_len": 32768}]})) } else { say("done") }
}

async fn with_config_text(text: &str) -> Ambit {
    let mut ambit = Ambit::unstarted().await;
    fs::write(ambit.config_path(), text.replace("MOCK", &ambit.model.url("/v1"))).unwrap();
    ambit.model.otherwise(lists_m_and_says_done);
    ambit.restart().await;
    ambit
}

async fn save(ambit: &Ambit, base_url: &str, key: Option<&str>) -> Answer {
    let body = json!({"api": "openai-completions", "baseUrl": base_url, "apiKey": key, "model": "m"});
    ambit.send(Method::PUT, "/api/providers/mine", body).await
}

#[test]
fn the_example_in_the_manual_is_a_valid_config() {
    let example = include_str!("../../../../docs/configuration.md").split("```").nth(1).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, example.strip_prefix("toml").unwrap()).unwrap();
    let config = ambit::config::ConfigFile::new(file.path().to_owned()).load().unwrap();
    assert_eq!(config.providers["local"].models[1].context_window, Some(131_072));
}

/// D4
#[tokio::test]
async fn a_wrong_config_stops_start_up_and_its_line_is_named() {
    let ambit = Ambit::unstarted().await;
    let provider = "[providers.p]\napi = 'openai-completions'\nbase_url = 'http://localhost'\n";
    for (text, line, named) in [
        ("# mine\n[shell\nhost_access = 'deny'", 2, "config.toml"),
        ("\n\n[shell]\nhost_acess = 'deny'", 4, "host_acess"),
        ("\u{feff}[shell]\r\nhost_access = 'never'\r\n", 2, "never"),
        ("max_preset = 'none'", 1, "max_preset"),
        ("\ndefault_model = 'qwen'", 2, "provider/model"),
        ("[providers.p]\napi = 'openai-completions'\nbase_url = 'localhost:11434'", 3, "http://"),
        ("\u{feff}\r\n[providers.'a/b']\r\napi = 'openai-completions'\r\nbase_url = 'http://localhost'", 2, "name"),
        (&format!("{provider}api_key = '{KEY}'"), 4, "api_key"),
        (&format!("{provider}api_key_env = '{KEY}'"), 4, "not the key"),
        (&format!("{provider}models = [\n'a',\n{{ id = 'b', context = 1 }},\n]"), 6, "context"),
        (&format!("{provider}models = [{{ id = 'b', price = {{ input = -1, output = 1 }} }}]"), 4, "price"),
        (&format!("[providers]\nopenai = '{KEY}'"), 2, "found a string"),
        ("\n[mcp_servers.notes]\nargs = ['x']", 2, "command"),
    ] {
        fs::write(ambit.config_path(), text).unwrap();
        let said = ambit.refusal(&["-p", "0"]);
        assert!(
            said.contains(&format!("line {line}:")) && said.contains(named) && !said.contains(KEY),
            "{text}: {said}"
        );
    }
    fs::write(ambit.config_path(), "default_model = 'anthropic/m'").unwrap();
    assert!(ambit.refusal(&["-p", "0"]).contains("ANTHROPIC_API_KEY"));
}

/// D4
#[tokio::test]
async fn a_config_with_a_bom_crlf_and_capitals_works_and_a_save_changes_only_its_own_lines() {
    let before = "\u{feff}# Café\r\ndefault_model = 'old/m' # for now\r\n\r\n[providers.old]\r\napi   = 'OpenAI-Completions'\r\nbase_url = 'MOCK'\r\n\r\n# The end\r\n";
    let ambit = with_config_text(before).await;
    assert_eq!(ambit.session(NONE).await.turn("hi").await.text, "done");

    save(&ambit, &ambit.model.url("/v1"), Some(KEY)).await.succeeds();
    let added = "\r\n[providers.mine]\r\napi = \"openai-completions\"\r\nbase_url = \"MOCK\"\r\n\r\n# The end";
    let after = before.replace("'old/m'", "\"mine/m\"").replace("\r\n# The end", added);
    assert_eq!(fs::read_to_string(ambit.config_path()).unwrap(), after.replace("MOCK", &ambit.model.url("/v1")));
}

#[tokio::test]
async fn a_provider_is_tested_saved_used_at_once_and_removed_and_its_key_stays_private() {
    let mut ambit = with_config_text("").await;
    let url = ambit.model.url("/v1");
    assert_eq!(ambit.get("/api/models").await.ok::<ModelList>().default_model, TESTER_MODEL);

    let test = json!({"api": "openai-completions", "baseUrl": url, "apiKey": format!(" {KEY}\n")});
    ambit.model.script([Reply::error(401, &format!("{KEY} is wrong"))]);
    ambit.post("/api/provider-test", test.clone()).await.fails(424, "[key] is wrong");
    assert_eq!(ambit.post("/api/provider-test", test).await.ok::<ProviderModels>().models, ["m"]);
    assert_eq!(fs::read_to_string(ambit.config_path()).unwrap(), "");

    let saved = save(&ambit, &url, Some(KEY)).await;
    assert!(!saved.text.contains(KEY));
    let list: ModelList = saved.ok();
    assert_eq!((list.default_model.as_str(), list.providers[0].has_key), ("mine/m", true));
    let session = ambit.session(NONE).await;
    assert_eq!(session.turn("hi").await.model, "mine/m");
    assert_eq!(session.state().await.context_window, Some(32_768));

    let keys = ambit.dir.join("config.keys.toml");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&keys.metadata().unwrap()) & 0o777, 0o600);
    ambit.restart().await;
    ambit.session(NONE).await.turn("hi").await;
    assert_eq!(ambit.model.last_request().headers["authorization"], format!("Bearer {KEY}"));
    assert!(!ambit.log().contains(KEY) && !fs::read_to_string(ambit.config_path()).unwrap().contains(KEY));

    let remove = || ambit.send(Method::DELETE, "/api/providers/mine", json!({}));
    assert_eq!(remove().await.ok::<ModelList>().models, [TESTER_MODEL]);
    assert!(!fs::read_to_string(keys).unwrap().contains(KEY));
    remove().await.fails(404, "no such provider");
}

#[tokio::test]
async fn a_stored_key_never_goes_to_another_base_url() {
    let (mut ambit, other) = (with_config_text("").await, Mock::start().await);
    other.otherwise(lists_m_and_says_done);
    let (url, other_url) = (ambit.model.url("/v1"), other.url("/v1"));
    save(&ambit, &url, Some(KEY)).await.succeeds();
    assert!(save(&ambit, &url, None).await.ok::<ModelList>().providers[0].has_key);

    ambit.post("/api/provider-test", json!({"api": "openai-completions", "baseUrl": other_url})).await.succeeds();
    save(&ambit, &other_url, None).await.succeeds();
    ambit.session(NONE).await.turn("moved on the page").await;

    save(&ambit, &url, Some(KEY)).await.succeeds();
    let moved = fs::read_to_string(ambit.config_path()).unwrap().replace(&url, &other_url);
    fs::write(ambit.config_path(), moved).unwrap();
    ambit.restart().await;
    ambit.session(NONE).await.turn("moved in the file").await;

    assert_eq!(other.requests().len(), 4);
    assert!(other.requests().iter().all(|request| !request.headers.contains_key("authorization")));
}

#[tokio::test]
async fn a_form_that_cannot_work_and_any_change_under_a_ceiling_are_refused() {
    let mut ambit = with_config_text("").await;
    let url = ambit.model.url("/v1");
    save(&ambit, "localhost:11434", None).await.fails(400, "http://");
    save(&ambit, "http://user:secret@localhost", None).await.fails(400, "password");
    save(&ambit, &url, Some("two words")).await.fails(400, "no spaces");

    ambit.args = vec!["--max-preset".into(), "default".into()];
    ambit.restart().await;
    save(&ambit, &url, None).await.fails(403, "config file");
    ambit.send(Method::DELETE, "/api/providers/mine", json!({})).await.fails(403, "config file");
    let test = json!({"api": "openai-completions", "baseUrl": url});
    ambit.post("/api/provider-test", test).await.fails(403, "config file");
    assert!(ambit.model.requests().is_empty());
    assert_eq!(fs::read_to_string(ambit.config_path()).unwrap(), "");
}

#[tokio::test]
async fn a_key_in_the_environment_is_enough() {
    for (format, key, base_url) in [
        (Format::Messages, "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
        (Format::Chat, "OPENAI_API_KEY", "OPENAI_BASE_URL"),
        (Format::Gemini, "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
        (Format::Chat, "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"),
    ] {
        let mut ambit = Ambit::unstarted().await;
        fs::remove_file(ambit.config_path()).unwrap();
        ambit.env.extend([(key.into(), KEY.into()), (base_url.into(), ambit.model.url(""))]);
        ambit.restart().await;
        ambit.model.otherwise(move |request| {
            if request.body.is_null() { lists_m_and_says_done(request) } else { format.say(&["hi"]) }
        });

        assert_eq!(ambit.session(NONE).await.turn("hello").await.text, "hi", "{key}");
        assert!(ambit.model.last_request().headers[format.key_header()].to_str().unwrap().ends_with(KEY));
    }
}

#[tokio::test]
async fn a_variable_that_the_config_claims_sets_up_no_second_provider() {
    let mut ambit = Ambit::unstarted().await;
    ambit.configure("api_key_env = 'OPENAI_API_KEY'");
    ambit.env.extend([("OPENAI_API_KEY".into(), KEY.into()), ("OPENAI_BASE_URL".into(), ambit.model.url("/other"))]);
    ambit.restart().await;
    assert_eq!(ambit.get("/api/models").await.ok::<ModelList>().providers.len(), 1);
}

#[tokio::test]
async fn a_listing_is_followed_through_its_pages() {
    let ambit = with_config_text("").await;
    let gemini =
        |name: &str, method: &str| json!({"name": format!("models/{name}"), "supportedGenerationMethods": [method]});
    for (format, pages, second) in [
        (
            Format::Messages,
            [
                json!({"data": [{"id": "a"}], "has_more": true, "last_id": "a"}),
                json!({"data": [{"id": "b"}], "has_more": false, "last_id": "b"}),
            ],
            "/v1/models?limit=1000&after_id=a",
        ),
        (
            Format::Gemini,
            [
                json!({"models": [gemini("a", "generateContent"), gemini("e", "embedContent")], "nextPageToken": "x&y"}),
                json!({"models": [gemini("b", "generateContent")]}),
            ],
            "/v1beta/models?pageSize=1000&pageToken=x%26y",
        ),
    ] {
        ambit.model.script(pages.map(page));
        let answer =
            ambit.post("/api/provider-test", json!({"api": format.api(), "baseUrl": ambit.model.url("")})).await;
        assert_eq!(answer.ok::<ProviderModels>().models, ["a", "b"]);
        assert_eq!(ambit.model.last_request().uri, second);
    }
}

#[tokio::test]
async fn a_listing_may_be_empty_and_has_its_embedding_models_last() {
    let ambit = Ambit::start().await;
    let test = json!({"api": "openai-completions", "baseUrl": ambit.model.url("/v1")});
    for (data, expected) in
        [(Value::Null, &[][..]), (json!([{"id": "nomic-embed-text"}, {"id": "qwen3"}]), &["qwen3", "nomic-embed-text"])]
    {
        ambit.model.script([page(json!({"object": "list", "data": data}))]);
        assert_eq!(ambit.post("/api/provider-test", test.clone()).await.ok::<ProviderModels>().models, expected);
    }
}

#[tokio::test]
async fn a_listing_is_kept_and_an_endpoint_that_never_answers_holds_up_nothing_else() {
    let dead = Mock::start().await;
    dead.otherwise(|_| Reply::sse([Step::hang()]));
    let table = |name: &str, url: &str| format!("[providers.{name}]\napi = 'openai-completions'\nbase_url = '{url}'\n");
    let ambit = with_config_text(&(table("dead", &dead.url("/v1")) + &table("live", "MOCK"))).await;

    assert_eq!(ambit.session(NONE).await.turn("hi").await.model, "live/m");
    let list: ModelList = ambit.get("/api/models").await.ok();
    assert_eq!(list.models, ["live/m"]);
    assert_eq!(list.providers.iter().map(|provider| provider.error.is_some()).collect::<Vec<_>>(), [true, false]);
    assert_eq!(ambit.model.requests().iter().filter(|request| request.uri == "/v1/models").count(), 1);
}
