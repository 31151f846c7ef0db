//! The file tools, `httpFetch`, and the page's views of a project.

mod fetch;
mod git;
mod read;
mod rules;
mod search;
mod views;
mod write;

use std::path::Path;

use ambit_shared::event::{Outcome, ToolResult};

use crate::support::*;

#[track_caller]
fn done(result: ToolResult) -> String {
    assert_eq!(result.outcome, Outcome::Done, "{}", result.text);
    result.text
}

#[track_caller]
fn fails(result: ToolResult, words: &str) {
    assert_eq!(result.outcome, Outcome::Failed, "{}", result.text);
    assert!(result.text.contains(words), "no {words:?} in {}", result.text);
}

#[track_caller]
fn refused(result: ToolResult, rule: &str) {
    assert_eq!((result.outcome, result.rule.as_str()), (Outcome::Refused, rule), "{}: {}", result.subject, result.text);
}

async fn read(session: &Session<'_>, path: &str) -> ToolResult {
    session.run("readFile", json!({ "path": path })).await
}

async fn write(session: &Session<'_>, path: &str, content: &str) -> ToolResult {
    session.run("writeFile", json!({ "path": path, "content": content })).await
}

async fn edit(session: &Session<'_>, path: &str, old: &str, new: &str) -> ToolResult {
    session.run("editFile", json!({ "path": path, "oldText": old, "newText": new })).await
}

async fn search(session: &Session<'_>, pattern: &str) -> String {
    done(session.run("searchFiles", json!({ "pattern": pattern })).await)
}

/// One of the `/api/project` routes, for the folder `cwd`.
async fn view(ambit: &Ambit, route: &str, cwd: &Path, query: &[(&str, &str)]) -> Answer {
    let mut encoded = url::form_urlencoded::Serializer::new(String::new());
    let query = encoded.append_pair("cwd", cwd.to_str().unwrap()).extend_pairs(query).finish();
    ambit.get(&format!("/api/project/{route}?{query}")).await
}

fn link(ambit: &Ambit, name: &str, target: impl AsRef<Path>) {
    std::os::unix::fs::symlink(target, ambit.project.join(name)).unwrap();
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
