//! The account of what a session was allowed and what it did, folded from its log.

use serde::{Deserialize, Serialize};

use crate::api::Sandbox;
use crate::event::{CommandRun, Decision, Effect, Entry, Event, FileChange, Outcome};

/// What a fork's receipt says of itself.
pub const SINCE_THE_FORK: &str = "Only what happened since the fork. The rest is on the earlier session’s receipt.";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub session_id: String,
    pub cwd: String,
    /// The session whose own receipt has what happened before this one was forked from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forked_from: Option<String>,
    /// As granted when the session was made.
    pub granted_tools: Vec<String>,
    /// Now, under the server's ceiling.
    pub active_tools: Vec<String>,
    pub switches: Vec<Switch>,
    pub decisions: Vec<Ruling>,
    pub files_changed: Vec<ChangedFile>,
    pub hosts: Vec<String>,
    pub commands: Vec<CommandRun>,
    pub sandbox: Sandbox,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Switch {
    pub at: u64,
    pub active_tools: Vec<String>,
}

/// One decision, by a rule or by the user.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Ruling {
    pub at: u64,
    pub tool: String,
    pub subject: String,
    pub allowed: bool,
    pub rule: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ChangedFile {
    pub path: String,
    pub added: u32,
    pub removed: u32,
    /// Whether its latest change was undone.
    pub undone: bool,
}

impl Receipt {
    /// Folds the session's own part of `entries`: the history that a fork copied is on its parent's receipt.
    pub fn fold(
        session_id: String,
        cwd: String,
        active_tools: Vec<String>,
        sandbox: Sandbox,
        entries: &[Entry],
    ) -> Self {
        let start = entries.iter().rposition(|entry| matches!(entry.event, Event::Granted(_))).unwrap_or(0);
        let (mut granted_tools, mut switches, mut decisions, mut commands) = (vec![], vec![], vec![], vec![]);
        let mut files = std::collections::BTreeMap::<&str, ChangedFile>::new();
        let mut forked_from = None;
        let mut hosts = std::collections::BTreeSet::new();
        // The user's answers whose calls have not ended. A call that ends as answered is not a second decision.
        let mut answered = Vec::new();
        for &Entry { at, ref event, .. } in &entries[start..] {
            let mut rule = |tool: &str, subject: &str, allowed, rule| {
                decisions.push(Ruling { at, tool: tool.to_owned(), subject: subject.to_owned(), allowed, rule });
            };
            match event {
                Event::Granted(granted) => {
                    granted_tools.clone_from(&granted.tools);
                    forked_from = granted.parent.clone().filter(|_| start > 0);
                    if granted.active != granted.tools {
                        switches.push(Switch { at, active_tools: granted.active.clone() });
                    }
                }
                Event::Switched { tools } => switches.push(Switch { at, active_tools: tools.clone() }),
                Event::Decided(decided) => {
                    let approval = &decided.approval;
                    let words = match decided.decision {
                        Decision::Once => "you approved it once".to_owned(),
                        Decision::Session => format!("you approved {} for the session", approval.scope.describe()),
                        Decision::Deny => "you denied it".to_owned(),
                    };
                    let allowed = decided.decision != Decision::Deny;
                    answered.push((&approval.tool, &approval.subject, allowed));
                    rule(&approval.tool, &approval.subject, allowed, words);
                }
                Event::Withdrawn { scope } => {
                    rule("", &scope.describe(), false, "you withdrew the approval".to_owned())
                }
                Event::Tool(result) => {
                    let allowed = !matches!(result.outcome, Outcome::NotAllowed | Outcome::Refused);
                    match answered.iter().position(|answer| *answer == (&result.name, &result.subject, allowed)) {
                        Some(place) => drop(answered.swap_remove(place)),
                        None => rule(&result.name, &result.subject, allowed, result.rule.clone()),
                    }
                    for effect in &result.effects {
                        match effect {
                            Effect::FileChanged(change) => {
                                let file = files.entry(&change.path).or_default();
                                *file = ChangedFile {
                                    path: change.path.clone(),
                                    added: file.added + change.added,
                                    removed: file.removed + change.removed,
                                    undone: false,
                                };
                            }
                            Effect::HostContacted { host } => drop(hosts.insert(host.clone())),
                            Effect::CommandRun(command) => commands.push(command.clone()),
                            Effect::MovedAside { path, to } => {
                                rule(&result.name, path, false, format!("protected path, moved to {to}"));
                            }
                        }
                    }
                }
                Event::Assistant(_) => answered.clear(),
                // A crash can lose the result of a write, and not the record of its bytes.
                Event::Changes { files: changes, .. } => {
                    for FileChange { path, added, removed, .. } in changes {
                        let file = ChangedFile { path: path.clone(), added: *added, removed: *removed, undone: false };
                        files.entry(path).or_insert(file).undone = false;
                    }
                }
                Event::Undone(undone) => {
                    for path in &undone.restored {
                        if let Some(file) = files.get_mut(path.as_str()) {
                            file.undone = true;
                        }
                    }
                }
                _ => {}
            }
        }
        let (files_changed, hosts) = (files.into_values().collect(), hosts.into_iter().collect());
        Self {
            session_id,
            cwd,
            forked_from,
            granted_tools,
            active_tools,
            switches,
            decisions,
            files_changed,
            hosts,
            commands,
            sandbox,
        }
    }
}
