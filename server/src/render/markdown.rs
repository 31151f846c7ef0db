//! The export as Markdown. All text from users, models and tools goes through [`super::inert`].

use ambit_shared::event::{Access, AssistantMessage, Decision, Effect, Entry, Event, ImageRef, Outcome, ToolResult};
use ambit_shared::receipt::{Receipt, SINCE_THE_FORK};

use super::inert::{fenced, plain, prose};
use super::{title_or_default, utc};

pub fn markdown(title: &str, entries: &[Entry], receipt: &Receipt) -> String {
    let mut file = File::default();
    file.block(format!("# {}", plain(title_or_default(title))));
    entries.iter().for_each(|entry| file.event(&entry.event));
    file.receipt(receipt);
    file.text
}

#[derive(Default)]
struct File {
    text: String,
}

impl File {
    fn block(&mut self, block: impl AsRef<str>) {
        self.text.extend([if self.text.is_empty() { "" } else { "\n" }, block.as_ref(), "\n"]);
    }

    fn note(&mut self, words: impl AsRef<str>) {
        self.block(format!("> {}", plain(words.as_ref())));
    }

    /// Prose always follows a heading, which ends any list or quote that it could otherwise run on from.
    fn section(&mut self, heading: &str, text: &str) {
        self.block(format!("## {heading}"));
        if !text.is_empty() {
            self.block(prose(text));
        }
    }

    fn list(&mut self, heading: &str, items: impl Iterator<Item = String>) {
        let items: Vec<_> = items.map(|item| format!("- {}", plain(&item))).collect();
        if !items.is_empty() {
            self.block(format!("### {heading}"));
            self.block(items.join("\n"));
        }
    }

    fn images(&mut self, images: &[ImageRef]) {
        if !images.is_empty() {
            self.note(format!("Images left out: {}. The HTML export has them.", images.len()));
        }
    }

    fn event(&mut self, event: &Event) {
        match event {
            Event::Granted(granted) => self.note(format!("Started with {}.", listed(&granted.active))),
            Event::User(message) => {
                self.section("You", &message.text);
                self.images(&message.images);
            }
            Event::Assistant(reply) => self.reply(reply),
            Event::Tool(result) => self.tool(result),
            Event::Switched { tools } => self.note(format!("Tools switched to {}.", listed(tools))),
            Event::Decided(decided) => {
                let verb = if decided.decision == Decision::Deny { "denied" } else { "allowed" };
                self.note(format!("You {verb}: {} {}", decided.approval.subject, decided.reason).trim_end());
            }
            Event::Withdrawn { scope } => self.note(format!("You withdrew the approval for {}.", scope.describe())),
            Event::Changes { files, .. } => {
                self.list("Files changed", files.iter().map(|file| sized(&file.path, file.added, file.removed)));
            }
            Event::Undone(undone) => {
                self.list("Restored", undone.restored.iter().cloned());
                self.list("Not undone, because of a later edit", undone.conflicts.iter().cloned());
            }
            Event::Compacted { summary, .. } => self.section("Summary of the earlier messages", summary),
            Event::Notice { text } => self.note(text),
        }
    }

    fn reply(&mut self, reply: &AssistantMessage) {
        if !reply.reasoning.is_empty() {
            self.section("Reasoning", &reply.reasoning);
        }
        if !reply.text.is_empty() || reply.halt.is_some() {
            self.section("Assistant", &reply.text);
        }
        if let Some(halt) = &reply.halt {
            self.note(&halt.message);
        }
    }

    fn tool(&mut self, result: &ToolResult) {
        let outcome = match result.outcome {
            Outcome::Done => "Tool",
            Outcome::Failed => "Failed",
            Outcome::NotAllowed | Outcome::Refused => "Refused",
            Outcome::Cancelled => "Stopped",
        };
        self.block(format!("### {outcome}: {} {}", plain(&result.name), plain(&result.subject)));
        self.block(fenced("text", &result.text));
        self.images(&result.images);
        for effect in &result.effects {
            match effect {
                Effect::FileChanged(change) => self.block(fenced("diff", &change.diff)),
                Effect::MovedAside { path, to } => self.note(format!("The protected path {path} was moved to {to}.")),
                Effect::HostContacted { .. } | Effect::CommandRun(_) => {}
            }
        }
    }

    fn receipt(&mut self, receipt: &Receipt) {
        self.block("## Receipt");
        let facts = [
            format!("Folder: {}", receipt.cwd),
            format!("Granted: {}", listed(&receipt.granted_tools)),
            format!("Active now: {}", listed(&receipt.active_tools)),
            format!("Sandbox: {}", receipt.sandbox.detail),
        ];
        let covers = receipt.forked_from.as_ref().map(|_| format!("Covers: {SINCE_THE_FORK}"));
        self.list("Session", covers.into_iter().chain(facts));
        let switches = receipt.switches.iter();
        self.list("Switches", switches.map(|switch| format!("{}: {}", utc(switch.at), listed(&switch.active_tools))));
        let files = receipt
            .files_changed
            .iter()
            .map(|file| sized(&file.path, file.added, file.removed) + if file.undone { ", undone" } else { "" });
        self.list("Files changed", files);
        self.list("Hosts contacted", receipt.hosts.iter().cloned());
        let commands = receipt.commands.iter().map(|run| {
            let access = match run.access {
                Access::Sandboxed => "Sandboxed",
                Access::Network => "With network",
                Access::Host => "No sandbox",
            };
            format!("{access}: {}", run.command)
        });
        self.list("Commands run", commands);
        let decisions = receipt.decisions.iter().map(|ruling| {
            let verdict = if ruling.allowed { "allowed" } else { "refused" };
            format!("{}: {verdict} {} {} ({})", utc(ruling.at), ruling.tool, ruling.subject, ruling.rule)
        });
        self.list("Decisions", decisions);
    }
}

fn listed(tools: &[String]) -> String {
    if tools.is_empty() { "no tools".to_owned() } else { tools.join(", ") }
}

fn sized(path: &str, added: u32, removed: u32) -> String {
    format!("{path} (+{added} −{removed})")
}
