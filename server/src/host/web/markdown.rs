//! HTML as Markdown.

use std::collections::HashMap;

use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};

use crate::policy::Failure;

/// The conversion recurses, so deeper elements are left out.
const DEPTH: usize = 100;
/// The parser's time for each tag grows with the tags that are open around it.
const OPEN_TAGS: usize = 2000;
/// Elements that real pages leave unclosed, and that do not nest for it.
const NEVER_NESTED: [&str; 24] = [
    "a", "area", "base", "br", "col", "dd", "dt", "embed", "hr", "img", "input", "li", "link", "meta", "option", "p",
    "param", "path", "source", "td", "th", "tr", "track", "wbr",
];

pub fn from_html(html: &str) -> Result<String, Failure> {
    if nests_too_deeply(html) {
        return Err(Failure::Failed(format!("The page nests over {OPEN_TAGS} elements, and cannot be converted.")));
    }
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Omit(DEPTH),
        ..Options::default()
    };
    let skipped = vec!["script", "style", "noscript", "template", "svg", "iframe", "img"];
    let converter = HtmlToMarkdown::builder().options(options).skip_tags(skipped).build();
    converter.convert(html).map_err(|error| Failure::Failed(format!("The page cannot be converted: {error}.")))
}

/// An estimate, made in one pass, from the tags that have been opened more often than closed.
fn nests_too_deeply(html: &str) -> bool {
    let html = html.to_ascii_lowercase();
    let (mut open, mut depth, mut in_script) = (HashMap::<&str, usize>::new(), 0, false);
    for tag in html.split('<').skip(1) {
        let (closes, tag) = tag.strip_prefix('/').map_or((false, tag), |tag| (true, tag));
        let name = tag.split(|c: char| c.is_ascii_whitespace() || c == '>' || c == '/').next().unwrap_or_default();
        // HTML's own elements take no notice of the slash in `<div/>`.
        let in_svg = open.get("svg").is_some_and(|&count| count > 0);
        let closes_itself = in_svg && tag.split_once('>').is_some_and(|(inside, _)| inside.ends_with('/'));
        if name == "script" {
            in_script = !closes;
        }
        if in_script || closes_itself || !name.starts_with(char::is_alphabetic) || NEVER_NESTED.contains(&name) {
            continue;
        }
        let count = open.entry(name).or_default();
        if !closes {
            (*count, depth) = (*count + 1, depth + 1);
        } else if *count > 0 {
            (*count, depth) = (*count - 1, depth - 1);
        }
        if depth > OPEN_TAGS {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_text_and_drops_scripts() {
        let script = "if(a<b)c;".repeat(2 * OPEN_TAGS);
        let html = format!("<h1>Hi</h1><script>{script}</script><ul><li><a href='/x'>link</a></ul><pre>a &lt; b</pre>");
        assert_eq!(from_html(&html).unwrap(), "# Hi\n\n- [link](/x)\n\n```\na < b\n```");
    }

    #[test]
    fn deep_nesting_is_left_out_and_absurd_nesting_is_refused() {
        for tag in ["<div>", "<div/>", "<blockquote>", "<ul><li>", "<table><tr><td>"] {
            let markdown = from_html(&format!("top{}bottom", tag.repeat(OPEN_TAGS / 4))).unwrap();
            assert!(markdown.contains("top") && !markdown.contains("bottom"), "{tag}");
            assert!(from_html(&tag.repeat(100_000)).is_err(), "{tag}");
        }
    }
}
