use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner, contextualize_config};

use super::split::{BLOCK_BYTES, Block, Splitter, Update};
use super::tree::{Kind, NESTING, Node, parse};

/// Feeds `text` in chunks of these sizes, over and over. Returns the blocks, and the most text in one update.
fn streamed(mut text: &str, sizes: &[usize]) -> (Vec<Block>, usize) {
    let (mut splitter, mut blocks, mut most) = (Splitter::default(), Vec::new(), 0);
    let mut apply = |update: Update| {
        most = most.max(update.blocks.iter().map(|block| words(&block.node).len()).sum());
        blocks.truncate(update.from);
        blocks.extend(update.blocks);
    };
    for &size in sizes.iter().cycle() {
        let (chunk, rest) = text.split_at(text.ceil_char_boundary(size));
        apply(splitter.push(chunk));
        text = rest;
        if text.is_empty() {
            break;
        }
    }
    apply(splitter.finish());
    (blocks, most)
}

fn words(node: &Node) -> String {
    match node {
        Node::Text(text) => text.clone(),
        Node::Element(_, children) => children.iter().map(words).collect(),
    }
}

fn kinds(node: &Node) -> Vec<Kind> {
    let Node::Element(kind, children) = node else { return Vec::new() };
    [kind.clone()].into_iter().chain(children.iter().flat_map(kinds)).collect()
}

fn nodes(blocks: Vec<Block>) -> Vec<Node> {
    blocks.into_iter().map(|block| block.node).collect()
}

fn links(text: &str) -> Vec<String> {
    let url = |kind| if let Kind::Link { url, .. } = kind { Some(url) } else { None };
    nodes(Splitter::whole(text)).iter().flat_map(kinds).filter_map(url).collect()
}

/// P12
#[test]
fn only_web_and_mail_links_are_links() {
    let text = "[a](HTTPS://a.test) <b@b.test> [c](javascript:x) [d](data:text/html,x) [e](//e.test) [f](/api) \
                [g](&#106;avascript:x) <vbscript:x> ![h](http://h.test/h.png) [![i](http://i.test)](http://j.test)";
    assert_eq!(links(text), ["HTTPS://a.test", "mailto:b@b.test", "http://h.test/h.png", "http://j.test"]);
}

/// P12
#[test]
fn html_stays_text() {
    for text in ["<img src=x onerror=y>", "a <b>c</b>", "<script>x</script>", "<!-- c -->"] {
        assert_eq!(nodes(Splitter::whole(text)), [Node::Element(Kind::Paragraph, vec![Node::Text(text.to_owned())])]);
    }
}

#[test]
fn a_bare_address_is_a_link_without_the_punctuation_after_it() {
    for (text, expected) in [
        ("See https://a.test/x_y?b=1&c=2.", ["https://a.test/x_y?b=1&c=2"].as_slice()),
        (
            "(http://a.test) and **https://b.test/A_(b)**, 见https://c.test。",
            &["http://a.test", "https://b.test/A_(b)", "https://c.test"],
        ),
        ("`http://a.test` https:// ftp://b.test\n\n    http://c.test", &[]),
        ("[*http://a.test*](http://b.test)", &["http://b.test"]),
    ] {
        assert_eq!(links(text), expected);
    }
}

#[test]
fn bold_may_end_in_cjk_punctuation_and_a_cell_may_break_its_line() {
    for (text, shown, kind) in [
        ("**注意：**这里", "注意：这里", Kind::Strong),
        ("a<br>b", "ab", Kind::Break),
        ("2 ** 3 ** 4", "2 ** 3 ** 4", Kind::Paragraph),
    ] {
        let block = &nodes(Splitter::whole(text))[0];
        assert_eq!((words(block).as_str(), kinds(block).pop()), (shown, Some(kind)));
    }
}

#[test]
fn a_long_paragraph_is_cut_between_its_spans() {
    for unit in ["a **b c d e f g** ", "a `b c d e f g` ", "[b c\nd e f g](http://a.test)\n"] {
        let text: String = nodes(Splitter::whole(&unit.repeat(BLOCK_BYTES))).iter().map(words).collect();
        assert!(!text.contains(['*', '`', '[']), "{unit:?}");
    }
}

#[test]
fn markup_past_the_nesting_limit_is_dropped_and_its_text_kept() {
    let blocks = nodes(Splitter::whole(&format!("{}deep", ">".repeat(10_000))));
    assert_eq!(kinds(&blocks[0]).len(), NESTING);
    assert_eq!(words(&blocks[0]), "deep");
}

#[test]
fn a_definition_serves_a_link_in_a_block_that_has_settled() {
    let text = format!("See [the docs][1].\n\n{}[1]: https://docs.rs\n", "more\n\n".repeat(BLOCK_BYTES));
    assert_eq!(links(&text), ["https://docs.rs"]);
}

#[test]
fn code_is_closed_only_once_something_follows_it() {
    let mut splitter = Splitter::default();
    assert!(!splitter.push("```rust\nlet a = 1;\n").blocks[0].closed);
    assert!(splitter.push("```\nNext").blocks[0].closed);
}

#[test]
fn a_chunk_redraws_a_bounded_part_of_any_long_block() {
    let shapes = [
        ("```rust\n", "let a = 1;\n\n"),
        ("", "    indented\n"),
        ("", "- item\n"),
        ("", "1. item\n\n"),
        ("- one item\n", "  - nested\n"),
        ("", "word "),
        ("", "字"),
        ("", "> quote\n"),
        ("", "## Title\n\ntext\n\n"),
    ];
    for (opening, unit) in shapes {
        let text = opening.to_owned() + &unit.repeat(10 * BLOCK_BYTES / unit.len());
        let (blocks, most) = streamed(&text, &[1000]);
        assert!(most <= BLOCK_BYTES + 1000, "{unit:?} redrew {most} bytes");
        assert_eq!(blocks, Splitter::whole(&text), "{unit:?}");

        let uncut = parse(&text, None).blocks;
        assert!(
            blocks.iter().all(|block| uncut.iter().take(2).any(|(_, node)| same_kind(node, &block.node))),
            "{unit:?}"
        );
        let visible = |words: String| words.replace([' ', '\n'], "");
        let expected = visible(uncut.iter().map(|(_, node)| words(node)).collect());
        assert!(visible(nodes(blocks).iter().map(words).collect()) == expected, "{unit:?} lost text");
    }
}

fn same_kind(a: &Node, b: &Node) -> bool {
    matches!((a, b), (Node::Element(a, _), Node::Element(b, _)) if a == b)
}

#[test]
fn the_parts_of_long_code_join_up_exactly_and_end_at_its_fence() {
    for lines in (1..5).flat_map(|parts| parts * BLOCK_BYTES / 8 - 3..parts * BLOCK_BYTES / 8 + 3) {
        let code = "  # a b\n".repeat(lines);
        let mut blocks = Splitter::whole(&format!("~~~py\n{code}~~~\n\nAfter"));
        let after = blocks.pop().unwrap();
        assert_eq!((kinds(&after.node), after.joined), (vec![Kind::Paragraph], false), "{lines}");
        assert!(blocks[1..].iter().all(|block| block.joined));
        assert!(nodes(blocks).iter().map(words).collect::<String>() == code, "{lines}");
    }
}

#[test]
fn each_part_of_a_long_table_has_its_header() {
    let blocks = nodes(Splitter::whole(&format!("| a | b |\n|---|--:|\n{}", "| 1 | 2 |\n".repeat(5000))));
    assert!(blocks.len() > 1 && blocks.iter().all(|block| words(block).starts_with("ab12")));
    assert_eq!(blocks.iter().flat_map(kinds).filter(|kind| *kind == Kind::Row).count(), 5000);
}

fn piece() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec![
        "\n",
        "\n",
        "\n",
        "\n\n",
        "\n\n",
        "\r\n",
        "word",
        "é字",
        " ",
        "  ",
        "    ",
        "\t",
        "# ",
        "- ",
        "* ",
        "1. ",
        "2) ",
        "> ",
        "- [x] ",
        "```",
        "```rust\n",
        "~~~",
        "`",
        "**",
        "_",
        "~~",
        "---",
        "===",
        "| a | b |\n",
        "|---|:-:|\n",
        "|",
        "-",
        "[a]",
        "(http://a.test)",
        "[a]: http://a.test\n",
        "![",
        "]",
        "<div>",
        "<!--",
        "-->",
        "<pre>",
        "</pre>",
        "&amp;",
        "\\",
    ])
}

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_chunking_gives_what_the_parser_makes_of_the_whole(
        pieces in prop::collection::vec(piece(), 0..60),
        sizes in prop::collection::vec(1..12_usize, 1..8),
    ) {
        let text = pieces.concat();
        let whole: Vec<_> = parse(&text, None).blocks.into_iter().map(|(_, node)| node).collect();
        prop_assert_eq!(&nodes(streamed(&text, &sizes).0), &whole, "{:?}", text);
        prop_assert_eq!(nodes(Splitter::whole(&text)), whole, "{:?}", text);
    }
}

/// Each case is large, so it runs a sixteenth of the number asked for. `proptest!` would let the environment undo that.
#[test]
fn any_chunking_cuts_long_blocks_in_the_same_places() {
    let asked = contextualize_config(config());
    let runs = prop::collection::vec((prop::collection::vec(piece(), 1..4), prop_oneof![Just(1), 1..5000_usize]), 1..8);
    let sizes = prop::collection::vec(200..9000_usize, 1..5);
    let mut runner = TestRunner::new(ProptestConfig { cases: asked.cases / 16, ..asked });
    let outcome = runner.run(&(runs, sizes), |(runs, sizes)| {
        let text: String = runs.iter().map(|(unit, times)| unit.concat().repeat(*times)).collect();
        prop_assert!(streamed(&text, &sizes).0 == Splitter::whole(&text));
        Ok(())
    });
    outcome.unwrap();
}
