//! Draws a block. Each kind is a view type of its own, so Leptos patches a growing block in place.

use leptos::prelude::*;
use pulldown_cmark::{Alignment, HeadingLevel};

use super::split::Block;
use super::tree::{Kind, Node};
use crate::view::Icon;
use crate::view::code::code_block;

pub fn block(block: &Block) -> AnyView {
    node(&block.node, block.closed)
}

fn node(this: &Node, closed: bool) -> AnyView {
    let (kind, children) = match this {
        Node::Text(text) => return text.clone().into_any(),
        Node::Element(kind, children) => (kind, children.as_slice()),
    };
    let all = |nodes: &[Node]| match nodes {
        [only] => node(only, closed),
        _ => nodes.iter().map(|child| node(child, closed)).collect_view().into_any(),
    };
    macro_rules! wrap {
        ($tag:ident) => {
            leptos::html::$tag().child(all(children)).into_any()
        };
    }
    match kind {
        Kind::Paragraph => wrap!(p),
        Kind::Heading(HeadingLevel::H1) => wrap!(h1),
        Kind::Heading(HeadingLevel::H2) => wrap!(h2),
        Kind::Heading(HeadingLevel::H3) => wrap!(h3),
        Kind::Heading(_) => wrap!(h4),
        Kind::Quote => wrap!(blockquote),
        Kind::List(None) => view! { <ul dir="auto">{all(children)}</ul> }.into_any(),
        Kind::List(Some(start)) => view! { <ol dir="auto" start=start.to_string()>{all(children)}</ol> }.into_any(),
        Kind::Item => wrap!(li),
        Kind::Row => wrap!(tr),
        Kind::Emphasis => wrap!(em),
        Kind::Strong => wrap!(strong),
        Kind::Struck => wrap!(del),
        Kind::Code => wrap!(code),
        Kind::Plain => all(children),
        Kind::Break => view! { <br /> }.into_any(),
        Kind::Rule => view! { <hr /> }.into_any(),
        Kind::CodeBlock { language } => match children {
            [Node::Text(code)] => code_block(language, code, closed),
            _ => code_block(language, "", false),
        },
        &Kind::Task { done } => {
            let label = if done { "Done" } else { "To do" };
            view! { <input type="checkbox" disabled checked=done aria-label=label /> }.into_any()
        }
        Kind::Table => {
            let (head, rows) = children.split_at(children.len().min(1));
            view! { <div class="table" tabindex="0"><table>{all(head)}<tbody>{all(rows)}</tbody></table></div> }
                .into_any()
        }
        Kind::TableHead => view! { <thead>{wrap!(tr)}</thead> }.into_any(),
        Kind::Cell { heading, align } => {
            let class = match align {
                Alignment::Center => Some("centre"),
                Alignment::Right => Some("right"),
                Alignment::Left | Alignment::None => None,
            };
            match heading {
                true => view! { <th class=class>{all(children)}</th> }.into_any(),
                false => view! { <td class=class>{all(children)}</td> }.into_any(),
            }
        }
        Kind::Link { url, image } => {
            let words = if children.is_empty() { url.clone().into_any() } else { all(children) };
            view! {
                <a href=url.clone() title=url.clone() target="_blank" rel="noopener noreferrer">
                    {image.then(|| Icon::Image.view())}
                    {words}
                </a>
            }
            .into_any()
        }
    }
}
