//! pi's tools as ours. An imported session never gets more than its file shows.

use std::collections::BTreeSet;

use ambit_shared::event::ToolCall;
use ambit_shared::preset::ToolPreset;
use ambit_shared::tool::{BASH, BUILT_IN, EDIT_FILE, LIST_FILES, READ_FILE, SEARCH_FILES, WRITE_FILE};
use serde_json::Value;

use super::format::{Entry, Message};
use super::tree::{Node, Tree};

/// The entry in which pi-web records what the user picked.
const SELECTION: &str = "pi-web:tool-selection";

type Names<'a> = BTreeSet<&'a str>;

pub fn our_name(name: &str) -> Option<&'static str> {
    match name {
        "read" => Some(READ_FILE),
        "ls" | "find" => Some(LIST_FILES),
        "grep" => Some(SEARCH_FILES),
        "write" => Some(WRITE_FILE),
        "edit" => Some(EDIT_FILE),
        "bash" => Some(BASH),
        _ => None,
    }
}

/// The tools on record at the end of `branch`, or Read-only's if none are. Going back to an earlier branch does not
/// bring back a tool that the user has since switched off.
pub fn recorded(tree: &Tree, branch: &[&Node]) -> Vec<String> {
    let on_branch = at_end_of(branch);
    let last_pick = tree.nodes.iter().rev().find_map(|node| selection(&node.entry));
    let holds = |names: &Names, tool: &str| names.iter().any(|name| our_name(name) == Some(tool));
    let granted = BUILT_IN.into_iter().filter(|tool| {
        let only_reads = ToolPreset::ReadOnly.allows(tool);
        on_branch.as_ref().map_or(only_reads, |names| holds(names, tool))
            && last_pick.as_ref().is_none_or(|names| holds(names, tool))
            && (only_reads || !tree.lost_tool_record)
    });
    granted.map(str::to_owned).collect()
}

/// Whether a line that cannot be read looks like one that takes tools away.
pub fn may_narrow(line: &str) -> bool {
    [SELECTION, "toolsRemoved"].iter().any(|mark| line.contains(mark))
}

/// The user's pick counts if there is one, since pi may declare more to the model than was picked.
fn at_end_of<'a>(branch: &[&'a Node]) -> Option<Names<'a>> {
    let (mut picked, mut declared) = (None::<Names>, None::<Names>);
    for node in branch {
        picked = selection(&node.entry).or(picked);
        let Entry::Message { message: Message::System(change) } = &node.entry else { continue };
        if change.replace {
            declared = Some(Names::new());
        }
        for names in picked.iter_mut().chain(&mut declared) {
            names.retain(|name| change.tools_removed.iter().all(|tool| tool.name != *name));
        }
        if let Some(added) = &change.tools_added {
            declared.get_or_insert_default().extend(added.iter().map(|tool| tool.name.as_str()));
        }
    }
    picked.or(declared)
}

/// A pick in a shape that is not known counts as one of no tools.
fn selection(entry: &Entry) -> Option<Names<'_>> {
    let Entry::Custom { custom_type, data } = entry else { return None };
    (custom_type == SELECTION)
        .then(|| data["tools"].as_array().into_iter().flatten().filter_map(Value::as_str).collect())
}

/// An old call with our names for the tool and its arguments, as a model copies the calls that it sees.
pub fn our_call(id: &str, name: &str, arguments: &Value) -> ToolCall {
    let mut arguments = arguments.as_object().cloned().unwrap_or_default();
    let renamed = match name {
        "find" => arguments.remove("pattern").map(|pattern| ("glob".to_owned(), pattern)),
        "bash" => arguments.remove("timeout").map(|seconds| ("timeoutSeconds".to_owned(), seconds)),
        _ => None,
    };
    arguments.extend(renamed);
    if let ("edit", Some([Value::Object(only)])) =
        (name, arguments.get("edits").and_then(Value::as_array).map(Vec::as_slice))
    {
        arguments.extend(only.clone());
        arguments.remove("edits");
    }
    ToolCall {
        id: id.to_owned(),
        name: our_name(name).unwrap_or(name).to_owned(),
        arguments: Value::from(arguments).to_string(),
    }
}
