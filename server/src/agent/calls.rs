//! Running the tool calls of one reply.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::AssertUnwindSafe;

use ambit_shared::api::RunningCall;
use ambit_shared::event::{Outcome, ToolCall, ToolResult};
use ambit_shared::tool;
use futures::{FutureExt, StreamExt, stream};
use serde_json::Value;

use super::loop_guard::Attempt;
use super::{Abort, Turn};
use crate::policy::Failure;
use crate::problem::Problem;
use crate::tools::Output;

const NOT_ALLOWED_RULE: &str = "not one of the run's tools";
const CALLS_AT_ONCE: usize = 16;
const SUBJECT_BYTES: usize = 8 << 10;
/// More than [`cut`] ever adds.
pub(super) const CUT_MARK_BYTES: usize = 50;

pub fn not_allowed(tool: &str) -> Failure {
    Failure::refused(NOT_ALLOWED_RULE, format!("tool not allowed: {tool}"))
}

/// Gives every call exactly one result, also after Stop.
///
/// Calls run side by side, except that a write waits for those before it and holds back those after it: a model
/// that edits a file and then tests it means them in that order.
pub async fn run_all(turn: &impl Turn, calls: &[ToolCall], broken: &[ToolCall]) -> Result<Vec<Attempt>, Abort> {
    let writes = |call: &ToolCall| call.name == tool::WRITE_FILE || call.name == tool::EDIT_FILE;
    let groups: Vec<_> = calls.chunk_by(|a, b| !writes(a) && !writes(b)).collect();
    let mut attempts = Vec::new();
    for group in groups {
        let runs: Vec<_> = group.iter().map(|call| run(turn, call)).collect();
        // Collected whole before any error is passed on, so that no tool is dropped in mid-run.
        let ended: Vec<_> = stream::iter(runs).buffer_unordered(CALLS_AT_ONCE).collect().await;
        attempts.extend(ended.into_iter().collect::<Result<Vec<_>, _>>()?);
    }
    for call in broken {
        let failure = if turn.tools().iter().any(|tool| tool.spec().name == call.name) {
            Failure::refused(
                "incomplete arguments",
                "Not run: the call's arguments were cut off or are not valid JSON. Send it again, in smaller parts if it was long.",
            )
        } else {
            not_allowed(&call.name)
        };
        attempts.push(record(turn, call, String::new(), Err(failure)).await?);
    }
    if turn.stop().is_cancelled() { Err(Abort::Stopped) } else { Ok(attempts) }
}

/// The argument that says what a call is about. For a plugin, that is all of them.
pub fn subject_of(call: &ToolCall) -> String {
    subject(call, &serde_json::from_str(&call.arguments).unwrap_or_default())
}

fn subject(call: &ToolCall, arguments: &Value) -> String {
    let subject = if tool::BUILT_IN.contains(&call.name.as_str()) {
        let keys: &[&str] = match call.name.as_str() {
            tool::BASH => &["command"],
            tool::HTTP_FETCH => &["url"],
            tool::SEARCH_FILES => &["pattern"],
            _ => &["path", "glob"],
        };
        keys.iter().find_map(|key| arguments[key].as_str()).unwrap_or_default()
    } else {
        &call.arguments
    };
    cut(subject.to_owned(), SUBJECT_BYTES)
}

async fn run(turn: &impl Turn, call: &ToolCall) -> Result<Attempt, Problem> {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let subject = subject(call, &arguments);
    // Looked up now, not when the model was asked: a switch binds the very next call.
    let outcome = match turn.tools().into_iter().find(|tool| tool.spec().name == call.name) {
        None => Err(not_allowed(&call.name)),
        Some(_) if turn.stop().is_cancelled() => {
            Err(Failure::Failed("Not run: the turn was stopped first.".to_owned()))
        }
        Some(tool) => {
            let (id, name) = (call.id.clone(), call.name.clone());
            let session = turn.begin_call(RunningCall { id, name, subject: subject.clone(), output: String::new() });
            let outcome = AssertUnwindSafe(tool.run(arguments, session)).catch_unwind().await;
            outcome.unwrap_or_else(|_| Err(Failure::Failed("The tool crashed. The server's log says why.".to_owned())))
        }
    };
    record(turn, call, subject, outcome).await
}

async fn record(
    turn: &impl Turn,
    call: &ToolCall,
    subject: String,
    ended: Result<Output, Failure>,
) -> Result<Attempt, Problem> {
    let (outcome, rule, output) = match ended {
        Ok(output) => (Outcome::Done, String::new(), output),
        Err(Failure::Refused { rule, message }) if rule == NOT_ALLOWED_RULE => {
            (Outcome::NotAllowed, rule, message.into())
        }
        Err(Failure::Refused { rule, message }) => (Outcome::Refused, rule, message.into()),
        Err(Failure::Failed(message)) if turn.stop().is_cancelled() => {
            (Outcome::Cancelled, String::new(), message.into())
        }
        Err(Failure::Failed(message)) => (Outcome::Failed, String::new(), message.into()),
    };
    let text = cut(output.text, Output::MAX_BYTES);
    let mut hasher = DefaultHasher::new();
    (&call.name, &call.arguments, &text).hash(&mut hasher);
    let attempt = Attempt { tool: call.name.clone(), fingerprint: hasher.finish(), failed: outcome != Outcome::Done };
    let (call_id, name) = (call.id.clone(), call.name.clone());
    turn.record_result(ToolResult { call_id, name, subject, outcome, rule, text, ..<_>::default() }, output.images)
        .await?;
    Ok(attempt)
}

/// Keeps both ends, since a long output's verdict is usually last.
pub(super) fn cut(text: String, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text;
    }
    let (head, tail) = (text.floor_char_boundary(max_bytes / 2), text.ceil_char_boundary(text.len() - max_bytes / 2));
    format!("{}\n[… {} bytes were cut here …]\n{}", &text[..head], tail - head, &text[tail..])
}
