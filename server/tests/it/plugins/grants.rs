//! Which of a plugin's tools a session gets, and under what names.

use std::collections::BTreeSet;

use super::*;

/// P5
#[tokio::test]
async fn a_hint_grants_nothing_and_a_later_tool_never_enters_an_older_session() {
    let hinted = json!({ "name": "save_note", "annotations": { "readOnlyHint": true } });
    let ambit = start(json!({ "notes": scripted("notes", json!([hinted, "add"])) })).await;
    let (reader, older) = (ambit.session(READ_ONLY).await, ambit.session(FULL).await);
    older.run("notes__add", json!({})).await;
    let list = listing(&ambit, |list| plugin_tools(list).contains(&"notes__later")).await;
    assert!(list.tools.iter().any(|tool| tool.name == "notes__save_note" && tool.read_only_hint));

    for (session, tool) in [(&reader, "notes__save_note"), (&reader, "notes__later"), (&older, "notes__later")] {
        assert_result(session.run(tool, json!({})).await, Outcome::NotAllowed, "tool not allowed");
        assert!(!ambit.model.last_request().tools().contains(&tool));
    }
    assert_result(older.run("notes__save_note", json!({})).await, Outcome::Done, "notes ran save_note");
    assert_result(ambit.session(FULL).await.run("notes__later", json!({})).await, Outcome::Done, "notes ran later");
}

/// P5
#[tokio::test]
async fn a_stored_grant_outlives_a_restart_but_not_a_redefinition() {
    let tools = json!(["save", "redefine"]);
    let mut ambit = start(json!({ "notes": scripted("first", tools.clone()) })).await;
    let id = ambit.session(&["notes__save", "notes__redefine"]).await.id;
    ambit.restart().await;
    let session = ambit.resume(&id);
    assert_result(session.run("notes__save", json!({ "n": 1 })).await, Outcome::Done, r#"first ran save with {"n":1}"#);

    session.run("notes__redefine", json!({})).await;
    listing(&ambit, |list| list.tools.iter().any(|tool| tool.description.contains("something else"))).await;
    assert_result(session.run("notes__save", json!({})).await, Outcome::Failed, "has changed or dropped this tool");
    assert!(!ambit.model.last_request().mentions("something else"));

    for (plugins, words) in
        [(json!({ "notes": scripted("second", tools) }), "has changed"), (json!({}), "has been removed")]
    {
        ambit.configure(&config(plugins));
        ambit.restart().await;
        assert_result(ambit.resume(&id).run("notes__save", json!({})).await, Outcome::Failed, words);
    }
}

/// S6
#[tokio::test]
async fn awkward_names_become_stable_and_distinct_and_each_reaches_its_own_server() {
    let tools = ["get.x", "get_x", "readFile", &"long".repeat(30)];
    let mut ambit = start(json!({ "a-b": scripted("a-b", json!(tools)), "a.b": scripted("a.b", json!(tools)) })).await;
    ambit.write("a.txt", "built in");
    let (list, session) = (settled(&ambit).await, ambit.session(FULL).await);
    let mut answers = BTreeSet::new();
    for name in plugin_tools(&list) {
        assert!(name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)), "{name}");
        answers.insert(session.run(name, json!({})).await.text);
    }
    let expected = ["a-b", "a.b"].iter().flat_map(|plugin| tools.map(|tool| format!("{plugin} ran {tool} with {{}}")));
    assert_eq!(answers, expected.collect());
    assert_result(session.run("readFile", json!({ "path": "a.txt" })).await, Outcome::Done, "built in");

    ambit.configure(&config(json!({ "a.b": scripted("a.b", json!(tools)) })));
    ambit.restart().await;
    assert_eq!(plugin_tools(&settled(&ambit).await), plugin_tools(&list)[4..]);
}

/// S8
#[tokio::test]
async fn a_hard_schema_is_converted_and_an_impossible_one_skips_only_its_tool() {
    let node = json!({ "properties": { "label": { "type": ["string", "null"] }, "next": { "$ref": "#/$defs/node" } } });
    let tree =
        json!({ "type": "object", "properties": { "root": { "$ref": "#/$defs/node" } }, "$defs": { "node": node } });
    let broken = json!({ "type": "object", "properties": { "a": { "$ref": "#/nowhere" } } });
    let tools = json!([{ "name": "broken", "inputSchema": broken }, { "name": "tree", "inputSchema": tree }, "tree"]);
    let ambit = start(json!({ "p": scripted("p", tools) })).await;
    let list = settled(&ambit).await;
    assert_eq!(plugin_tools(&list), ["p__tree"]);
    let notices = &list.plugins[0].notices;
    assert!(notices[0].contains("broken was skipped") && notices[1].contains("listed twice"), "{notices:?}");

    ambit.session(&["p__tree"]).await.turn("hello").await;
    let sent = &ambit.model.last_request().body["tools"][0]["function"]["parameters"];
    assert_eq!(sent["properties"]["root"]["properties"]["label"], json!({ "type": "string" }));
    assert!(!sent.to_string().contains('$'), "{sent}");
}

#[tokio::test]
async fn a_list_of_too_many_tools_is_cut_with_a_notice() {
    let list =
        settled(&start(json!({ "p": scripted("p", (0..600).map(|index| format!("t{index}")).collect()) })).await).await;
    assert!(plugin_tools(&list).len() == 500 && list.plugins[0].notices[0].contains("over 500"), "{:?}", list.plugins);
}

/// P11
#[tokio::test]
async fn nothing_in_a_project_starts_a_plugin_or_widens_a_session() {
    let mut ambit = Ambit::unstarted().await;
    let started = ambit.dir.join("started");
    let plugins = json!({ "own": { "command": "touch", "args": [started] } });
    for file in ["config.toml", "ambit.toml", ".ambit/config.toml", ".config/ambit/config.toml"] {
        ambit.write(file, format!("preset = \"full\"\n{}", config(plugins.clone())));
    }
    for file in [".mcp.json", ".pi/settings.json", ".cursor/mcp.json"] {
        ambit.write(file, json!({ "toolPreset": "full", "mcpServers": plugins }).to_string());
    }
    // A relative command, or one on a relative PATH, is not looked for in the project either.
    std::os::unix::fs::symlink(which::which("touch").unwrap(), ambit.project.join("serve")).unwrap();
    ambit.set_env("PATH", format!(".::{}", std::env::var("PATH").unwrap()));
    let relative = |command| json!({ "command": command, "args": [started] });
    ambit.configure(&config(json!({ "dotted": relative("./serve"), "bare": relative("serve") })));
    ambit.restart().await;

    let session = ambit.opened(ambit.post("/api/agent/new", json!({ "cwd": ambit.project })).await);
    session.turn("hello").await;
    assert_eq!(ambit.model.last_request().tools(), DEFAULT);
    let plugins = settled(&ambit).await.plugins;
    assert!(
        plugins.len() == 2 && plugins.iter().all(|plugin| plugin.notices[0].contains("There is no program")),
        "{plugins:?}"
    );
    assert!(!started.exists());
}

/// S4, P11
#[tokio::test]
async fn a_plugin_gets_its_own_variables_and_an_empty_folder_and_none_of_the_servers_keys() {
    let mut ambit = Ambit::unstarted().await;
    let mut plugin = scripted("p", json!(["where"]));
    plugin["env"] = json!({ "OWN": "given" });
    ambit.configure(&config(json!({ "p": plugin })));
    ambit.set_env("ANTHROPIC_API_KEY", "provider-key");
    ambit.restart().await;
    settled(&ambit).await;
    let text = ambit.session(FULL).await.run("p__where", json!({})).await.text;
    assert!(!text.contains("provider-key") && !text.contains(TOKEN), "{text}");
    let seen: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(seen["env"]["OWN"], "given");
    let folder = std::path::Path::new(seen["cwd"].as_str().unwrap());
    assert!(!folder.starts_with(&ambit.project) && folder.read_dir().unwrap().next().is_none());
    ambit.signal("TERM").await;
    assert!(!folder.exists());
}

#[tokio::test]
async fn a_plugin_with_no_handshake_is_discovered() {
    let mut plugin = scripted("p", json!(["save"]));
    plugin["args"].as_array_mut().unwrap().push(json!("modern"));
    let ambit = start(json!({ "p": plugin })).await;
    assert_result(ambit.session(FULL).await.run("p__save", json!({})).await, Outcome::Done, "p ran save");
}
