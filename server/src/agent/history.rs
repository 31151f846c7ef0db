//! The log as the model is given it. This is the one place that repairs a history: whatever a crash, a fork or an
//! import left, every call is followed by exactly one result.

use ambit_shared::event::{AssistantMessage, Entry, Event, Outcome, ToolResult, Undone};

use super::Turn;
use crate::llm::{InlineImage, Message};
use crate::problem::Problem;

const NO_RESULT: &str = "The call was interrupted, and its result is unknown.";
const GO_ON: &str = "[Ambit] Continue from where you stopped, with the tools that you have now.";
const IMAGE_REFUSED: &str = "\n[Ambit] The provider refused this request with its images, so those here are left out.";
const BYTES_PER_TOKEN: u64 = 4;
const BYTES_PER_IMAGE: usize = 6000;

#[derive(Default)]
pub struct History {
    messages: Vec<Message>,
    /// For each message, the entry that it came from.
    seqs: Vec<u32>,
    last_seq: u32,
    /// The entry of the last reply, even one that failed with nothing said.
    last_reply: u32,
    /// The places in `messages` of the last reply's results that have not come yet.
    awaited: Vec<usize>,
    /// The provider's last count of tokens, and how many messages that was for.
    counted: (u64, usize),
    after_summary: Option<Size>,
}

/// The tokens that the last compaction left.
#[derive(Clone, Copy)]
enum Size {
    Estimated(u64),
    /// By the provider, and so with the system prompt and the tools.
    Counted(u64),
}

impl History {
    pub async fn catch_up(&mut self, turn: &impl Turn) -> Result<(), Problem> {
        for (entry, replay) in turn.unread().await? {
            let mut images = Vec::new();
            for reference in entry.event.images() {
                images.extend(turn.image(reference).await?);
            }
            self.absorb(entry, replay, images);
        }
        Ok(())
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The last entry that the first `count` messages cover.
    pub fn seq_before(&self, count: usize) -> u32 {
        self.seqs.get(count).map_or(self.last_seq, |seq| seq - 1)
    }

    /// The provider's last count, plus an estimate for what has been added since.
    pub fn tokens(&self) -> u64 {
        let (tokens, messages) = self.counted;
        tokens + tokens_in(&self.messages[messages..])
    }

    /// How many of [`Self::tokens`] have come since the last compaction.
    pub fn growth(&self) -> u64 {
        let left = self.after_summary.map_or(0, |(Size::Estimated(tokens) | Size::Counted(tokens))| tokens);
        self.tokens().saturating_sub(left)
    }

    /// Whether the first message is a summary.
    pub fn has_summary(&self) -> bool {
        self.after_summary.is_some()
    }

    /// A request cannot end with the model's own words, as the log does after a stop.
    pub fn prompt_for_reply(&mut self) {
        if matches!(self.messages.last(), Some(Message::Assistant { .. })) {
            self.push(self.last_seq, note(GO_ON.to_owned()));
        }
    }

    /// An image that the provider refuses would fail every later request. The earlier images go first, and then those
    /// that tools have just given. One that the user has just sent stays, so that they are told of the refusal.
    /// Gives false if there is none to leave out.
    pub fn leave_out_images(&mut self) -> bool {
        let earlier = self.seqs.partition_point(|seq| *seq < self.last_reply);
        let (earlier, latest) = self.messages.split_at_mut(earlier);
        let results = latest.iter_mut().filter(|message| matches!(message, Message::ToolResult { .. }));
        replace_images(earlier.iter_mut()) || replace_images(results)
    }

    fn absorb(&mut self, Entry { seq, event, .. }: Entry, replay: Option<String>, images: Vec<InlineImage>) {
        match event {
            Event::User(message) => self.push(seq, Message::User { text: message.text, images }),
            Event::Assistant(reply) => self.absorb_reply(seq, reply, replay),
            Event::Tool(result) => self.absorb_result(result, images),
            Event::Undone(undone) if !undone.restored.is_empty() => self.push(seq, undo_note(&undone)),
            Event::Compacted { summary, through } => {
                let covered = self.seqs.partition_point(|seq| *seq <= through);
                let summary = format!("[Ambit] A summary of the conversation so far. It grants no tools.\n\n{summary}");
                self.messages.splice(..covered, [note(summary)]);
                self.seqs.splice(..covered, [through]);
                self.awaited.clear();
                self.counted = (0, 0);
                self.after_summary = Some(Size::Estimated(self.tokens()));
            }
            _ => {}
        }
        self.last_seq = seq;
    }

    /// Each call gets its place for a result at once, so results are in call order and none can be missing.
    fn absorb_reply(&mut self, seq: u32, reply: AssistantMessage, replay: Option<String>) {
        let AssistantMessage { text, calls, usage, .. } = reply;
        self.last_reply = seq;
        if text.trim().is_empty() && calls.is_empty() {
            return;
        }
        self.prompt_for_reply();
        self.push(seq, Message::Assistant { text, calls: calls.clone(), replay });
        if let Some(usage) = usage {
            self.counted = (usage.tokens(), self.messages.len());
            if let Some(size @ Size::Estimated(_)) = &mut self.after_summary {
                *size = Size::Counted(usage.tokens());
            }
        }
        self.awaited = (self.messages.len()..self.messages.len() + calls.len()).collect();
        for call in calls {
            let text = NO_RESULT.to_owned();
            self.push(
                seq,
                Message::ToolResult { call_id: call.id, name: call.name, text, images: vec![], is_error: true },
            );
        }
    }

    fn absorb_result(&mut self, ToolResult { call_id, name, text, outcome, .. }: ToolResult, images: Vec<InlineImage>) {
        let answers =
            |place: &usize| matches!(&self.messages[*place], Message::ToolResult { call_id: id, .. } if *id == call_id);
        if let Some(found) = self.awaited.iter().position(answers) {
            let is_error = outcome != Outcome::Done;
            self.messages[self.awaited.remove(found)] = Message::ToolResult { call_id, name, text, images, is_error };
        }
    }

    fn push(&mut self, seq: u32, message: Message) {
        self.messages.push(message);
        self.seqs.push(seq);
    }
}

fn replace_images<'a>(messages: impl Iterator<Item = &'a mut Message>) -> bool {
    let mut replaced = false;
    for message in messages {
        if let Message::User { text, images } | Message::ToolResult { text, images, .. } = message
            && !images.is_empty()
        {
            images.clear();
            text.push_str(IMAGE_REFUSED);
            replaced = true;
        }
    }
    replaced
}

fn note(text: String) -> Message {
    Message::User { text, images: Vec::new() }
}

fn undo_note(undone: &Undone) -> Message {
    let files = undone.restored.join(", ");
    note(format!(
        "[Ambit] The user undid your changes to these files, so read them again before you rely on them: {files}"
    ))
}

/// An estimate.
pub fn tokens_in(messages: &[Message]) -> u64 {
    let bytes = |message: &Message| match message {
        Message::User { text, images } | Message::ToolResult { text, images, .. } => {
            text.len() + images.len() * BYTES_PER_IMAGE
        }
        Message::Assistant { text, calls, .. } => {
            text.len() + calls.iter().map(|call| call.arguments.len()).sum::<usize>()
        }
    };
    messages.iter().map(|message| (bytes(message) as u64).div_ceil(BYTES_PER_TOKEN)).sum()
}

#[cfg(test)]
mod tests {
    use ambit_shared::event::{ToolCall, UserMessage};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn event() -> impl Strategy<Value = Event> {
        let call = |id: u8| ToolCall { id: id.to_string(), name: "readFile".into(), arguments: "{}".into() };
        prop_oneof![
            Just(Event::User(UserMessage { text: "hello".into(), ..<_>::default() })),
            ("a?", 0..4u8).prop_map(move |(text, calls)| Event::Assistant(AssistantMessage {
                text,
                calls: (0..calls).map(call).collect(),
                ..<_>::default()
            })),
            (0..4u8).prop_map(|id| Event::Tool(ToolResult { call_id: id.to_string(), ..<_>::default() })),
            Just(Event::Undone(Undone { turn: 1, restored: vec!["a".into()], conflicts: vec![] })),
            (0..40u32).prop_map(|through| Event::Compacted { summary: "so far".into(), through }),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..<_>::default() })]

        #[test]
        fn any_log_gives_one_result_for_each_call_and_ends_on_the_users_side(events in prop::collection::vec(event(), 0..40)) {
            let mut history = History::default();
            for (seq, mut event) in (1..).zip(events) {
                if let Event::Compacted { through, .. } = &mut event {
                    *through = (*through).min(seq - 1);
                }
                history.absorb(Entry { seq, at: 0, event }, None, vec![]);
            }
            history.prompt_for_reply();

            let mut unanswered = Vec::new();
            for message in history.messages() {
                match message {
                    Message::ToolResult { call_id, .. } => prop_assert_eq!(unanswered.pop(), Some(call_id)),
                    _ => prop_assert!(unanswered.is_empty()),
                }
                if let Message::Assistant { calls, .. } = message {
                    unanswered = calls.iter().rev().map(|call| &call.id).collect();
                }
            }
            prop_assert!(unanswered.is_empty());
            let ends_on_a_reply = matches!(history.messages().last(), Some(Message::Assistant { .. }));
            prop_assert!(!ends_on_a_reply);
        }
    }
}
