//! A call that waits for the user. The card never takes the focus, so a key meant for the composer approves nothing.

use ambit_shared::event::{Approval, Decision, Scope};
use ambit_shared::view::Icon;
use leptos::ev::{MouseEvent, SubmitEvent};
use leptos::prelude::*;

use crate::browser::dom;
use crate::components::composer::MESSAGE_ID;
use crate::state::App;

/// A command of this length is in view as a whole, also on a phone.
const SHORT_CHARS: usize = 120;

pub fn card(Approval { id, tool, subject, scope }: Approval) -> AnyView {
    let app = App::get();
    let (id, reason) = (StoredValue::new(id), StoredValue::new(String::new()));
    let decide = move |decision| {
        let reason = if decision == Decision::Deny { reason.get_value() } else { String::new() };
        app.decide(&id.get_value(), decision, reason);
        dom::focus_unless_touch(MESSAGE_ID);
    };
    let deny = move |event: SubmitEvent| {
        event.prevent_default();
        decide(Decision::Deny);
    };
    let question = match &scope {
        Scope::Fetch { host } => format!("Fetch from {host}?"),
        Scope::ShellNetwork => "Run this with network access?".to_owned(),
        Scope::ShellHost => "Run this outside the sandbox, with all of your access?".to_owned(),
    };
    // A long command scrolls, and its end must not go unnoticed.
    let source = match (subject.lines().count(), subject.chars().count()) {
        (0 | 1, ..=SHORT_CHARS) => tool,
        (0 | 1, chars) => format!("{tool}, {chars} characters"),
        (lines, _) => format!("{tool}, {lines} lines"),
    };
    // The second half of a double click would land on the next card, which nobody has read.
    let allow = move |class: &'static str, label: &'static str, decision| {
        let on_click = move |click: MouseEvent| {
            if click.detail() < 2 {
                decide(decision);
            }
        };
        view! { <button type="button" class=class on:click=on_click>{label}</button> }
    };
    view! {
        <section class="approval" aria-label="Approval">
            <h2>{Icon::Shield.view()}<span>{question}</span><span class="tag">{source}</span></h2>
            <pre tabindex="0">{unmasked(&subject)}</pre>
            <div class="approval-actions">
                {allow("primary", "Allow once", Decision::Once)}
                {allow("", "Allow for this session", Decision::Session)}
                <form on:submit=deny>
                    <input
                        aria-label="Reason, for the model"
                        placeholder="Reason (optional)"
                        on:input=move |event| reason.set_value(event_target_value(&event))
                    />
                    <button class="danger">"Deny"</button>
                </form>
            </div>
            <p>{format!("“For this session” allows {} until you withdraw it.", scope.describe())}</p>
        </section>
    }
    .into_any()
}

/// Spells out the characters that would hide or reorder part of a command.
fn unmasked(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        let invisible = matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
        if invisible || (c.is_control() && c != '\n' && c != '\t') {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}
