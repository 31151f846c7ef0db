//! What is sent to an endpoint, and what is made of its reply.

use ambit_shared::event::Usage;
use base64::prelude::*;
use reqwest::Method;

use super::formats::{Format, KEY, SIGNATURE, THOUGHT, every_format};
use crate::support::*;

/// One pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/// A session in which the model has reasoned, read `path`, and answered.
async fn after_a_read<'a>(ambit: &'a Ambit, format: Format, path: &str) -> Session<'a> {
    ambit.model.script([format.think_and_call("readFile", json!({"path": path}))]);
    ambit.model.otherwise(move |_| format.say(&["Hel", "lo"]));
    let session = format.session(ambit, READ_ONLY).await;
    let reply = session.turn("a private question").await;
    assert_eq!((reply.text.as_str(), reply.halt), ("Hello", None), "{format:?}");
    session
}

#[tokio::test]
async fn each_format_streams_reasons_calls_and_counts_and_logs_none_of_it() {
    let ambit = every_format(
        "models = [{ id = 'm', context_window = 90000, price = { input = 2, output = 10, cache_read = 0.5 } }]",
    )
    .await;
    let routes =
        ["/v1/chat/completions", "/v1/responses", "/v1/messages", "/v1beta/models/m:streamGenerateContent?alt=sse"];
    for (format, route) in Format::ALL.into_iter().zip(routes) {
        let session = after_a_read(&ambit, format, "a.txt").await;

        let request = ambit.model.last_request();
        assert_eq!(request.uri, route);
        assert!(request.headers[format.key_header()].to_str().unwrap().ends_with(KEY));
        assert!(request.mentions("the text of a"), "{}", request.body);
        let first = session.replies().await.remove(0);
        assert_eq!(first.reasoning, THOUGHT.concat(), "{format:?}");
        let usage = Usage { input: 40, output: 5, cache_read: 60, cache_write: 0, cost_micros: Some(80 + 50 + 30) };
        assert_eq!(first.usage, Some(usage), "{format:?}");
        assert_eq!(session.state().await.context_window, Some(90_000));
    }
    let log = ambit.log();
    assert!([KEY, "private question", "Hello", "the text of a"].iter().all(|text| !log.contains(text)), "{log}");
}

#[tokio::test]
async fn a_cost_that_nobody_states_is_unknown_even_under_a_well_known_name() {
    let ambit = every_format("").await;
    for (format, name) in Format::ALL.into_iter().zip(["gpt-4o", "gpt-4o", "claude-haiku-4-5", "gemini-2.5-pro"]) {
        ambit.model.script([format.say(&["hi"])]);
        let session = ambit.session(NONE).await;
        session.send(Method::PATCH, "", json!({"model": format!("{format:?}/{name}")})).await.succeeds();
        let usage = session.turn("hi").await.usage.unwrap();
        assert_eq!((usage.output, usage.cost_micros), (5, None), "{format:?}");
    }
}

/// M3
#[tokio::test]
async fn signed_reasoning_goes_back_exactly_after_a_restart_and_a_fork_and_to_nobody_else() {
    let mut ambit = every_format("").await;
    let thought = json!(THOUGHT.concat()).to_string();
    for format in Format::ALL {
        let id = after_a_read(&ambit, format, "a.txt").await.id;
        let field = ["data", "encrypted_content", "signature", "thoughtSignature"][format as usize];
        let is_replayed =
            |request: Received| request.mentions(&format!("\"{field}\":\"{SIGNATURE}\"")) && request.mentions(&thought);
        assert!(is_replayed(ambit.model.last_request()), "{}", ambit.model.last_request().body);

        ambit.restart().await;
        ambit.resume(&id).fork(json!({})).await.turn("again").await;
        assert!(is_replayed(ambit.model.last_request()), "{}", ambit.model.last_request().body);
        assert!(!ambit.resume(&id).get("/entries").await.text.contains(SIGNATURE));

        let others = Format::ALL.into_iter().filter(|other| *other != format).map(|other| (other, other.model()));
        for (other, model) in others.chain([(format, format!("{format:?}/another"))]) {
            let fork = ambit.resume(&id).fork(json!({})).await;
            fork.send(Method::PATCH, "", json!({"model": model})).await.succeeds();
            ambit.model.script([other.say(&["fine"])]);
            assert_eq!(fork.turn("and you?").await.text, "fine");

            let request = ambit.model.last_request();
            assert!(request.mentions("the text of a"), "{}", request.body);
            for foreign in [SIGNATURE, "first: ", "reasoning_content", "rs_1", "fc_1", "thoughtSignature"] {
                assert!(!request.mentions(foreign), "{format:?} to {model}: {}", request.body);
            }
            assert!(other != Format::Messages || !request.mentions("call:1"), "{}", request.body);
        }
    }
}

/// M4
#[tokio::test]
async fn with_no_tools_there_is_no_tools_key_and_old_calls_go_as_text() {
    let ambit = every_format("").await;
    for format in Format::ALL {
        let session = after_a_read(&ambit, format, "a.txt").await;
        session.switch(NONE).await.succeeds();
        assert_eq!(session.turn("and now?").await.halt, None);

        let request = ambit.model.last_request();
        assert!(request.body.get("tools").is_none() && request.body.get("tool_choice").is_none(), "{}", request.body);
        for structure in
            ["tool_call", "\"tool\"", "function_call", "tool_use", "tool_result", "functionCall", "functionResponse"]
        {
            assert!(!request.mentions(structure), "{}", request.body);
        }
        assert!(request.mentions("readFile") && request.mentions("the text of a"), "{}", request.body);
    }
}

/// M4
#[tokio::test]
async fn a_refused_call_stays_paired_in_the_history_under_a_name_that_providers_accept() {
    let ambit = Ambit::start().await;
    let result = ambit.session(READ_ONLY).await.run("functions.write file", json!({})).await;
    assert!(result.text.contains("tool not allowed: functions.write file"));

    let request = ambit.model.last_request();
    let [.., asked, answer] = request.body["messages"].as_array().unwrap().as_slice() else { panic!() };
    assert_eq!(asked["tool_calls"][0]["function"]["name"], "functions_write_file");
    assert_eq!(asked["tool_calls"][0]["id"], answer["tool_call_id"]);
    assert_eq!(request.tools(), READ_ONLY);
}

#[tokio::test]
async fn images_reach_a_model_that_takes_them_and_become_a_note_for_one_that_does_not() {
    let ambit = every_format("models = ['m', { id = 'blind', images = false }]").await;
    ambit.write("dot.png", BASE64_STANDARD.decode(PNG).unwrap());
    let images = || ambit.model.last_request().body.to_string().matches(PNG).count();
    for format in Format::ALL {
        let session = after_a_read(&ambit, format, "dot.png").await;
        assert_eq!(images(), 1, "{format:?}");
        session
            .post("/prompt", json!({"message": "", "images": [{"mediaType": "image/png", "data": PNG}]}))
            .await
            .succeeds();
        session.idle().await;
        assert_eq!(images(), 2, "{format:?}");

        session.send(Method::PATCH, "", json!({"model": format!("{format:?}/blind")})).await.succeeds();
        session.turn("and now?").await;
        assert_eq!(images(), 0, "{format:?}");
        assert_eq!(ambit.model.last_request().body.to_string().matches("does not take images").count(), 2);
    }
}

#[tokio::test]
async fn an_image_that_the_provider_refuses_does_not_end_the_session() {
    let ambit = Ambit::start().await;
    ambit.write("dot.png", BASE64_STANDARD.decode(PNG).unwrap());
    for (status, words) in [(400, "Could not process image"), (413, "Too large")] {
        ambit.model.otherwise(move |asked| if asked.mentions(PNG) { Reply::error(status, words) } else { say("fine") });
        let session = ambit.session(READ_ONLY).await;
        ambit.model.script([call("readFile", json!({"path": "dot.png"}))]);
        assert_eq!(session.turn("look at it").await.text, "fine");
        assert!(ambit.model.last_request().mentions("left out"));
    }

    ambit.model.otherwise(|asked| if asked.mentions(PNG) { Reply::error(400, "bad image") } else { say("fine") });
    let session = ambit.session(NONE).await;
    let prompt = json!({"message": "look", "images": [{"mediaType": "image/png", "data": PNG}]});
    session.post("/prompt", prompt).await.succeeds();
    session.idle().await;
    assert!(session.replies().await[0].halt.as_ref().unwrap().message.contains("refused an image"));
    session.post("/continue", json!({})).await.succeeds();
    assert!(!session.idle().await.halted);
}

#[tokio::test]
async fn a_mistral_model_gets_the_ids_and_the_order_that_it_insists_on() {
    let ambit = every_format("").await;
    ambit.write("dot.png", BASE64_STANDARD.decode(PNG).unwrap());
    let session = after_a_read(&ambit, Format::Chat, "dot.png").await;
    session.send(Method::PATCH, "", json!({"model": "Chat/Devstral-Small"})).await.succeeds();
    session.turn("and now?").await;

    let request = ambit.model.last_request();
    let messages = request.body["messages"].as_array().unwrap();
    let roles: Vec<_> = messages.iter().map(|message| message["role"].as_str().unwrap()).collect();
    assert_eq!(roles, ["system", "user", "assistant", "tool", "assistant", "user", "assistant", "user"]);
    assert_eq!([&messages[2]["tool_calls"][0]["id"], &messages[3]["tool_call_id"]], ["call00001"; 2]);
    assert!(messages[1]["content"].is_string() && messages[5].to_string().contains(PNG));
}

#[tokio::test]
async fn each_request_starts_with_the_one_before_it_and_asks_for_caching_where_it_must() {
    let mut ambit = every_format("").await;
    for format in Format::ALL {
        let earlier = ambit.model.requests().len();
        let id = after_a_read(&ambit, format, "a.txt").await.id;
        ambit.restart().await;
        ambit.resume(&id).turn("more").await;

        let marker = r#","cache_control":{"type":"ephemeral"}"#;
        let mut previous: Option<(Value, Vec<String>)> = None;
        for Received { mut body, .. } in ambit.model.requests().split_off(earlier) {
            assert_eq!(body.to_string().matches(marker).count(), if format == Format::Messages { 3 } else { 0 });
            assert_eq!(body["prompt_cache_key"].as_str(), (format == Format::Responses).then_some(id.as_str()));
            let conversation = body[format.conversation()].take();
            let items = conversation.as_array().unwrap().iter().map(|item| item.to_string().replace(marker, ""));
            let items: Vec<_> = items.collect();
            if let Some((rest, prefix)) = &previous {
                assert_eq!((&body, &items[..prefix.len()]), (rest, &prefix[..]), "{format:?}");
            }
            previous = Some((body, items));
        }
    }
}

#[tokio::test]
async fn a_reasoning_level_reaches_each_format() {
    let ambit = every_format("").await;
    let fields = [
        ("/reasoning_effort", json!("low")),
        ("/reasoning/effort", json!("low")),
        ("/thinking/budget_tokens", json!(2048)),
        ("/generationConfig/thinkingConfig/thinkingLevel", json!("low")),
    ];
    for (format, (field, value)) in Format::ALL.into_iter().zip(fields) {
        ambit.model.otherwise(move |_| format.say(&["ok"]));
        let session = format.session(&ambit, NONE).await;
        session.turn("auto").await;
        assert_eq!(ambit.model.last_request().body.pointer(field), None);
        session.send(Method::PATCH, "", json!({"reasoning": "low"})).await.succeeds();
        session.turn("low").await;
        assert_eq!(ambit.model.last_request().body.pointer(field), Some(&value), "{format:?}");
    }
}

#[tokio::test]
async fn the_proxy_is_used_for_a_remote_endpoint_and_not_for_loopback() {
    let (mut ambit, proxy) = (Ambit::unstarted().await, Mock::start().await);
    ambit.configure("[providers.far]\napi = 'openai-completions'\nbase_url = 'http://models.invalid/v1'");
    ambit.env.push(("HTTP_PROXY".into(), proxy.url("")));
    ambit.restart().await;

    let session = ambit.session(NONE).await;
    session.turn("near").await;
    assert_eq!((ambit.model.requests().len(), proxy.requests().len()), (1, 0));
    session.send(Method::PATCH, "", json!({"model": "far/m"})).await.succeeds();
    assert_eq!(session.turn("far").await.text, "done");
    assert_eq!(proxy.last_request().uri, "http://models.invalid/v1/chat/completions");
}
