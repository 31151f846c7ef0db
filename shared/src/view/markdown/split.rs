//! Splits a growing text into blocks, so that only its open end is parsed again. However the text is cut into
//! chunks, the blocks come out the same.

use pulldown_cmark::RefDefs;

use super::tree::{Kind, Node, Parsed, markdown_parser, parse};

/// The most that is parsed at once. A longer block is drawn in parts, which bounds the work for each chunk.
pub const BLOCK_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    pub node: Node,
    /// Roughly where it starts in the text.
    pub offset: usize,
    /// It is a further part of the block before it.
    pub joined: bool,
    /// Nothing more is being added to it.
    pub closed: bool,
}

/// `blocks` replace those from the index `from` on.
#[derive(Debug, Default)]
pub struct Update {
    pub from: usize,
    pub blocks: Vec<Block>,
}

#[derive(Default)]
pub struct Splitter {
    text: String,
    /// The text before this offset is in settled blocks.
    start: usize,
    settled: usize,
    /// Within a block that was cut: the lines that open it again, such as its fence.
    reopening: Option<String>,
    defines_links: bool,
}

impl Splitter {
    pub fn push(&mut self, chunk: &str) -> Update {
        self.text.push_str(chunk);
        self.advance(false, None)
    }

    pub fn finish(&mut self) -> Update {
        let update = self.advance(true, None);
        if !self.defines_links {
            return update;
        }
        // A definition can serve a link in any block, also in one that has settled.
        let whole = markdown_parser(&self.text);
        Self { text: self.text.clone(), ..Self::default() }.advance(true, Some(whole.reference_definitions()))
    }

    pub fn whole(text: &str) -> Vec<Block> {
        Self { text: text.to_owned(), ..Self::default() }.finish().blocks
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn advance(&mut self, finished: bool, definitions: Option<&RefDefs>) -> Update {
        let mut update = Update { from: self.settled, blocks: Vec::new() };
        loop {
            let end = self.text.floor_char_boundary(self.start + BLOCK_BYTES);
            let more = end < self.text.len();
            let lead = self.reopening.as_ref().map_or(0, String::len);
            let window = [self.reopening.as_deref().unwrap_or_default(), &self.text[self.start..end]].concat();
            let mut parsed = parse(&window, definitions);
            self.defines_links |= parsed.defines_links;

            let mut cut = settled_end(&window, &parsed);
            let mut reopening = None;
            if more && cut.is_none() {
                let at = forced_end(&window, &parsed);
                let was_alone = parsed.blocks.len() == 1;
                parsed = parse(&window[..at], definitions);
                reopening = was_alone.then(|| reopening_lines(&window[..at], &parsed)).flatten();
                cut = Some(at);
            }
            let (cut, count) = (cut.unwrap_or(0), parsed.blocks.len());
            for (index, (at, node)) in parsed.blocks.into_iter().enumerate() {
                let settled = at < cut;
                self.settled += usize::from(settled);
                if settled || !more {
                    let joined = index == 0 && self.reopening.is_some() && at <= lead;
                    let closed = settled || finished || index + 1 < count;
                    update.blocks.push(Block { node, offset: self.start + at.saturating_sub(lead), joined, closed });
                }
            }
            if cut > 0 {
                self.start += cut - lead;
                self.reopening = reopening;
            }
            if !more {
                return update;
            }
        }
    }
}

/// The start of the last block that no further text can merge with the one before it. Two whole lines decide
/// that, since a table is known only by its second.
fn settled_end(window: &str, parsed: &Parsed) -> Option<usize> {
    let (decided, _) = window.rmatch_indices('\n').nth(1)?;
    let first = parsed.blocks.first()?.0;
    parsed.blocks.iter().map(|&(at, _)| at).rfind(|&at| first < at && at <= decided)
}

/// Where to cut a full window: between blocks, items, lines or words, in that order of choice.
fn forced_end(window: &str, parsed: &Parsed) -> usize {
    let first = parsed.blocks.first().map_or(0, |block| block.0);
    let between_blocks = parsed.blocks.iter().map(|block| block.0).chain([parsed.last_item]).find(|&at| at > first);
    let after = |mark| window.rfind(mark).map(|at| at + 1).filter(|&at| at > window.len() / 2);
    // A span that the window's end leaves open reads as plain text, so the cut keeps well away from that end.
    let between_spans = |mark| {
        let stretches = parsed.between_spans.iter().rev();
        let mut cuts =
            stretches.flat_map(|at| window[at.clone()].rmatch_indices(mark).map(|(index, _)| at.start + index + 1));
        cuts.find(|&at| at < window.len() / 8 * 7).filter(|&at| at > window.len() / 2)
    };
    let cut = between_blocks.or_else(|| between_spans('\n')).or_else(|| between_spans(' '));
    cut.or_else(|| after('\n')).or_else(|| after(' ')).unwrap_or(window.len())
}

/// What must come before the rest of the one block in `head` for it to be read as more of the same.
/// `None` if the block has ended.
fn reopening_lines(head: &str, parsed: &Parsed) -> Option<String> {
    let (at, Node::Element(kind, _)) = parsed.blocks.first()? else { return None };
    let source = &head[*at..];
    let lines = match kind {
        Kind::CodeBlock { .. } if parsed.code_end < head.len() => return None,
        Kind::CodeBlock { .. } => usize::from(source.trim_start_matches(' ').starts_with(['`', '~'])),
        Kind::List(_) => 0,
        _ if head.ends_with("\n\n") => return None,
        Kind::Table => 2,
        _ => 0,
    };
    let lines: String = source.split_inclusive('\n').take(lines).collect();
    // Longer ones would leave the next window no room to advance.
    (lines.len() < BLOCK_BYTES / 4).then_some(lines)
}
