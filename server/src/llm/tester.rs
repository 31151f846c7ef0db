//! The preset tester: it turns a typed command into a real tool call, allowed or not, and reports what became of it.

use ambit_shared::event::ToolCall;
use ambit_shared::tool::{BASH, HTTP_FETCH, LIST_FILES, READ_FILE, SEARCH_FILES, WRITE_FILE};
use serde_json::{Value, json};

use super::{Message, Piece, Reply};

const HELP: &str = "I am Ambit's preset tester, not a language model. I turn a command into a real tool call, \
whether your preset allows it or not, so that you can watch the preset hold. Try one:

- `list`
- `read README.md`
- `search TODO`
- `write hello.txt: Hello`
- `fetch https://example.com`
- `run ls`

To chat with a real model, set up a provider in Settings.";

/// How the agent's own prompt to go on begins.
const CONTINUE: &str = "[Ambit] Continue";

const QUOTED_CHARS: usize = 2000;

pub fn answer(messages: &[Message], sink: &mut (dyn FnMut(Piece<'_>) + Send)) -> Reply {
    let (text, calls) = match messages.last() {
        Some(Message::ToolResult { name, text, is_error, .. }) => (report(name, text, *is_error), Vec::new()),
        _ if let Some((name, arguments)) = last_typed(messages).and_then(command) => {
            let id = format!("test_{}", messages.len());
            (String::new(), vec![ToolCall { id, name: name.to_owned(), arguments: arguments.to_string() }])
        }
        _ => (HELP.to_owned(), Vec::new()),
    };
    if !text.is_empty() {
        sink(Piece::Text(&text));
    }
    Reply { calls, ..Reply::default() }
}

/// After Continue, as with more tools, this is the command from before, which is so tried again.
fn last_typed(messages: &[Message]) -> Option<&str> {
    messages.iter().rev().find_map(|message| match message {
        Message::User { text, .. } if !text.starts_with(CONTINUE) => Some(text.as_str()),
        _ => None,
    })
}

fn command(message: &str) -> Option<(&'static str, Value)> {
    let message = message.trim();
    let message = message.strip_circumfix('`', '`').unwrap_or(message);
    let (verb, rest) = message.split_once(char::is_whitespace).unwrap_or((message, ""));
    Some(match (verb.to_lowercase().as_str(), rest.trim()) {
        ("list", "") => (LIST_FILES, json!({})),
        (_, "") => return None,
        ("list", path) => (LIST_FILES, json!({"path": path})),
        ("read", path) => (READ_FILE, json!({"path": path})),
        ("search", pattern) => (SEARCH_FILES, json!({"pattern": pattern})),
        ("write", rest) => {
            let (path, content) = rest.split_once(':')?;
            (WRITE_FILE, json!({"path": path.trim(), "content": content.trim_start()}))
        }
        ("fetch", url) if url.contains("://") => (HTTP_FETCH, json!({"url": url})),
        ("fetch", url) => (HTTP_FETCH, json!({"url": format!("https://{url}")})),
        ("run", command) => (BASH, json!({"command": command})),
        _ => return None,
    })
}

fn report(tool: &str, result: &str, is_error: bool) -> String {
    let outcome = if is_error { "did not go through" } else { "ran" };
    let quoted: String = result.chars().take(QUOTED_CHARS).collect();
    let cut = if quoted.len() < result.len() { "\n…" } else { "" };
    // A fence longer than any run of backticks in the result keeps all of it as text.
    let longest = quoted.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("Preset tester (not a language model): `{tool}` {outcome}.\n\n{fence}\n{}{cut}\n{fence}", quoted.trim_end())
}
