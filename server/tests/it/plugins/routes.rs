//! Changing the plugins while the server runs.

use reqwest::Method;

use super::*;

#[tokio::test]
async fn a_plugin_is_added_replaced_and_removed_and_the_config_keeps_up() {
    let mut ambit = launch(json!({})).await;
    ambit.configure("# my comment");
    for tool in ["first", "second"] {
        let info: PluginInfo = ambit.send(Method::PUT, "/api/plugins/p", scripted("p", json!([tool]))).await.ok();
        assert!(info.target.starts_with("node ") && info.state == PluginState::Starting, "{info:?}");
        assert_eq!(plugin_tools(&settled(&ambit).await), [format!("p__{tool}")]);
    }
    ambit.restart().await;
    assert_eq!(plugin_tools(&settled(&ambit).await), ["p__second"]);

    ambit.send(Method::DELETE, "/api/plugins/p", json!({})).await.succeeds();
    assert!(settled(&ambit).await.plugins.is_empty());
    let config = ambit.read("../config.toml");
    assert!(config.contains("# my comment") && !config.contains("node"), "{config}");
    ambit.send(Method::DELETE, "/api/plugins/p", json!({})).await.fails(404, "no plugin");
    ambit.post("/api/plugins/p/restart", json!({})).await.fails(404, "no plugin");
}

#[tokio::test]
async fn a_definition_that_makes_no_sense_is_refused_and_not_saved() {
    let ambit = Ambit::start().await;
    let (before, url) = (ambit.read("../config.toml"), ambit.model.url("/mcp"));
    for (definition, words) in [
        (json!({}), "either a `command` or a `url`"),
        (json!({ "command": "a", "url": url }), "either a `command` or a `url`"),
        (json!({ "command": " " }), "is empty"),
        (json!({ "command": "a", "timeout": 0 }), "at least 1"),
        (json!({ "comand": "a" }), "comand"),
        (json!({ "url": "not a url" }), "http://"),
        (json!({ "url": url, "headers": { "a b": "c" } }), "\"a b\""),
    ] {
        ambit.send(Method::PUT, "/api/plugins/p", definition).await.fails(400, words);
    }
    assert_eq!(ambit.read("../config.toml"), before);
}

#[tokio::test]
async fn a_ceiling_of_either_kind_locks_the_plugins() {
    let plugin = scripted("p", json!(["save"]));
    let mut ambit = launch(json!({ "p": plugin })).await;
    let before = ambit.read("../config.toml");
    for ceiling in [["--max-preset", "full"], ["--root", "."]] {
        ambit.args = ceiling.map(String::from).into();
        ambit.restart().await;
        for (method, route) in [(Method::PUT, "q"), (Method::DELETE, "p"), (Method::POST, "p/restart")] {
            assert_eq!(ambit.send(method, &format!("/api/plugins/{route}"), plugin.clone()).await.status, 403);
        }
    }
    assert_eq!(ambit.read("../config.toml"), before);
}
