//! A call that waits for the user. The card never takes the focus, so a key meant for the composer approves nothing.

use ambit_shared::event::{Approval, Decision, Scope};
use ambit_shared::view::Icon;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::browser::dom;
use crate::components::button;
use crate::components::composer::MESSAGE_ID;
use crate::state::App;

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
    let source = match subject.lines().count() {
        0 | 1 => tool,
        lines => format!("{tool}, {lines} lines"),
    };
    view! {
        <section class="approval" aria-label="Approval">
            <h2>{Icon::Shield.view()}<span>{question}</span><span class="tag">{source}</span></h2>
            <pre tabindex="0">{unmasked(&subject)}</pre>
            <div class="approval-actions">
                {button("primary", None, "Allow once", move || decide(Decision::Once))}
                {button("", None, "Allow for this session", move || decide(Decision::Session))}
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
