//! Unified diffs. Lines wrap, so that they can be read on a phone.

use std::ops::Range;

use leptos::prelude::*;

/// Lines are laid out in groups of this many, and only while on screen.
const GROUP: usize = 200;

/// A line's class, number and text. The number is of the old file if it was removed, and otherwise of the new.
type Line<'a> = (&'static str, Option<u32>, &'a str);

/// Hunks as in [`crate::event::FileChange`].
#[component]
pub fn Diff(diff: String) -> impl IntoView {
    let lines = numbered(&diff);
    let groups = lines.chunks(GROUP).map(|lines| {
        let lines = lines.iter().zip(changed_parts(lines)).map(|(&(class, number, text), part)| {
            let text = match part {
                None => text.to_owned().into_any(),
                Some(Range { start, end }) => {
                    let [before, changed, after] = [&text[..start], &text[start..end], &text[end..]].map(str::to_owned);
                    view! { {before}<mark>{changed}</mark>{after} }.into_any()
                }
            };
            view! { <div class=class data-line=number.map(|number| number.to_string())>{text}</div> }
        });
        view! { <div class="diff-lines">{lines.collect_view()}</div> }
    });
    view! { <div class="diff" tabindex="0" role="group" aria-label="Diff">{groups.collect_view()}</div> }
}

#[component]
pub fn DiffStat(added: u32, removed: u32) -> impl IntoView {
    view! {
        <span class="diff-stat">
            <span class="t-inserted">{format!("+{added}")}</span>
            " "
            <span class="t-deleted">{format!("−{removed}")}</span>
        </span>
    }
}

/// For each line, the part to mark. Lines are compared where as many are added as were just removed.
fn changed_parts(lines: &[Line]) -> Vec<Option<Range<usize>>> {
    let (mut parts, mut before) = (Vec::new(), &lines[..0]);
    for run in lines.chunk_by(|a, b| a.0 == b.0) {
        if run[0].0 == "added" && before.len() == run.len() && before[0].0 == "removed" {
            parts.truncate(parts.len() - before.len());
            parts.extend(before.iter().zip(run).map(|(old, new)| changed_part(old.2, new.2)));
            parts.extend(before.iter().zip(run).map(|(old, new)| changed_part(new.2, old.2)));
        } else {
            parts.resize(parts.len() + run.len(), None);
        }
        before = run;
    }
    parts
}

/// What lies between the words that `line` and `other` start and end with, unless that is most of the line.
fn changed_part(line: &str, other: &str) -> Option<Range<usize>> {
    let (line, other) = (&line[1..], &other[1..]);
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let same = line.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let start = line[..line.floor_char_boundary(same)].trim_end_matches(is_word).len();
    let same = line[start..].bytes().rev().zip(other[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
    let end = line.len() - line[line.ceil_char_boundary(line.len() - same)..].trim_start_matches(is_word).len();
    (start < end && (end - start) * 3 <= line.trim().len() * 2).then_some(start + 1..end + 1)
}

fn numbered(diff: &str) -> Vec<Line<'_>> {
    let (mut old, mut new) = (0_u32, 0_u32);
    let take = |counter: &mut u32| Some(std::mem::replace(counter, counter.saturating_add(1)));
    let number = |line| {
        let (class, number) = match str::as_bytes(line).first() {
            Some(b'@') => {
                let start = |sign| line.split(sign).nth(1)?.split([',', ' ']).next()?.parse().ok();
                (old, new) = (start('-').unwrap_or(1), start('+').unwrap_or(1));
                ("hunk", None)
            }
            Some(b'\\') => return ("remark", None, line[1..].trim_start()),
            Some(b'+') => ("added", take(&mut new)),
            Some(b'-') => ("removed", take(&mut old)),
            _ => ("same", take(&mut old).and(take(&mut new))),
        };
        (class, number, line)
    };
    diff.lines().map(number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_that_changed_in_a_line_are_marked() {
        for (diff, marked) in [
            ("-if a > b {\n+if a >= b {", ["", "="].as_slice()),
            ("-let count = 1;\n+let counter = 1;", &["count", "counter"]),
            ("-say(\"é字\");\n+say(\"è字\");", &["é", "è"]),
            ("-one thing\n+another", &["", ""]),
            ("-let a = 1;\n+let a = 2;\n+let b = 3;", &["", "", ""]),
            ("-\n+x", &["", ""]),
        ] {
            let lines = numbered(diff);
            let parts = lines.iter().zip(changed_parts(&lines)).map(|(line, part)| &line.2[part.unwrap_or_default()]);
            assert_eq!(parts.collect::<Vec<_>>(), marked, "{diff}");
        }
    }

    #[test]
    fn lines_are_numbered_from_their_hunk() {
        let lines = numbered("@@ -7,2 +9,2 @@\n a\r\n-b\n+c\n@@ -20 +30 @@\n+d\n\\ The rest is cut");
        let numbers: Vec<_> = lines.iter().map(|line| line.1).collect();
        assert_eq!(numbers, [None, Some(9), Some(8), Some(10), None, Some(30), None]);
        assert_eq!(lines[1].2, " a");
        assert_eq!(lines[6], ("remark", None, "The rest is cut"));
    }
}
