//! Unified diffs. Lines wrap, so that they can be read on a phone.

use leptos::prelude::*;

/// Lines are laid out in groups of this many, and only while on screen.
const GROUP: usize = 200;

/// Hunks as in [`crate::event::FileChange`].
#[component]
pub fn Diff(diff: String) -> impl IntoView {
    let lines = numbered(&diff);
    let groups = lines.chunks(GROUP).map(|lines| {
        let lines = lines.iter().map(|&(class, number, text)| {
            view! { <div class=class data-line=number.map(|number| number.to_string())>{text.to_owned()}</div> }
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

/// Each line with its class and its number: in the old file if it was removed, and otherwise in the new.
fn numbered(diff: &str) -> Vec<(&'static str, Option<u32>, &str)> {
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
    fn lines_are_numbered_from_their_hunk() {
        let lines = numbered("@@ -7,2 +9,2 @@\n a\r\n-b\n+c\n@@ -20 +30 @@\n+d\n\\ The rest is cut");
        let numbers: Vec<_> = lines.iter().map(|line| line.1).collect();
        assert_eq!(numbers, [None, Some(9), Some(8), Some(10), None, Some(30), None]);
        assert_eq!(lines[1].2, " a");
        assert_eq!(lines[6], ("remark", None, "The rest is cut"));
    }
}
