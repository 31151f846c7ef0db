//! Exports, highlighting and the sign-in code.

use ambit_shared::api::{Highlighted, QrCode};
use ambit_shared::view::{TokenClass, markdown_parser};
use pulldown_cmark::{Event, Tag};

use crate::support::*;

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/// Markup that would load or run something, and the ends of the things that it may find itself inside.
const BAIT: &str = "</title></pre>\"><script>x</script> ![a](http://bait.test/a.png) [b](javascript:x)\n\
                    ```\n````\n<img src=\"http://bait.test/c.png\">\n\n![d](http://bait.test/d.png)";

/// A session with the bait as its title, prompt, reasoning, reply, tool name, path, output and diff.
async fn baited(ambit: &Ambit) -> Session<'_> {
    ambit.write("a.txt", BAIT);
    let thought = Step::chunk(json!({ "reasoning_content": BAIT }), None);
    ambit.model.script([
        calls([
            ("readFile", json!({ "path": "a.txt" })),
            ("writeFile", json!({ "path": "<img src=x>.txt", "content": BAIT })),
            ("bash", json!({ "command": BAIT })),
            ("<img src=x>", json!({})),
        ]),
        Reply::chat([thought, Step::text(BAIT)], "stop"),
    ]);
    let session = ambit.session(DEFAULT).await;
    session.turn(BAIT).await;
    session
}

async fn export(session: &Session<'_>, format: &str) -> String {
    let answer = session.get(&format!("/export?format={format}")).await;
    assert_eq!(answer.status, 200, "{}", answer.text);
    answer.text
}

#[tokio::test]
async fn the_json_export_has_the_messages_a_failure_and_the_receipt() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    ambit.model.script([
        call("bash", json!({ "command": "ls" })),
        say("I cannot."),
        Reply::error(400, "no such model"),
    ]);
    session.turn("List the files").await;
    session.turn("Again").await;

    let export: Value = session.get("/export?format=json").await.ok();
    let messages = export["messages"].as_array().unwrap();
    let column = |name: &str| messages.iter().map(|message| message[name].as_str()).collect::<Vec<_>>();
    assert_eq!(column("role"), ["user", "assistant", "tool", "assistant", "user", "assistant"].map(Some));
    assert_eq!(column("text"), ["List the files", "", "tool not allowed: bash", "I cannot.", "Again", ""].map(Some));
    assert_eq!(column("error")[..5], [None; 5]);
    assert!(column("error")[5].unwrap().contains("no such model"));
    assert_eq!(export["title"], "List the files");
    assert_eq!(export["receipt"], session.get("/receipt").await.body);
}

/// P12
#[tokio::test]
async fn the_markdown_export_loads_nothing_and_keeps_tool_output_in_its_fence() {
    let ambit = Ambit::start().await;
    let session = baited(&ambit).await;
    let text = export(&session, "markdown").await;
    let mut texts = Vec::new();
    for event in markdown_parser(&text) {
        match event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => panic!("{event:?} in {text}"),
            Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("http://"), "{text}"),
            Event::Text(words) => texts.push(words.trim_end().to_owned()),
            _ => {}
        }
    }
    let output = session.results().await.into_iter().find(|result| result.name == "readFile").unwrap().text;
    for wanted in [output.trim_end(), "tool not allowed: bash", "Receipt"] {
        assert!(texts.iter().any(|words| words == wanted), "no {wanted:?} in {text}");
    }
}

/// P12
#[tokio::test]
async fn the_html_export_is_whole_in_itself_with_no_script_and_no_button() {
    let ambit = Ambit::start().await;
    let html = export(&baited(&ambit).await, "html").await;
    assert!(html.starts_with("<!DOCTYPE html>") && html.trim_end().ends_with("</html>"));
    for absent in ["<script", "<img", "<button", "<link", "href=\"javascript", " style=\"", "@import", "url("] {
        assert!(!html.contains(absent), "{absent}");
    }
    for present in [
        "default-src 'none'",
        "--accent",
        "tool not allowed: bash",
        "&lt;script&gt;",
        "class=\"receipt\"",
        "class=\"diff\"",
    ] {
        assert!(html.contains(present), "{present}");
    }
    assert_eq!(html.matches("</title>").count(), 1);
}

#[tokio::test]
async fn the_html_export_embeds_images_and_colours_code() {
    let ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    ambit.model.script([say("```rust\n// hello\n```")]);
    let images = json!([{ "mediaType": "image/png", "data": PIXEL }]);
    session.post("/prompt", json!({ "message": "Look", "images": images })).await.succeeds();
    session.idle().await;
    let html = export(&session, "html").await;
    assert!(html.contains(&format!("src=\"data:image/png;base64,{PIXEL}\"")));
    assert!(html.contains("<span class=\"t-comment\">// hello"));
}

#[tokio::test]
async fn an_empty_session_exports_and_a_wrong_format_or_session_is_named() {
    let ambit = Ambit::start().await;
    let session = ambit.session(NONE).await;
    for format in ["markdown", "html"] {
        assert!(export(&session, format).await.contains("Untitled session"));
    }
    assert_eq!(session.get("/export").await.body["messages"], json!([]));
    session.get("/export?format=pdf").await.fails(400, "`markdown`");
    ambit.resume("nope").get("/export?format=json").await.fails(404, "nope");
}

#[tokio::test]
async fn highlighting_covers_the_code_and_leaves_an_unknown_language_plain() {
    let ambit = Ambit::start().await;
    let runs = async |language| {
        let request = json!({ "code": "x = \"é\"", "language": language });
        ambit.post("/api/highlight", request).await.ok::<Highlighted>().runs
    };
    assert_eq!(runs("python").await, [[4, TokenClass::Plain as u32], [4, TokenClass::String as u32]]);
    assert_eq!(runs("../nothing").await, [[8, TokenClass::Plain as u32]]);
    ambit.post("/api/highlight", json!({ "code": "x" })).await.fails(400, "language");
}

#[tokio::test]
async fn a_sign_in_link_becomes_a_code_and_is_never_logged_or_quoted() {
    let mut ambit = Ambit::unstarted().await;
    ambit.env.push(("AMBIT_LOG".into(), "trace".into()));
    ambit.restart().await;
    let link = "http://192.168.1.20:7317/#token=MARKER";
    let code: QrCode = ambit.post("/api/sign-in-code", json!({ "link": link })).await.ok();
    // Three corners of every QR code are dark.
    for (x, y) in [(0, 0), (code.size - 1, 0), (0, code.size - 1)] {
        assert!(code.path.contains(&format!("M{x} {y}h")));
    }
    let too_long = ambit.post("/api/sign-in-code", json!({ "link": link.repeat(100) })).await;
    too_long.fails(400, "shorter");
    assert!(!too_long.text.contains("MARKER") && !ambit.log().contains("MARKER"));
}
