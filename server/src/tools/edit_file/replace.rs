//! Replaces text in a file's bytes, and changes no byte outside a match.
//!
//! Its errors never quote the file: a session may hold `editFile` without `readFile`.

use std::borrow::Cow;

use memchr::memmem::{self, Finder};

use crate::host::WRITABLE_BYTES;
use crate::host::text::{Encoding, without_mark};

#[derive(Debug)]
pub struct Edited {
    pub bytes: Vec<u8>,
    pub count: usize,
    pub first_line: usize,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unchanged {
    #[error("oldText is empty. To insert, quote a line beside the place and repeat it in newText.")]
    Empty,
    #[error("oldText and newText are the same.")]
    Same,
    #[error("it is a binary file.")]
    Binary,
    #[error("it is not valid UTF-16, so an edit could damage it.")]
    BrokenUtf16,
    #[error("it is not valid UTF-8, so other than ASCII text would mix two encodings. Edit only with ASCII text.")]
    ForeignEncoding,
    #[error("oldText was not found. Read the file again, and copy the text exactly.")]
    NotFound,
    #[error("oldText was not found, but it is at line {0} with other white space. Copy its spaces and tabs exactly.")]
    OtherSpacing(usize),
    #[error("oldText occurs more than once, first at lines {0} and {1}. Add nearby lines to it, or set replaceAll.")]
    Ambiguous(usize, usize),
    #[error("the result would be over {} MiB.", WRITABLE_BYTES >> 20)]
    TooLarge,
}

pub fn replace(file: &[u8], old: &str, new: &str, all: bool) -> Result<Edited, Unchanged> {
    let encoding = Encoding::of(file).ok_or(Unchanged::Binary)?;
    let (mark, body) = file.split_at(encoding.mark);
    let (old, new) = match old.strip_prefix('\u{feff}') {
        Some(old) if !mark.is_empty() => (old, without_mark(new)),
        _ => (old, new),
    };
    if old.is_empty() {
        return Err(Unchanged::Empty);
    }
    if old == new {
        return Err(Unchanged::Same);
    }
    let mut edited;
    if encoding.is_utf8() {
        if !(old.is_ascii() && new.is_ascii()) && str::from_utf8(body).is_err() {
            return Err(Unchanged::ForeignEncoding);
        }
        edited = replace_in(body, old, new, all)?;
    } else {
        let text = encoding.charset.decode_without_bom_handling_and_without_replacement(body);
        edited = replace_in(text.ok_or(Unchanged::BrokenUtf16)?.as_bytes(), old, new, all)?;
        edited.bytes = encoding.encode(&String::from_utf8_lossy(&edited.bytes)).into_owned();
    }
    edited.bytes.splice(..0, mark.iter().copied());
    Ok(edited)
}

fn replace_in(body: &[u8], old: &str, new: &str, all: bool) -> Result<Edited, Unchanged> {
    let (old_lf, new_lf) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    // An edit that is about the line endings themselves is taken to the letter.
    let literal = old_lf == new_lf || old.ends_with('\r');
    let (view, old) = if literal { (View::exact(body), old) } else { (View::with_lf(body), old_lf.as_str()) };
    let finder = Finder::new(old);
    let first = finder.find(&view.text).ok_or_else(|| why_not_found(&view.text, old))?;
    if !all && let Some(gap) = finder.find(&view.text[first + 1..]) {
        return Err(Unchanged::Ambiguous(line_at(&view.text, first), line_at(&view.text, first + 1 + gap)));
    }
    let new_crlf = new_lf.replace('\n', "\r\n");
    let last_newline = memchr::memrchr(b'\n', &view.text);
    let (mut bytes, mut copied, mut count, mut newline) = (Vec::with_capacity(body.len()), 0, 0, None);
    for start in finder.find_iter(&view.text) {
        // New lines end as the matched line does, or else as the file's last whole line.
        if newline < Some(start) && newline != last_newline {
            newline = memchr::memchr(b'\n', &view.text[start..]).map(|gap| start + gap).or(last_newline);
        }
        let new = match newline.filter(|_| !literal) {
            Some(at) if view.crlf.binary_search(&at).is_ok() => &new_crlf,
            Some(_) => &new_lf,
            None => new,
        };
        bytes.extend_from_slice(&body[copied..view.original(start)]);
        bytes.extend_from_slice(new.as_bytes());
        (copied, count) = (view.original(start + old.len()), count + 1);
        if bytes.len() > WRITABLE_BYTES {
            return Err(Unchanged::TooLarge);
        }
    }
    bytes.extend_from_slice(&body[copied..]);
    Ok(Edited { bytes, count, first_line: line_at(&view.text, first) })
}

/// The bytes that are searched, and the way back to the file's own.
struct View<'a> {
    text: Cow<'a, [u8]>,
    /// Where `text` has a `\n` that lost its `\r`.
    crlf: Vec<usize>,
}

impl<'a> View<'a> {
    fn exact(body: &'a [u8]) -> Self {
        Self { text: body.into(), crlf: Vec::new() }
    }

    fn with_lf(body: &'a [u8]) -> Self {
        let (mut text, mut crlf, mut copied) = (Vec::new(), Vec::new(), 0);
        for at in memmem::find_iter(body, "\r\n") {
            text.extend_from_slice(&body[copied..at]);
            crlf.push(text.len());
            copied = at + 1;
        }
        if crlf.is_empty() {
            return Self::exact(body);
        }
        text.extend_from_slice(&body[copied..]);
        Self { text: text.into(), crlf }
    }

    fn original(&self, at: usize) -> usize {
        at + self.crlf.partition_point(|&newline| newline < at)
    }
}

fn line_at(text: &[u8], at: usize) -> usize {
    memchr::memchr_iter(b'\n', &text[..at]).count() + 1
}

fn why_not_found(text: &[u8], old: &str) -> Unchanged {
    let squeeze = |text: &[u8]| text.iter().copied().filter(|byte| !b" \t\r".contains(byte)).collect::<Vec<_>>();
    let (text, old) = (squeeze(text), squeeze(old.trim().as_bytes()));
    match memmem::find(&text, &old).filter(|_| !old.is_empty()) {
        Some(at) => Unchanged::OtherSpacing(line_at(&text, at)),
        None => Unchanged::NotFound,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn edit(file: &str, old: &str, new: &str) -> Result<String, Unchanged> {
        replace(file.as_bytes(), old, new, false).map(|edited| String::from_utf8(edited.bytes).unwrap())
    }

    #[test]
    fn new_lines_end_as_their_neighbours_do() {
        for (file, old, new, expected) in [
            ("a\r\nb\r\n", "a\r\nb", "a\nx\nb", "a\r\nx\r\nb\r\n"),
            ("a\nb\r\nc", "a", "a\r\nx", "a\nx\nb\r\nc"),
            ("a\nb\r\nc", "c", "c\nx", "a\nb\r\nc\r\nx"),
            ("a\r\nb\r\n", "\nb", "", "a\r\n"),
            ("a\r\nb\r\n", "a\r\n", "a\n", "a\nb\r\n"),
            ("a", "a", "a\r\nb", "a\r\nb"),
            ("\u{feff}k=1", "\u{feff}k=1", "\u{feff}k=2", "\u{feff}k=2"),
        ] {
            assert_eq!(edit(file, old, new).as_deref(), Ok(expected), "{file:?} {old:?}");
        }
    }

    #[test]
    fn says_why_nothing_changed() {
        assert_eq!(edit("x\naaa", "aa", "b"), Err(Unchanged::Ambiguous(2, 2)));
        assert_eq!(edit("a\n\tif x {\n\t\ty\n", "  if x {\n    y", "z"), Err(Unchanged::OtherSpacing(2)));
        assert_eq!(edit("a", "b", "c"), Err(Unchanged::NotFound));
        assert_eq!(edit("a", "", "c"), Err(Unchanged::Empty));
        assert_eq!(replace(b"a\xE9", "a", "é", false).err(), Some(Unchanged::ForeignEncoding));
        assert_eq!(replace(b"\xFF\xFEa\0\0\xD8", "a", "b", false).err(), Some(Unchanged::BrokenUtf16));
        assert_eq!(replace(&[b'a'; 9999], "a", &"b".repeat(9999), true).err(), Some(Unchanged::TooLarge));
    }

    const TEXT: &str = "[ab é中😀\n]{0,24}";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn only_the_matched_bytes_change(
            [before, after] in prop::array::uniform2(prop::collection::vec(prop::sample::select(&b"ab\r\n\xE9"[..]), 0..30)),
            middle in "[ab\n]{0,6}",
            new in "[xy]{0,6}",
            crlf: bool,
        ) {
            let old = format!("<{middle}>");
            let stored = if crlf { old.replace('\n', "\r\n") } else { old.clone() };
            let edited = replace(&[&before, stored.as_bytes(), &after].concat(), &old, &new, false).unwrap();
            prop_assert_eq!(edited.bytes, [&before, new.as_bytes(), &after].concat());
        }

        #[test]
        fn a_file_edits_the_same_however_it_was_saved(
            text in TEXT, old in "[ab中\n]{1,3}", new in TEXT, all: bool, crlf: bool,
            mark in prop::sample::select(crate::host::text::MARKS),
        ) {
            let text = text + "\n";
            let save = |text: &str| {
                let text = text.replace('\n', if crlf { "\r\n" } else { "\n" });
                [mark, &Encoding::of(mark).unwrap().encode(&text)].concat()
            };
            let places = text.char_indices().filter(|&(at, _)| text[at..].starts_with(&old)).count();
            let works = old != new && (places == 1 || places > 1 && all);
            let edited = replace(&save(&text), &old, &new, all).ok().map(|edited| edited.bytes);
            prop_assert_eq!(edited, works.then(|| save(&text.replace(&old, &new))));
        }
    }
}
