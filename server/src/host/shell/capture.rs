//! Keeps the start and the end of a command's output, in bounded memory.

use encoding_rs::{Decoder, UTF_8};

const HEAD_BYTES: usize = 12 << 10;
/// Larger than the head, since a build says last what went wrong.
const TAIL_BYTES: usize = 36 << 10;
const LIVE_BYTES: usize = 256 << 10;

pub struct Capture {
    decoder: Decoder,
    head: String,
    tail: String,
    total: usize,
}

impl Capture {
    pub fn new() -> Self {
        Self { decoder: UTF_8.new_decoder_without_bom_handling(), head: String::new(), tail: String::new(), total: 0 }
    }

    /// Passes the new text on to `live`, until there has been too much to watch.
    pub fn push(&mut self, bytes: &[u8], live: impl Fn(&str)) {
        let before = self.total;
        let text = self.decode(bytes, false);
        if before <= LIVE_BYTES {
            live(text);
            if self.total > LIVE_BYTES {
                live("\n[Live output is cut here. Its end is shown when the command finishes.]\n");
            }
        }
        if self.head.is_empty() && self.tail.len() > HEAD_BYTES + TAIL_BYTES {
            self.head = self.tail.drain(..self.tail.floor_char_boundary(HEAD_BYTES)).collect();
        }
        if !self.head.is_empty() {
            self.tail.drain(..self.tail.ceil_char_boundary(self.tail.len().saturating_sub(TAIL_BYTES)));
        }
    }

    pub fn finish(mut self) -> String {
        self.decode(&[], true);
        let Self { head, tail, total, .. } = self;
        match total - head.len() - tail.len() {
            0 => head + &tail,
            cut => format!("{head}\n[Output cut: {cut} bytes are left out here. Filter it to see them.]\n{tail}"),
        }
    }

    /// Appends to the tail, and returns what it appended.
    fn decode(&mut self, bytes: &[u8], last: bool) -> &str {
        let start = self.tail.len();
        self.tail.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(bytes, &mut self.tail, last);
        self.total += self.tail.len() - start;
        &self.tail[start..]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

        /// S3
        #[test]
        fn output_is_whole_or_keeps_both_ends_wherever_reads_fall(
            line in "[a é語🦀\n]{1,9}",
            times in 1..12_000_usize,
            read in 500..70_000_usize,
        ) {
            let text = line.repeat(times);
            let mut capture = Capture::new();
            text.as_bytes().chunks(read).for_each(|bytes| capture.push(bytes, |_| ()));
            let kept = capture.finish();
            if text.len() <= HEAD_BYTES + TAIL_BYTES {
                prop_assert_eq!(kept, text);
            } else {
                let (head, rest) = kept.split_once("\n[Output cut: ").unwrap();
                let tail = rest.split_once("]\n").unwrap().1;
                prop_assert!(text.starts_with(head) && text.ends_with(tail));
                prop_assert!((1..=8).contains(&(HEAD_BYTES + TAIL_BYTES + 1 - head.len() - tail.len())));
            }
        }
    }
}
