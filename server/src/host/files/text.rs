//! Between a file's bytes and its text. A file is UTF-8 unless a byte order mark says UTF-16.

use std::borrow::Cow;

/// How much of a file's start decides whether it is binary, as in git.
pub const SNIFF_BYTES: usize = 8000;

#[cfg(test)]
pub const MARKS: &[&[u8]] = &[b"", b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding {
    pub charset: &'static encoding_rs::Encoding,
    /// The length of the byte order mark, if there is one.
    pub mark: usize,
}

impl Encoding {
    /// `None` for a binary file.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let (charset, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
        let encoding = Self { charset, mark };
        let head = &bytes[..bytes.len().min(SNIFF_BYTES)];
        let has_nul = if encoding.is_utf8() { head.contains(&0) } else { head.as_chunks().0.contains(&[0, 0]) };
        (!has_nul).then_some(encoding)
    }

    pub fn is_utf8(self) -> bool {
        self.charset == encoding_rs::UTF_8
    }

    /// `text` with no mark before it. encoding_rs has no UTF-16 encoder.
    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        match self.charset {
            _ if self.is_utf8() => text.as_bytes().into(),
            charset if charset == encoding_rs::UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// The text without its mark, and with `�` for bytes that are not valid.
pub fn decode(bytes: &[u8], encoding: Encoding) -> Cow<'_, str> {
    encoding.charset.decode_with_bom_removal(bytes).0
}

pub fn without_mark(text: &str) -> &str {
    text.trim_prefix('\u{feff}')
}

/// The start of the UTF-8 character that `bytes[at]` belongs to.
pub fn char_start(bytes: &[u8], at: usize) -> usize {
    let starts = |index: &usize| bytes.get(*index).is_none_or(|byte| byte & 0xC0 != 0x80);
    (at.saturating_sub(3)..=at).rev().find(starts).unwrap_or(at).min(bytes.len())
}
