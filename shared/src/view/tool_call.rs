//! A tool call: one quiet line that opens. A refusal cannot be folded away, and a diff starts open.

use leptos::prelude::*;

use super::controls::action_button;
use super::entry::images;
use super::output::legible;
use super::{Action, Diff, DiffStat, Icon, Tone, callout, file_path, fold, tag};
use crate::event::{Access, Effect, FileChange, Outcome, ToolResult};
use crate::tool;

/// How much of a running call's output is drawn. Its result has the rest.
const LIVE_OUTPUT_BYTES: usize = 8 << 10;

pub(super) fn tool_result(result: ToolResult) -> AnyView {
    if matches!(result.outcome, Outcome::NotAllowed | Outcome::Refused) {
        return refusal(result);
    }
    let moved_aside = result.effects.iter().filter_map(|effect| {
        let Effect::MovedAside { path, to } = effect else { return None };
        let words = format!("The command made {path}, which is a protected path. It was moved to {to}.");
        Some(callout(Tone::Warning, Icon::Shield, words.into_any(), None))
    });
    let moved_aside = moved_aside.collect_view();
    let summary = view! { {headline(&result.name, &result.subject)}{marks(&result)} }.into_any();
    let open = changed_files(&result).next().is_some();
    view! { <div class="tool">{fold(open, summary, move || body(&result))}{moved_aside}</div> }.into_any()
}

#[component]
pub fn RunningCallView(name: String, subject: String, #[prop(into)] output: Signal<String>) -> impl IntoView {
    let tail = move || {
        let output = output.read();
        legible(&output[output.ceil_char_boundary(output.len().saturating_sub(LIVE_OUTPUT_BYTES))..])
    };
    let has_output = Memo::new(move |_| !output.read().is_empty());
    let live = move || view! { <pre class="output live" tabindex="0"><span>{tail}</span></pre> };
    view! {
        <div class="entry tool">
            <div class="tool-line">
                {headline(&name, &subject)}
                <span class="spinner" role="img" aria-label="Running"></span>
            </div>
            {move || has_output.get().then(live)}
        </div>
    }
}

fn headline(name: &str, subject: &str) -> AnyView {
    let icon = match name {
        tool::READ_FILE => Icon::File,
        tool::LIST_FILES => Icon::Folder,
        tool::SEARCH_FILES => Icon::Search,
        tool::WRITE_FILE | tool::EDIT_FILE => Icon::Pencil,
        tool::HTTP_FETCH => Icon::Globe,
        tool::BASH => Icon::Terminal,
        _ => Icon::Plug,
    };
    let subject = match icon {
        Icon::File | Icon::Pencil => file_path(subject.to_owned()),
        _ => view! { <span class="subject">{subject.to_owned()}</span> }.into_any(),
    };
    view! { {icon.view()}<span class="tool-name">{name.to_owned()}</span>" "{subject} }.into_any()
}

fn changed_files(result: &ToolResult) -> impl Iterator<Item = &FileChange> {
    result.effects.iter().filter_map(|effect| match effect {
        Effect::FileChanged(change) => Some(change),
        _ => None,
    })
}

/// What is unusual about a command: more access than the sandbox's, or an exit code other than 0.
pub(super) fn command_marks(access: Access, exit_code: Option<i32>) -> Vec<AnyView> {
    let access = match access {
        Access::Sandboxed => None,
        Access::Network => Some("network"),
        Access::Host => Some("no sandbox"),
    };
    let exit = exit_code.filter(|&code| code != 0).map(|code| tag(Tone::Danger, &format!("exit {code}")));
    access.map(|words| tag(Tone::Warning, words)).into_iter().chain(exit).collect()
}

fn marks(result: &ToolResult) -> Vec<AnyView> {
    let mut marks = Vec::new();
    let mut failure_shown = false;
    for effect in &result.effects {
        match *effect {
            Effect::FileChanged(FileChange { added, removed, .. }) => {
                marks.push(view! { <DiffStat added removed /> }.into_any());
            }
            Effect::CommandRun(ref run) => {
                failure_shown = run.exit_code.is_some_and(|code| code != 0);
                marks.extend(command_marks(run.access, run.exit_code));
            }
            _ => {}
        }
    }
    match result.outcome {
        Outcome::Failed if !failure_shown => marks.push(tag(Tone::Danger, "failed")),
        Outcome::Cancelled => marks.push(tag(Tone::Plain, "stopped")),
        _ => {}
    }
    marks
}

fn body(result: &ToolResult) -> AnyView {
    let diffs: Vec<_> = changed_files(result).map(|change| view! { <Diff diff=change.diff.clone() /> }).collect();
    let text = (diffs.is_empty() || result.outcome != Outcome::Done).then(|| {
        let text = if result.text.is_empty() { "No output." } else { &result.text };
        let text = if result.name == tool::BASH { legible(text) } else { text.to_owned() };
        view! { <pre class="output" tabindex="0">{text}</pre> }
    });
    view! { {diffs}{text}{images(&result.images)} }.into_any()
}

fn refusal(ToolResult { name, subject, outcome, text, .. }: ToolResult) -> AnyView {
    let words = view! {
        <strong>"Refused"</strong>
        " "
        <span class="refused-call">{format!("{name} {subject}")}</span>
        <p>{text.trim_prefix("Refused: ").to_owned()}</p>
    };
    let offer = (outcome == Outcome::NotAllowed).then(|| {
        let switch = action_button("small", Icon::Sliders, "Switch it on", Action::SwitchOn { tool: name.clone() });
        let fork = action_button("small", Icon::Branch, "Continue with more tools", Action::MoreTools { tool: name });
        vec![switch, fork].into_any()
    });
    callout(Tone::Danger, Icon::Ban, words.into_any(), offer)
}
