//! Puts untrusted text into a Markdown file so that, in any viewer, it loads nothing and cannot reach past
//! its own end.

use std::collections::BTreeSet;

use ambit_shared::view::{is_safe_link, markdown_parser};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

/// A code block whose fence is longer than any run of backticks inside it.
pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_suffix('\n'))
}

/// One line with no markup.
pub fn plain(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\r' => line.push(' '),
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '<' | '&' | '#' => line.extend(['\\', c]),
            _ => line.push(c),
        }
    }
    line
}

/// Keeps the formatting, as the page does: HTML becomes text, an image becomes a link, and only safe links stay.
/// Escaping can change how the rest is read, so the result is checked, and one that fails is fenced whole.
pub fn prose(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let escaped = escape(&text);
    if is_inert(&escaped) {
        return escaped;
    }
    let closed = last_fence(&escaped).map(|fence| format!("{}\n{fence}", escaped.trim_end_matches('\n')));
    closed.filter(|closed| is_inert(closed)).unwrap_or_else(|| fenced("text", &text))
}

fn escape(text: &str) -> String {
    let (mut verbatim, mut unsafe_links) = (Vec::new(), BTreeSet::new());
    for (event, range) in markdown_parser(text).into_offset_iter() {
        match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => verbatim.push(range),
            Event::Start(Tag::Link { link_type, dest_url, .. }) if !is_followable(link_type, &dest_url) => {
                unsafe_links.insert(range.start);
            }
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => verbatim.push(range),
            Event::Start(Tag::Image { dest_url, .. }) if !is_safe_link(&dest_url) => {
                unsafe_links.insert(range.start + 1);
            }
            _ => {}
        }
    }
    let mut escaped = String::with_capacity(text.len());
    let mut verbatim = verbatim.into_iter().peekable();
    let mut after_backslash = false;
    for (at, c) in text.char_indices() {
        while verbatim.next_if(|range| range.end <= at).is_some() {}
        let is_markup = !after_backslash && !verbatim.peek().is_some_and(|range| range.contains(&at));
        // Every `![` counts, since another message of the export could define its reference.
        if is_markup && (matches!(c, '<' | '`') || text[at..].starts_with("![") || unsafe_links.contains(&at)) {
            escaped.push('\\');
        }
        escaped.push(c);
        after_backslash = is_markup && c == '\\';
    }
    escaped
}

fn is_followable(kind: LinkType, url: &str) -> bool {
    kind == LinkType::Email || is_safe_link(url)
}

/// Also checks that a heading after the text is still a heading.
fn is_inert(text: &str) -> bool {
    let followed = format!("{text}\n\n# next");
    let mut parser = markdown_parser(&followed);
    let mut ends_well = false;
    parser.reference_definitions().iter().all(|(_, definition)| is_safe_link(&definition.dest))
        && parser.all(|event| {
            ends_well = matches!(event, Event::End(TagEnd::Heading(_)));
            match event {
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => false,
                Event::Start(Tag::Link { link_type, dest_url, .. }) => is_followable(link_type, &dest_url),
                _ => true,
            }
        })
        && ends_well
}

fn last_fence(text: &str) -> Option<&str> {
    let blocks = markdown_parser(text).into_offset_iter();
    let (_, range) = blocks.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_)))).last()?;
    text[range].split(|c| c != '`' && c != '~').next()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn ordinary_markdown_is_kept_as_it_is() {
        let text =
            "# Hi\n\n**Use** `vec![a < b]`, [docs](https://docs.rs) or <https://a.test>.\n\n```html\n<img src=x>\n```";
        assert_eq!(prose(text), text);
    }

    /// P12
    #[test]
    fn images_html_and_scripted_links_become_text_or_links() {
        assert_eq!(prose("![a](http://x.test/a.png)"), "\\![a](http://x.test/a.png)");
        assert_eq!(prose("<img src=x>\n![a](http://x.test)"), "\\<img src=x>\n\\![a](http://x.test)");
        assert_eq!(prose("[a](javascript:alert(1))"), "\\[a](javascript:alert(1))");
    }

    #[test]
    fn a_reply_that_was_cut_off_in_code_gets_its_fence_closed() {
        assert_eq!(prose("Look:\r\n````rust\r\nlet a\r\n"), "Look:\n````rust\nlet a\n````");
    }

    fn awkward() -> impl Strategy<Value = String> {
        let pieces = &[
            "![a]",
            "[a]",
            "(http://x.test/i)",
            "(javascript:x)",
            ": http://x.test/i",
            ": javascript:x",
            "<img src=x>",
            "<div>",
            "<!--",
            "<pre>",
            "<a:b>",
            "`",
            "```",
            "````",
            "~~~",
            "\n",
            "\n\n",
            "\r",
            "\\",
            "!",
            "    ",
            "> ",
            "- ",
            "|",
            "|-|",
            "é",
        ];
        prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..14).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..ProptestConfig::default() })]

        /// P12
        #[test]
        fn no_mix_of_messages_loads_anything_or_breaks_a_fence(a in awkward(), b in awkward(), c in awkward(), d in awkward()) {
            let file = format!("# {}\n\n{}\n\n# b\n\n{}\n\n# c\n\n{}", plain(&d), prose(&a), prose(&b), fenced("tool", &c));
            prop_assert!(is_inert(&file), "{file}");
            let last_block = markdown_parser(&file).into_offset_iter().last().map(|(_, range)| file[range].to_owned());
            prop_assert_eq!(last_block, Some(fenced("tool", &c)));
        }
    }
}
