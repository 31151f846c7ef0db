//! What a write changed, as unified hunks, in bounded time and size.

use std::fmt::Write;
use std::time::Duration;

use ambit_shared::event::FileChange;
use similar::udiff::UnifiedHunkHeader;
use similar::{ChangeTag, DiffTag, TextDiff};

use super::text::{Encoding, decode};

const DIFF_BYTES: usize = 128 << 10;
const LINE_BYTES: usize = 2000;
const CONTEXT_LINES: usize = 3;
/// Past this the diff is still right, but may not be the shortest.
const SEARCH_TIME: Duration = Duration::from_millis(500);

/// `before` is `None` for a new file.
pub fn diff(path: &str, before: Option<&[u8]>, after: &[u8]) -> FileChange {
    let text = |bytes| Encoding::of(bytes).map(|encoding| decode(bytes, encoding));
    let (Some(old), Some(new)) = (text(before.unwrap_or_default()), text(after)) else {
        return unshown_diff(path, before.is_none(), "A binary file");
    };
    let mut change =
        FileChange { path: path.to_owned(), created: before.is_none(), added: 0, removed: 0, diff: String::new() };
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let lines = TextDiff::configure().timeout(SEARCH_TIME).diff_slices(&old, &new);
    for op in lines.ops().iter().filter(|op| op.tag() != DiffTag::Equal) {
        change.removed += op.old_range().len() as u32;
        change.added += op.new_range().len() as u32;
    }
    for hunk in lines.grouped_ops(CONTEXT_LINES) {
        let _ = writeln!(change.diff, "{}", UnifiedHunkHeader::new(&hunk));
        for line in hunk.iter().flat_map(|op| lines.iter_changes(op)) {
            if change.diff.len() > DIFF_BYTES {
                change.diff.push_str("\\ The rest of this diff is too long to show\n");
                return change;
            }
            push_line(&mut change.diff, line.tag(), line.value());
        }
    }
    change
}

/// A change that has no hunks to show, because the path is `what`.
pub fn unshown_diff(path: &str, created: bool, what: &str) -> FileChange {
    let diff = format!("\\ {what}: its changes are not shown\n");
    FileChange { path: path.to_owned(), created, added: 0, removed: 0, diff }
}

fn push_line(diff: &mut String, tag: ChangeTag, line: &str) {
    let line = line.trim_end_matches(['\r', '\n']);
    let shown = &line[..line.floor_char_boundary(LINE_BYTES)];
    let _ = writeln!(diff, "{tag}{shown}{}", if shown.len() < line.len() { "…" } else { "" });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_hunks_and_counts_with_no_header() {
        let change = diff("f", Some(b"\xEF\xBB\xBFa\r\nb\r\n"), b"\xEF\xBB\xBFa\r\nx\r\ny\r\n");
        assert_eq!((change.added, change.removed, change.created), (2, 1, false));
        assert_eq!(change.diff, "@@ -1,2 +1,3 @@\n a\n-b\n+x\n+y\n");
    }

    #[test]
    fn a_long_diff_is_cut_and_still_counted() {
        let change = diff("f", None, format!("{}\n{}", "é".repeat(1 << 20), "line\n".repeat(99_999)).as_bytes());
        assert_eq!((change.added, change.created), (100_000, true));
        assert!(change.diff.len() < DIFF_BYTES + 2 * LINE_BYTES);
        assert!(change.diff.lines().last().unwrap().starts_with('\\'));
    }

    #[test]
    fn a_binary_file_is_only_named() {
        assert!(diff("f", Some(b"PK\0\0"), b"text").diff.starts_with("\\ A binary"));
    }
}
