//! Code, coloured in a few classes.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::web_sys::Element;

use super::{CopyButton, Hooks};
use crate::api::Highlight;

/// The second number of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenClass {
    Plain,
    Comment,
    String,
    Constant,
    Keyword,
    Function,
    Type,
    Inserted,
    Deleted,
}

/// The CSS class of each [`TokenClass`].
const CLASSES: [&str; 9] =
    ["", "t-comment", "t-string", "t-constant", "t-keyword", "t-function", "t-type", "t-inserted", "t-deleted"];

/// Bare code. `language` is a fence's word or a file's name; empty, the code stays plain.
#[component]
pub fn CodeText(code: String, language: String) -> impl IntoView {
    let element = NodeRef::new();
    let text = match Hooks::current().highlight.filter(|_| !language.is_empty()) {
        Some(highlight) => {
            let runs = highlight(Highlight { code: code.clone(), language }, element);
            (move || coloured(&code, &runs.read())).into_any()
        }
        None => code.into_any(),
    };
    view! { <pre class="code-text" tabindex="0" node_ref=element><code>{text}</code></pre> }
}

/// Whatever the runs do not cover stays plain, so no text is ever lost to them.
fn coloured(mut code: &str, runs: &[[u32; 2]]) -> Vec<AnyView> {
    let mut parts = Vec::new();
    for &[length, class] in runs {
        let Some((text, rest)) = code.split_at_checked(length as usize) else { break };
        let text = text.to_owned();
        parts.push(match CLASSES.get(class as usize) {
            Some(&class) if !class.is_empty() => view! { <span class=class>{text}</span> }.into_any(),
            _ => text.into_any(),
        });
        code = rest;
    }
    if !code.is_empty() {
        parts.push(code.to_owned().into_any());
    }
    parts
}

/// A Markdown code block. It is highlighted only once it is `closed`.
pub(super) fn code_block(language: &str, code: &str, closed: bool) -> AnyView {
    let highlight_as = if closed { language } else { "" };
    view! {
        <div class="code">
            <div class="code-head">
                <span>{if language.is_empty() { "text" } else { language }.to_owned()}</span>
                <CopyButton label="Copy code" text=Callback::new(|click| whole_code(&click).unwrap_or_default()) />
            </div>
            <CodeText code=code.to_owned() language=highlight_as.to_owned() />
        </div>
    }
    .into_any()
}

/// A very long block is drawn in parts, each of which opens a page of its own.
fn whole_code(click: &MouseEvent) -> Option<String> {
    let text_of = |part: &Element| part.query_selector("pre").ok()??.text_content();
    let first = event_target::<Element>(click).closest(".code").ok()??;
    let mut code = text_of(&first)?;
    let next = |part: &Element| {
        part.next_element_sibling().is_none().then_some(())?;
        part.parent_element()?.next_element_sibling()?.query_selector(":scope.joined > .code:first-child").ok()?
    };
    code.extend(std::iter::successors(next(&first), next).filter_map(|part| text_of(&part)));
    Some(code.trim_suffix('\n').to_owned())
}
