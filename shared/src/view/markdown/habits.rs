//! What models write as if it were markup, and CommonMark leaves as text.

use std::ops::Range;

use super::tree::{Kind, Node};

type Found = Option<(Range<usize>, Node)>;

/// Marks up the text among `nodes`, which are the children of an element that is neither code nor in a link.
pub fn marked_up(nodes: Vec<Node>) -> Vec<Node> {
    replace(replace(nodes, bold_in_cjk), bare_link)
}

fn replace(nodes: Vec<Node>, find: fn(&str) -> Found) -> Vec<Node> {
    let mut replaced = Vec::with_capacity(nodes.len());
    for node in nodes {
        let Node::Text(mut text) = node else {
            replaced.push(node);
            continue;
        };
        let mut done = 0;
        while let Some((range, found)) = find(&text[done..]) {
            replaced.extend((range.start > 0).then(|| Node::Text(text[done..done + range.start].to_owned())));
            replaced.push(found);
            done += range.end;
        }
        text.drain(..done);
        replaced.extend((!text.is_empty()).then_some(Node::Text(text)));
    }
    replaced
}

/// An address with no brackets around it. The punctuation after it belongs to the sentence.
fn bare_link(text: &str) -> Found {
    text.match_indices("://").find_map(|(at, _)| {
        let start = ["https", "http"].iter().find_map(|scheme| text[..at].strip_suffix(scheme))?.len();
        let word = text[start..].split(|c: char| !c.is_ascii_graphic() || "<>\"`".contains(c)).next()?;
        let mut url = word.trim_end_matches(|c| ".,:;!?'*)]".contains(c));
        if url.contains('(') && word[url.len()..].starts_with(')') {
            url = &word[..=url.len()];
        }
        let link = Node::Element(Kind::Link { url: url.to_owned(), image: false }, Vec::new());
        (start + url.len() > at + 3).then_some((start..start + url.len(), link))
    })
}

/// `**注意：**这里`. CommonMark wants a space beside such punctuation, and these scripts have no spaces.
fn bold_in_cjk(text: &str) -> Found {
    let is_punctuation = |c| matches!(c, '“' | '”' | '\u{3001}'..='\u{301f}' | '\u{ff01}'..='\u{ff1f}');
    let (before, rest) = text.split_once("**")?;
    let (inside, _) = rest.split_once("**")?;
    let bold = || Node::Element(Kind::Strong, vec![Node::Text(inside.to_owned())]);
    (inside.starts_with(is_punctuation) || inside.ends_with(is_punctuation))
        .then(|| (before.len()..before.len() + inside.len() + 4, bold()))
}
