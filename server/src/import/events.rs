//! One branch of a pi session, as a log of our events.

use std::collections::HashMap;

use ambit_shared::api::Reasoning;
use ambit_shared::event::{
    AssistantMessage, Event, Granted, Halt, HaltCause, ImageRef, Outcome, ToolResult, Usage, UserMessage,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::format::{Block, Content, Entry, Injected, Message, Reply};
use super::tools;
use super::tree::{Node, id_at};
use crate::agent::subject_of;
use crate::host::image_type;
use crate::store::{Commit, Logged, StoredImage};

#[derive(Default)]
pub struct Log<'a> {
    /// It lacks the session's key, id, folder and grant.
    pub commit: Commit,
    /// For each of pi's entries, the last of ours before it.
    preceded_by: HashMap<&'a str, u32>,
    /// By call id.
    subjects: HashMap<String, String>,
}

impl<'a> Log<'a> {
    pub fn of(branch: &[&'a Node], tools: Vec<String>, parent: Option<String>, started_at: u64) -> Self {
        let mut log = Self::default();
        log.push(started_at, Event::Granted(Granted { active: tools.clone(), tools, parent, ..Granted::default() }));
        let edits: HashMap<_, _> = branch.iter().filter_map(|node| context_edit(&node.entry)).collect();
        for node in branch {
            log.preceded_by.insert(&node.id, log.commit.record.progress.last_seq);
            let event = match edits.get(node.id.as_str()) {
                Some(None) => log.event(&node.entry, None).map(kept_from_model),
                edit => log.event(&node.entry, edit.copied().flatten()),
            };
            event.into_iter().for_each(|event| log.push(node.at, event));
        }
        log
    }

    fn push(&mut self, at: u64, event: Event) {
        let entry = self.commit.record.append(at, event);
        self.commit.entries.push(Logged { entry, replay: None });
    }

    fn event(&mut self, entry: &Entry, replacement: Option<&Content>) -> Option<Event> {
        let progress = &mut self.commit.record.progress;
        if let Entry::Compaction { usage, .. } | Entry::BranchSummary { usage, .. } | Entry::Usage { usage } = entry
            && let Some(usage) = counted(usage)
        {
            progress.usage = progress.usage.plus(usage);
        }
        match entry {
            Entry::Message { message } => return self.message(message, replacement),
            Entry::CustomMessage(injected) => return self.injected(injected, replacement),
            Entry::BranchSummary { summary, .. } => {
                return Some(said(format!("[pi] A summary of a branch that was left:\n\n{summary}")));
            }
            Entry::Compaction { summary, first_kept_entry_id, first_kept_entry_index, .. } => {
                let first_kept = first_kept_entry_id.clone().or(first_kept_entry_index.map(id_at));
                let through = first_kept.and_then(|id| self.preceded_by.get(id.as_str()).copied());
                let through = through.unwrap_or(progress.last_seq).max(progress.compacted_through);
                return Some(Event::Compacted { summary: summary.clone(), through });
            }
            Entry::ModelChange { provider, model_id } => progress.model = format!("{provider}/{model_id}"),
            Entry::ThinkingLevelChange { thinking_level } => progress.reasoning = reasoning(thinking_level),
            _ => {}
        }
        None
    }

    fn message(&mut self, message: &Message, replacement: Option<&Content>) -> Option<Event> {
        Some(match message {
            Message::User { content } => self.user(replacement.unwrap_or(content)),
            Message::Assistant(reply) => self.assistant(reply, replacement.unwrap_or(&reply.content)),
            Message::ToolResult { tool_call_id, tool_name, content, is_error } => {
                let content = replacement.unwrap_or(content);
                Event::Tool(ToolResult {
                    call_id: tool_call_id.clone(),
                    name: tools::our_name(tool_name).unwrap_or(tool_name).to_owned(),
                    subject: self.subjects.remove(tool_call_id).unwrap_or_default(),
                    outcome: if *is_error { Outcome::Failed } else { Outcome::Done },
                    rule: "run by pi, before the import".to_owned(),
                    text: content.text(),
                    images: self.images(content),
                    effects: Vec::new(),
                })
            }
            Message::BashExecution { command, output, exclude_from_context } => {
                let event = said(format!("[pi] The user ran a command.\n\n````\n$ {command}\n{output}\n````"));
                if *exclude_from_context { kept_from_model(event) } else { event }
            }
            Message::Custom(injected) => return self.injected(injected, replacement),
            Message::System(_) | Message::Other => return None,
        })
    }

    /// What an extension hid from the user steered that extension's own tools, and is left out.
    fn injected(&mut self, injected: &Injected, replacement: Option<&Content>) -> Option<Event> {
        injected.display.then(|| self.user(replacement.unwrap_or(&injected.content)))
    }

    fn user(&mut self, content: &Content) -> Event {
        Event::User(UserMessage { text: content.text(), images: self.images(content), tool_names: None })
    }

    fn assistant(&mut self, reply: &Reply, content: &Content) -> Event {
        let halt = match reply.stop_reason.as_deref() {
            Some("aborted") => Some((HaltCause::Stopped, "Stopped.")),
            Some("error") => Some((HaltCause::Failed, reply.error_message.as_deref().unwrap_or("The request failed."))),
            _ => None,
        };
        // pi runs no call of a reply that ended early.
        let calls = content.blocks().iter().filter(|_| halt.is_none()).filter_map(|block| match block {
            Block::ToolCall { id, name, arguments } => Some(tools::our_call(id, name, arguments)),
            _ => None,
        });
        let calls: Vec<_> = calls.collect();
        self.subjects.extend(calls.iter().map(|call| (call.id.clone(), subject_of(call))));
        let model = &mut self.commit.record.progress.model;
        if let (Some(provider), Some(name)) = (&reply.provider, &reply.model) {
            *model = format!("{provider}/{name}");
        }
        Event::Assistant(AssistantMessage {
            text: content.text(),
            reasoning: content.thinking(),
            calls,
            model: model.clone(),
            usage: counted(&reply.usage),
            halt: halt.map(|(cause, message)| Halt { cause, message: message.to_owned() }),
        })
    }

    /// Only the types that Ambit itself accepts, told by content: a provider refuses a mislabelled image.
    fn images(&mut self, content: &Content) -> Vec<ImageRef> {
        let images = content.blocks().iter().filter_map(|block| {
            let Block::Image { data } = block else { return None };
            let bytes = BASE64_STANDARD.decode(data).ok()?;
            Some(StoredImage::new(image_type(&bytes)?.to_owned(), bytes))
        });
        let first = self.commit.images.len();
        self.commit.images.extend(images);
        self.commit.images[first..].iter().map(|image| image.reference.clone()).collect()
    }
}

fn context_edit(entry: &Entry) -> Option<(&str, Option<&Content>)> {
    let Entry::ContextEdit { target_id, replacement } = entry else { return None };
    Some((target_id, replacement.as_ref().map(|replacement| &replacement.content)))
}

fn said(text: String) -> Event {
    Event::User(UserMessage { text, ..UserMessage::default() })
}

/// A notice is shown to the user, and never sent to a model.
fn kept_from_model(event: Event) -> Event {
    match event {
        Event::User(UserMessage { text, .. })
        | Event::Assistant(AssistantMessage { text, .. })
        | Event::Tool(ToolResult { text, .. }) => Event::Notice { text: format!("Kept from the model in pi: {text}") },
        other => other,
    }
}

/// pi records "off" for every model that does not reason, so that is no choice of the user's.
fn reasoning(level: &str) -> Reasoning {
    match level {
        "minimal" | "low" => Reasoning::Low,
        "medium" => Reasoning::Medium,
        "high" | "xhigh" | "max" => Reasoning::High,
        _ => Reasoning::Auto,
    }
}

/// pi records a cost of 0 for a model whose price it does not know.
fn counted(usage: &Value) -> Option<Usage> {
    let count = |key: &str| usage[key].as_f64().unwrap_or(0.0) as u64;
    let dollars = usage["cost"]["total"].as_f64().filter(|dollars| *dollars > 0.0);
    let usage = Usage {
        input: count("input"),
        output: count("output"),
        cache_read: count("cacheRead"),
        cache_write: count("cacheWrite"),
        cost_micros: dollars.map(|dollars| (dollars * 1e6).round() as u64),
    };
    (usage.tokens() > 0).then_some(usage)
}
