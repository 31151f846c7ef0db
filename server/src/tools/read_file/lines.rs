//! Some lines of a file of any size, in bounded memory.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tokio_util::sync::CancellationToken;

use crate::host::Stoppable;
use crate::host::text::{Encoding, char_start};

const EXCERPT_BYTES: usize = 50 << 10;
const BLOCK_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy)]
pub struct Range {
    /// The first line: from 1, or from -1 for the last.
    pub offset: i64,
    pub limit: u64,
    /// How many bytes of the first line, as UTF-8, to skip.
    pub column: u64,
}

pub struct Excerpt {
    pub text: String,
    pub end: End,
    /// Whether all of it was valid UTF-8.
    pub valid: bool,
}

/// Where an excerpt ends, in the terms of the [`Range`] that goes on from there.
#[derive(Debug, PartialEq, Eq)]
pub enum End {
    OfFile,
    BeforeLine {
        offset: i64,
    },
    InLine {
        offset: i64,
        column: u64,
    },
    /// The file has only so many lines, and none is in the range.
    Missed {
        lines: u64,
    },
}

pub fn read(
    mut file: impl Read + Seek,
    len: u64,
    encoding: Encoding,
    mut range: Range,
    cancel: &CancellationToken,
) -> io::Result<Excerpt> {
    let mut start = encoding.mark as u64;
    if range.offset < 0 {
        let (at, lines) = find_last_lines(&mut file, len, encoding, range.offset.unsigned_abs(), cancel)?;
        (start, range.offset) = (at, -(lines as i64));
    }
    file.seek(SeekFrom::Start(start))?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.bom_sniffing(false).encoding((!encoding.is_utf8()).then_some(encoding.charset));
    // What a growing log gains meanwhile is left out, so that lines counted from the end keep their numbers.
    let mut source = BufReader::new(decoder.build(Stoppable(file.take(len.saturating_sub(start)), cancel)));
    let mut lines = 0;
    while (lines as i64) < range.offset - 1 && source.skip_until(b'\n')? > 0 {
        lines += 1;
    }
    if source.fill_buf()?.is_empty() {
        return Ok(Excerpt { text: String::new(), end: End::Missed { lines }, valid: true });
    }
    (&mut source).take(range.column).skip_until(b'\n')?;
    take_lines(source, range)
}

fn take_lines(mut source: impl BufRead, range: Range) -> io::Result<Excerpt> {
    let mut excerpt = Excerpt { text: String::new(), end: End::OfFile, valid: true };
    let mut line = Vec::new();
    for shown in 0.. {
        let offset = range.offset + shown as i64;
        line.clear();
        // One byte more than fits is enough to tell that a line does not.
        if (&mut source).take(EXCERPT_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let mut text = String::from_utf8_lossy(&line);
        if shown == range.limit || excerpt.text.len() + text.len() > EXCERPT_BYTES {
            if shown > 0 {
                excerpt.end = End::BeforeLine { offset };
                break;
            }
            let whole = char_start(&line, EXCERPT_BYTES.min(line.len()));
            // A byte that is not valid takes three once it is replaced.
            let kept =
                if str::from_utf8(&line[..whole]).is_ok() { whole } else { char_start(&line, EXCERPT_BYTES / 3) };
            text = String::from_utf8_lossy(&line[..kept]);
            excerpt.end = End::InLine { offset, column: range.column.saturating_add(kept as u64) };
        }
        excerpt.valid &= matches!(text, std::borrow::Cow::Borrowed(_));
        excerpt.text.push_str(&text);
        if excerpt.end != End::OfFile {
            break;
        }
    }
    Ok(excerpt)
}

/// Where the last `wanted` lines start, and how many there are. It reads backwards, no further than that.
fn find_last_lines(
    mut file: impl Read + Seek,
    len: u64,
    encoding: Encoding,
    wanted: u64,
    cancel: &CancellationToken,
) -> io::Result<(u64, u64)> {
    let newline = encoding.encode("\n");
    let (first, unit) = (encoding.mark as u64, newline.len() as u64);
    // The last character belongs to the last line, also when it is a newline.
    let mut end = (len - len % unit).saturating_sub(unit);
    let (mut block, mut lines) = (vec![0; BLOCK_BYTES], 1);
    while end > first {
        let start = end.saturating_sub(BLOCK_BYTES as u64).max(first);
        let block = &mut block[..(end - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        Stoppable(&mut file, cancel).read_exact(block)?;
        for found in memchr::memrchr_iter(b'\n', block) {
            let at = found - found % newline.len();
            if block[at..].starts_with(&newline) {
                if lines == wanted {
                    return Ok((start + at as u64 + unit, lines));
                }
                lines += 1;
            }
        }
        end = start;
    }
    Ok((first, lines))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Follows the notes to the end, as a model would.
    fn read_on(bytes: &[u8], mut range: Range) -> String {
        let (mut text, encoding) = (String::new(), Encoding::of(bytes).unwrap());
        loop {
            let file = io::Cursor::new(bytes);
            let excerpt = read(file, bytes.len() as u64, encoding, range, &CancellationToken::new()).unwrap();
            assert!(excerpt.text.len() <= EXCERPT_BYTES);
            text += &excerpt.text;
            range = match excerpt.end {
                End::OfFile | End::Missed { .. } => return text,
                End::BeforeLine { offset } => Range { offset, column: 0, ..range },
                End::InLine { offset, column } => Range { offset, column, ..range },
            };
        }
    }

    #[test]
    fn long_lines_come_whole_in_parts() {
        let valid = format!("a\n{}\nb", "中".repeat(EXCERPT_BYTES)).into_bytes();
        for bytes in [valid, vec![0xE9; 2 * EXCERPT_BYTES], vec![0xE9; EXCERPT_BYTES / 2]] {
            for offset in [1, -3] {
                assert!(read_on(&bytes, Range { offset, limit: 9, column: 0 }) == String::from_utf8_lossy(&bytes));
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(2), ..Default::default() })]

        /// `ਊ` and `Ċ` hold a newline's byte in UTF-16.
        #[test]
        fn going_on_gives_every_line_once(
            text in "[aਊĊ😀\r\n]{0,40}", offset in prop_oneof![-9..0i64, 1..9i64], limit in 1..4u64,
            mark in prop::sample::select(crate::host::text::MARKS),
        ) {
            let bytes = [mark, &Encoding::of(mark).unwrap().encode(&text)].concat();
            let lines: Vec<_> = text.split_inclusive('\n').collect();
            let first = if offset < 0 { lines.len() as i64 + offset } else { offset - 1 };
            let expected = lines[first.clamp(0, lines.len() as i64) as usize..].concat();
            prop_assert_eq!(read_on(&bytes, Range { offset, limit, column: 0 }), expected);
        }
    }
}
