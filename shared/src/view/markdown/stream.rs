//! Markdown's two views: of a whole text, and of one that grows. Both lay their blocks out in pages, and the
//! browser skips a page that is off screen.

use std::sync::Arc;

use leptos::prelude::*;

use super::nodes;
use super::split::{Block, Splitter, Update};

/// About how much text a page holds.
const PAGE_BYTES: usize = 4 << 10;

fn opens_page(block: &Block, page_offset: usize) -> bool {
    block.joined || block.offset >= page_offset + PAGE_BYTES
}

fn page(joined: bool, blocks: AnyView) -> AnyView {
    view! { <div class=if joined { "md-page joined" } else { "md-page" }>{blocks}</div> }.into_any()
}

#[component]
pub fn Markdown<'a>(text: &'a str) -> impl IntoView + use<> {
    let blocks = Splitter::whole(text);
    let mut pages = Vec::new();
    let mut rest = blocks.as_slice();
    while let [first, others @ ..] = rest {
        let length = 1 + others.iter().take_while(|block| !opens_page(block, first.offset)).count();
        pages.push(page(first.joined, rest[..length].iter().map(nodes::block).collect_view().into_any()));
        rest = &rest[length..];
    }
    view! { <div class="md">{pages}</div> }
}

/// Markdown that arrives in chunks. A chunk redraws only the blocks that it changes.
#[derive(Clone, Default)]
pub struct MarkdownStream {
    splitter: ArcStoredValue<Splitter>,
    /// A slot is empty if its block has turned out to be part of the one before.
    slots: ArcStoredValue<Vec<ArcRwSignal<Option<Block>>>>,
    pages: ArcRwSignal<Vec<Page>>,
}

#[derive(Clone)]
struct Page {
    first_slot: usize,
    length: ArcRwSignal<usize>,
    offset: usize,
    joined: bool,
}

impl MarkdownStream {
    /// Each call parses the open block, so join the chunks of one frame first.
    pub fn push(&self, chunk: &str) {
        self.apply(self.splitter.write_value().push(chunk));
    }

    /// Closes the last block, and returns the whole text.
    pub fn finish(&self) -> String {
        self.apply(self.splitter.write_value().finish());
        self.splitter.read_value().text().to_owned()
    }

    /// Reactive.
    pub fn is_empty(&self) -> bool {
        self.pages.read().is_empty()
    }

    pub fn view(&self) -> AnyView {
        let Self { slots, pages, .. } = self.clone();
        let counted = pages.clone();
        let draw_page = move |index: usize| {
            let Page { first_slot, length, joined, .. } = pages.read_untracked()[index].clone();
            let slots = slots.clone();
            let draw_slot = move |index: usize| {
                let slot = slots.read_value()[first_slot + index].clone();
                (move || slot.read().as_ref().map(nodes::block)).into_any()
            };
            page(joined, growing(Arc::new(move || length.get()), Arc::new(draw_slot)))
        };
        view! { <div class="md">{growing(Arc::new(move || counted.read().len()), Arc::new(draw_page))}</div> }
            .into_any()
    }

    fn apply(&self, Update { from, blocks }: Update) {
        let mut slots = self.slots.write_value();
        let mut blocks = blocks.into_iter();
        for slot in &slots[from..] {
            let block = blocks.next();
            if *slot.read_untracked() != block {
                slot.set(block);
            }
        }
        for block in blocks {
            let last = self.pages.read_untracked().last().cloned();
            match last.filter(|page| !opens_page(&block, page.offset)) {
                Some(page) => *page.length.write() += 1,
                None => self.pages.write().push(Page {
                    first_slot: slots.len(),
                    length: ArcRwSignal::new(1),
                    offset: block.offset,
                    joined: block.joined,
                }),
            }
            slots.push(ArcRwSignal::new(Some(block)));
        }
    }
}

/// A list that only grows, and draws each item once.
fn growing(length: Arc<dyn Fn() -> usize + Send + Sync>, item: Arc<dyn Fn(usize) -> AnyView + Send + Sync>) -> AnyView {
    view! { <For each=move || 0..length() key=|index| *index children=move |index| item(index) /> }.into_any()
}
