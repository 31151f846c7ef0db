//! The account of what a session was allowed and what it did.

use std::sync::Arc;

use leptos::prelude::*;

use super::preset::tool_set;
use super::tool_call::command_marks;
use super::{DiffStat, Hooks, Icon, Tone, callout, fold, tag};
use crate::api::{HostAccess, Sandbox};
use crate::receipt::{Receipt, SINCE_THE_FORK};

/// A longer list goes on in folds of this many rows, which the page builds only when they are opened.
const ROWS: usize = 200;

type Row = fn(&Receipt, usize) -> AnyView;

#[component]
pub fn ReceiptView(receipt: Receipt) -> impl IntoView {
    let receipt = Arc::new(receipt);
    let refused = receipt.decisions.iter().filter(|ruling| !ruling.allowed).count();
    let figures = [
        ("Refused", refused),
        ("Files changed", receipt.files_changed.len()),
        ("Hosts contacted", receipt.hosts.len()),
        ("Commands run", receipt.commands.len()),
    ];
    let figures = figures.map(|(name, count)| view! { <div><dt>{name}</dt><dd>{count.to_string()}</dd></div> });
    let sections: [(&str, usize, Row); 5] = [
        ("Switches", receipt.switches.len(), switch),
        ("Files changed", receipt.files_changed.len(), file),
        ("Hosts contacted", receipt.hosts.len(), |receipt, index| subject(&receipt.hosts[index])),
        ("Commands run", receipt.commands.len(), command),
        ("Decisions", receipt.decisions.len(), decision),
    ];
    let sections = sections.into_iter().filter(|&(_, count, _)| count > 0);
    view! {
        <div class="receipt">
            <dl class="receipt-figures">{Vec::from(figures)}</dl>
            <dl class="receipt-facts">
                {receipt.forked_from.is_some().then(|| view! { <dt>"Covers"</dt><dd>{SINCE_THE_FORK}</dd> })}
                <dt>"Folder"</dt><dd>{subject(&receipt.cwd)}</dd>
                <dt>"Granted"</dt><dd>{every_tool(&receipt.granted_tools)}</dd>
                <dt>"Active now"</dt><dd>{every_tool(&receipt.active_tools)}</dd>
            </dl>
            <SandboxView sandbox=receipt.sandbox.clone() />
            {sections.map(|(title, count, row)| section(title, count, &receipt, row)).collect_view()}
        </div>
    }
}

/// How shell commands are confined.
#[component]
pub fn SandboxView(sandbox: Sandbox) -> impl IntoView {
    let (tone, icon, title) = match sandbox.available {
        true => (Tone::Plain, Icon::Shield, "Shell commands run in a sandbox"),
        false => (Tone::Warning, Icon::Alert, "There is no sandbox for shell commands"),
    };
    let outside = match sandbox.host_access {
        HostAccess::Ask => "A command outside the sandbox needs your approval.",
        HostAccess::Allow => "The config lets commands run outside the sandbox without asking.",
        HostAccess::Deny => "The config forbids commands outside the sandbox.",
    };
    let words = view! { <strong>{title}</strong><p>{sandbox.detail}</p><p>{outside}</p> };
    callout(tone, icon, words.into_any(), None)
}

fn section(title: &'static str, count: usize, receipt: &Arc<Receipt>, row: Row) -> AnyView {
    let parts = (0..count).step_by(ROWS).map(|start| {
        let (receipt, end) = (receipt.clone(), count.min(start + ROWS));
        let rows = move || {
            let rows = (start..end).map(|index| view! { <li>{row(&receipt, index)}</li> });
            view! { <ul>{rows.collect_view()}</ul> }.into_any()
        };
        if start == 0 { rows() } else { fold(false, format!("{} to {end}", start + 1).into_any(), rows) }
    });
    view! { <h3>{title}</h3>{parts.collect_view()} }.into_any()
}

fn every_tool(tools: &[String]) -> AnyView {
    tool_set(tools, |tools| tools.join(", "))
}

fn subject(text: &str) -> AnyView {
    view! { <span class="subject">{text.to_owned()}</span> }.into_any()
}

fn time(at: u64) -> Option<AnyView> {
    Hooks::current().time.map(|words| view! { <span class="receipt-time">{words(at)}</span> }.into_any())
}

fn switch(receipt: &Receipt, index: usize) -> AnyView {
    let switch = &receipt.switches[index];
    view! { <div>{every_tool(&switch.active_tools)}</div>{time(switch.at)} }.into_any()
}

fn file(receipt: &Receipt, index: usize) -> AnyView {
    let file = &receipt.files_changed[index];
    let undone = file.undone.then(|| tag(Tone::Plain, "undone"));
    view! { {subject(&file.path)}{undone}<DiffStat added=file.added removed=file.removed /> }.into_any()
}

fn command(receipt: &Receipt, index: usize) -> AnyView {
    let run = &receipt.commands[index];
    view! { {subject(&run.command)}{command_marks(run.access, run.exit_code)} }.into_any()
}

fn decision(receipt: &Receipt, index: usize) -> AnyView {
    let ruling = &receipt.decisions[index];
    let (tone, verdict) = if ruling.allowed { (Tone::Success, "Allowed") } else { (Tone::Danger, "Refused") };
    view! {
        {tag(tone, verdict)}
        <div>
            {subject(format!("{} {}", ruling.tool, ruling.subject).trim())}
            <p>{ruling.rule.clone()}</p>
        </div>
        {time(ruling.at)}
    }
    .into_any()
}
