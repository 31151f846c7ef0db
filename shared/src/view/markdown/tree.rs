//! Markdown as a tree that can hold nothing active: no HTML, no image, and only links that are safe to follow.

use std::ops::Range;

use pulldown_cmark::{
    Alignment, BrokenLink, CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, RefDefs, Tag, TagEnd,
};

use super::habits::marked_up;

/// Markup nested deeper than this is dropped, and its text is kept.
pub const NESTING: usize = 32;

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_TASKLISTS).union(Options::ENABLE_STRIKETHROUGH);

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Text(String),
    Element(Kind, Vec<Node>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Paragraph,
    Heading(HeadingLevel),
    Quote,
    CodeBlock {
        language: String,
    },
    /// With its first number, if it has numbers.
    List(Option<u64>),
    Item,
    Task {
        done: bool,
    },
    Table,
    TableHead,
    Row,
    Cell {
        heading: bool,
        align: Alignment,
    },
    Emphasis,
    Strong,
    Struck,
    Code,
    Link {
        url: String,
        image: bool,
    },
    /// Only its text is shown.
    Plain,
    Break,
    Rule,
}

#[derive(Default)]
pub struct Parsed {
    /// The top-level blocks, each with the offset of its first line.
    pub blocks: Vec<(usize, Node)>,
    /// Where the last item of a top-level list starts.
    pub last_item: usize,
    /// Where the last text of a code block ends.
    pub code_end: usize,
    /// The stretches of top-level paragraphs that lie in no span, such as a link or bold text.
    pub between_spans: Vec<Range<usize>>,
    pub defines_links: bool,
}

/// A parser for the dialect that Ambit shows.
pub fn markdown_parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, OPTIONS)
}

pub fn is_safe_link(url: &str) -> bool {
    let has = |scheme: &&str| url.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    ["http://", "https://", "mailto:"].iter().any(has)
}

/// `definitions` are those of the whole text that `text` is a part of.
pub fn parse(text: &str, definitions: Option<&RefDefs>) -> Parsed {
    let resolve = |link: BrokenLink| Some((definitions?.get(&link.reference)?.dest.to_string().into(), "".into()));
    let parser = Parser::new_with_broken_link_callback(text, OPTIONS, Some(resolve));
    let defines_links = parser.reference_definitions().iter().next().is_some();
    let mut parsed = Parsed { defines_links, ..Parsed::default() };
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let mut tree = Builder::default();
    let mut block_start = 0;
    for (event, range) in parser.into_offset_iter() {
        match (&event, tree.open.as_slice()) {
            (_, []) => block_start = line_start(range.start),
            (Event::Start(Tag::Item), [_]) => parsed.last_item = line_start(range.start),
            (Event::Text(_), [(Kind::CodeBlock { .. }, _)]) => parsed.code_end = range.end,
            (Event::Text(_) | Event::SoftBreak, [(Kind::Paragraph, _)]) => parsed.between_spans.push(range),
            _ => {}
        }
        parsed.blocks.extend(tree.take(event).map(|block| (block_start, block)));
    }
    parsed
}

#[derive(Default)]
struct Builder {
    open: Vec<(Kind, Vec<Node>)>,
    /// How many open tags lie past the nesting limit.
    dropped: usize,
    columns: Vec<Alignment>,
}

impl Builder {
    /// Returns a top-level block when `event` completes one.
    fn take(&mut self, event: Event) -> Option<Node> {
        let leaf = |kind| Node::Element(kind, Vec::new());
        let node = match event {
            Event::Start(_) if self.open.len() == NESTING => {
                self.dropped += 1;
                return None;
            }
            Event::End(_) if self.dropped > 0 => {
                self.dropped -= 1;
                return None;
            }
            Event::Start(tag) => {
                let kind = self.kind(tag);
                self.open.push((kind, Vec::new()));
                return None;
            }
            Event::End(end) => {
                let literal = matches!(end, TagEnd::CodeBlock | TagEnd::HtmlBlock) || self.is_in_link();
                let (kind, children) = self.open.pop()?;
                Node::Element(kind, if literal { children } else { marked_up(children) })
            }
            // A table's cell has no other way to break a line.
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => leaf(Kind::Break),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => return self.text(&text),
            Event::SoftBreak => return self.text("\n"),
            Event::Code(text) => Node::Element(Kind::Code, vec![Node::Text(text.into_string())]),
            Event::HardBreak => leaf(Kind::Break),
            Event::Rule => leaf(Kind::Rule),
            Event::TaskListMarker(done) => leaf(Kind::Task { done }),
            // The options leave these off.
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => return None,
        };
        let Some((_, siblings)) = self.open.last_mut() else { return Some(node) };
        siblings.push(node);
        None
    }

    fn text(&mut self, text: &str) -> Option<Node> {
        let (_, siblings) = self.open.last_mut()?;
        match siblings.last_mut() {
            Some(Node::Text(before)) => before.push_str(text),
            _ => siblings.push(Node::Text(text.to_owned())),
        }
        None
    }

    fn kind(&mut self, tag: Tag) -> Kind {
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => Kind::Paragraph,
            Tag::Heading { level, .. } => Kind::Heading(level),
            Tag::BlockQuote(_) => Kind::Quote,
            Tag::CodeBlock(CodeBlockKind::Indented) => Kind::CodeBlock { language: String::new() },
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                Kind::CodeBlock { language: info.split([' ', ',']).next().unwrap_or_default().to_owned() }
            }
            Tag::List(start) => Kind::List(start),
            Tag::Item => Kind::Item,
            Tag::Table(columns) => {
                self.columns = columns;
                Kind::Table
            }
            Tag::TableHead => Kind::TableHead,
            Tag::TableRow => Kind::Row,
            Tag::TableCell => {
                let (heading, column) =
                    self.open.last().map_or((false, 0), |(row, cells)| (*row == Kind::TableHead, cells.len()));
                Kind::Cell { heading, align: self.columns.get(column).copied().unwrap_or(Alignment::None) }
            }
            Tag::Emphasis => Kind::Emphasis,
            Tag::Strong => Kind::Strong,
            Tag::Strikethrough => Kind::Struck,
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => self.link(format!("mailto:{dest_url}"), false),
            Tag::Link { dest_url, .. } => self.link(dest_url.into_string(), false),
            Tag::Image { dest_url, .. } => self.link(dest_url.into_string(), true),
            _ => Kind::Plain,
        }
    }

    /// An image inside a link, such as a badge, leaves the outer link as the only one.
    fn link(&self, url: String, image: bool) -> Kind {
        if is_safe_link(&url) && !self.is_in_link() { Kind::Link { url, image } } else { Kind::Plain }
    }

    fn is_in_link(&self) -> bool {
        self.open.iter().any(|(kind, _)| matches!(kind, Kind::Link { .. }))
    }
}
