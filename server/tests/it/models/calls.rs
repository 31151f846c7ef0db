//! Tool calls as endpoints really send them.

use ambit_shared::event::Outcome;

use super::formats::{Format, every_format};
use crate::support::*;

fn delta(call: Value) -> Step {
    Step::chunk(json!({"tool_calls": [call]}), None)
}

/// M1
#[tokio::test]
async fn odd_tool_call_deltas_run_the_right_calls_once_each() {
    let ambit = Ambit::start().await;
    ambit.write("a", "text of a");
    ambit.write("b", "text of b");
    let read = |path: &str| json!({"name": "readFile", "arguments": json!({"path": path}).to_string()});
    let (head, tail) = (json!({"name": "readFile", "arguments": "{\"pa"}), json!({"arguments": "th\":\"a\"}"}));
    let object = json!({"name": "readFile", "arguments": {"path": "a"}});
    let named = |arguments: &str| json!({"index": 0, "function": {"name": "readFile", "arguments": arguments}});
    for (kind, calls) in [
        (
            "the name in every piece",
            json!([named(""), named("{\"path\":"), named("\"a\"}"), named(""), named("{\"path\":\"b\"}")]),
        ),
        ("no index", json!([{"id": "x", "function": head}, {"function": tail}, {"id": "y", "function": read("b")}])),
        (
            "one index twice",
            json!([{"index": 0, "id": "x", "function": read("a")}, {"index": 0, "id": "y", "function": read("b")}]),
        ),
        ("no id", json!([{"index": 0, "function": read("a")}, {"index": 1, "function": read("b")}])),
        ("no index and no id", json!([{"function": read("a")}, {"function": read("b")}])),
        (
            "one index twice and no id",
            json!([{"index": 0, "function": read("a")}, {"index": 0, "function": read("b")}]),
        ),
        (
            "one id twice",
            json!([{"index": 0, "id": "x", "function": read("a")}, {"index": 1, "id": "x", "function": read("b")}]),
        ),
        (
            "interleaved",
            json!([{"index": 0, "id": "x", "function": head}, {"index": 1, "id": "y", "function": read("b")}, {"index": 0, "function": tail}]),
        ),
        (
            "a new id in every piece",
            json!([{"index": 0, "id": "x", "function": head}, {"index": 0, "id": "z", "function": tail}, {"index": 1, "id": "y", "function": read("b")}]),
        ),
        (
            "an index that counts the pieces",
            json!([{"index": 0, "id": "x", "function": head}, {"index": 1, "function": tail}, {"index": 2, "id": "y", "function": read("b")}]),
        ),
        (
            "empty braces before and after",
            json!([{"index": 0, "id": "x", "function": {"name": "readFile", "arguments": "{}"}}, {"index": 0, "id": "x", "function": read("a")},
                   {"index": 1, "id": "y", "function": read("b")}, {"index": 1, "function": {"arguments": "{}"}}]),
        ),
        (
            "the whole call once more",
            json!([{"index": 0, "id": "x", "function": head}, {"index": 0, "function": tail}, {"index": 0, "id": "x", "function": read("a")},
                   {"index": 1, "id": "y", "function": read("b")}]),
        ),
        (
            "an object",
            json!([{"index": 0, "id": "x", "function": object}, {"index": 1, "id": "y", "function": read("b")}]),
        ),
    ] {
        for finish_reason in ["tool_calls", "stop"] {
            ambit.model.script([Reply::chat(calls.as_array().unwrap().iter().cloned().map(delta), finish_reason)]);
            let session = ambit.session(READ_ONLY).await;
            assert_eq!(session.turn("go").await.text, "done", "{kind}");

            let messages = ambit.model.last_request().body["messages"].clone();
            let [.., asked, a, b] = messages.as_array().unwrap().as_slice() else { panic!("{kind}: {messages}") };
            assert_eq!(session.results().await.len(), 2, "{kind}: {messages}");
            assert!(a["content"].as_str().unwrap().contains("text of a"), "{kind}: {messages}");
            assert!(b["content"].as_str().unwrap().contains("text of b"), "{kind}: {messages}");
            assert_eq!(
                [&asked["tool_calls"][0]["id"], &asked["tool_calls"][1]["id"]],
                [&a["tool_call_id"], &b["tool_call_id"]]
            );
            assert_ne!(a["tool_call_id"], b["tool_call_id"], "{kind}");
        }
    }
}

/// M1
#[tokio::test]
async fn empty_arguments_are_an_empty_object() {
    let ambit = Ambit::start().await;
    for function in [json!({"name": "listFiles", "arguments": ""}), json!({"name": "listFiles"})] {
        ambit.model.script([Reply::chat([delta(json!({"index": 0, "id": "x", "function": function}))], "tool_calls")]);
        let session = ambit.session(READ_ONLY).await;
        session.prompt("go").await;
        assert_eq!(session.result().await.outcome, Outcome::Done);
    }
}

/// M3
#[tokio::test]
async fn a_signature_that_a_chat_gateway_puts_on_a_call_goes_back_under_its_own_name() {
    let ambit = Ambit::start().await;
    let function = json!({"name": "listFiles", "arguments": "{}"});
    let call = json!({"index": 0, "id": "x", "function": function, "thoughtSignature": "signed"});
    ambit.model.script([Reply::chat([delta(call)], "tool_calls")]);
    ambit.session(READ_ONLY).await.turn("go").await;
    let sent = &ambit.model.last_request().body["messages"][2]["tool_calls"][0];
    assert_eq!(sent["thoughtSignature"], "signed", "{sent}");
}

/// M2
#[tokio::test]
async fn a_write_that_the_output_limit_cuts_off_never_runs() {
    let ambit = every_format("").await;
    for format in Format::ALL {
        for arguments in [r#"{"path":"a.txt","content":"half a fi"#, r#"{"path":"a.txt","content":"half""#, ""] {
            ambit.model.otherwise(move |_| format.say(&["sorry"]));
            ambit.model.script([format.cut_off_call("writeFile", arguments)]);
            let session = format.session(&ambit, DEFAULT).await;
            let last = session.turn("go").await;

            assert_eq!(ambit.read("a.txt"), "the text of a");
            let told = session.results().await.iter().any(|result| result.text.contains("cut off"));
            assert!(told || (format == Format::Gemini && last.halt.is_some()), "{format:?} {arguments} {last:?}");
        }
    }
}

/// M2
#[tokio::test]
async fn a_write_whose_stream_breaks_never_runs() {
    let ambit = Ambit::start().await;
    let write = |arguments: &str| {
        delta(json!({"index": 0, "id": "x", "function": {"name": "writeFile", "arguments": arguments}}))
    };
    for arguments in [r#"{"path":"new.txt","content":"half a fi"#, r#"{"path":"new.txt","content":"whole"}"#] {
        for end in [Some(Step::Drop), None] {
            ambit.model.script([Reply::sse([Step::text("Writing."), write(arguments)].into_iter().chain(end))]);
            let reply = ambit.session(DEFAULT).await.turn("go").await;

            assert!(!ambit.has("new.txt"));
            assert_eq!(reply.text, "Writing.");
            assert!(reply.halt.unwrap().message.contains("Try again"));
        }
    }
}

#[tokio::test]
async fn a_stream_reads_the_same_however_it_is_cut_up_or_its_lines_end() {
    let ambit = Ambit::start().await;
    let frame = |text: &str| json!({"choices": [{"delta": {"content": text}}]});
    for end in ["\n", "\r\n"] {
        let stream = format!(
            ": ping{end}{end}data:{}{end}{end}data: {}{end}{end}data: [DONE]{end}{end}",
            frame("读 \"é\""),
            frame("\n😀")
        );
        for size in [1, 7, stream.len()] {
            ambit
                .model
                .script([Reply::sse(stream.as_bytes().chunks(size).map(|piece| Step::Send(piece.to_vec().into())))]);
            let reply = ambit.session(NONE).await.turn("go").await;
            assert_eq!((reply.text.as_str(), reply.halt), ("读 \"é\"\n😀", None));
        }
    }
}

#[tokio::test]
async fn a_last_event_with_no_blank_line_after_it_is_read() {
    let ambit = Ambit::start().await;
    let last = json!({"choices": [{"delta": {"content": "end"}, "finish_reason": "stop"}]});
    ambit.model.script([Reply::sse([Step::text("The "), Step::Send(format!("data: {last}\n").into())])]);
    let reply = ambit.session(NONE).await.turn("go").await;
    assert_eq!((reply.text.as_str(), reply.halt), ("The end", None));
}

#[tokio::test]
async fn a_gateway_that_does_not_stream_is_understood() {
    let ambit = Ambit::start().await;
    let whole =
        json!({"choices": [{"message": {"role": "assistant", "content": "all at once"}, "finish_reason": "stop"}]});
    ambit.model.script([Reply::http(200, "application/json", whole.to_string())]);
    assert_eq!(ambit.session(NONE).await.turn("go").await.text, "all at once");
}

#[tokio::test]
async fn the_preset_tester_makes_the_call_whether_it_is_allowed_or_not() {
    let mut ambit = Ambit::unstarted().await;
    std::fs::remove_file(ambit.config_path()).unwrap();
    ambit.restart().await;

    let read_only = ambit.session(READ_ONLY).await;
    assert!(read_only.turn("hello").await.text.contains("not a language model"));
    assert!(read_only.turn("write a.txt: one: two").await.text.contains("tool not allowed: writeFile"));
    assert!(read_only.turn("run ls").await.text.contains("tool not allowed: bash"));
    assert!(read_only.turn("fetch docs.test").await.text.contains("tool not allowed: httpFetch"));
    assert!(!ambit.has("a.txt"));

    read_only.turn("write a.txt: one: two").await;
    let wider = read_only.fork(json!({"toolNames": DEFAULT})).await;
    wider.post("/continue", json!({})).await.succeeds();
    wider.idle().await;
    assert_eq!(ambit.read("a.txt"), "one: two");
    for (command, shown) in [("Read a.txt", "one: two"), ("list", "a.txt"), ("search two", "a.txt")] {
        let reply = read_only.turn(command).await;
        assert!(reply.text.contains(shown) && reply.text.contains("not a language model"), "{reply:?}");
    }
}
