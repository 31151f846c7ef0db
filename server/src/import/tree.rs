//! A session file as the tree of entries that it is, and the branches of that tree.

use std::collections::HashMap;

use super::format::{Entry, Header, Line, Message, NEWEST_VERSION};
use super::tools;

#[derive(Debug, PartialEq)]
pub struct Tree {
    pub header: Header,
    pub started_at: u64,
    /// In the file's order. A parent comes before its children, so there can be no cycle.
    pub nodes: Vec<Node>,
    /// What was skipped, and why.
    pub faults: Vec<String>,
    /// A skipped line may have taken tools away.
    pub lost_tool_record: bool,
}

#[derive(Debug, PartialEq)]
pub struct Node {
    pub id: String,
    pub at: u64,
    pub entry: Entry,
    parent: Option<usize>,
}

impl Tree {
    /// Fails, with the reason, only when there is no header that can be used.
    pub fn parse(file: &[u8]) -> Result<Self, String> {
        let file = without_lone_surrogates(&String::from_utf8_lossy(file));
        let lines = (1..).zip(file.trim_start_matches('\u{feff}').lines());
        let mut lines = lines.filter(|(_, text)| !text.trim().is_empty());
        let header = read_header(lines.next().ok_or("it is empty")?.1)?;
        let started_at = unix_ms(header.timestamp.as_deref()).unwrap_or(0);
        let mut tree = Self { header, started_at, nodes: Vec::new(), faults: Vec::new(), lost_tool_record: false };

        let mut places = HashMap::new();
        for (position, (number, text)) in (1usize..).zip(lines) {
            let Line { id, parent_id, timestamp, entry } = match serde_json::from_str(text) {
                Ok(line) => line,
                Err(error) => {
                    let why = if error.is_data() { "it is no entry of pi's" } else { "it is not valid JSON" };
                    tree.faults.push(format!("line {number} was skipped, because {why}"));
                    tree.lost_tool_record |= tools::may_narrow(text);
                    continue;
                }
            };
            let previous = tree.nodes.len().checked_sub(1);
            // An entry whose parent was on a damaged line follows the entry before it, so the conversation holds.
            let parent = match (&id, parent_id) {
                (Some(_), None) => None,
                (_, parent_id) => parent_id.and_then(|id| places.get(&id).copied()).or(previous),
            };
            let id = id.unwrap_or_else(|| id_at(position));
            if places.contains_key(&id) {
                tree.faults.push(format!("line {number} was skipped, because an earlier entry has its id"));
                continue;
            }
            places.insert(id.clone(), tree.nodes.len());
            let at = unix_ms(timestamp.as_deref()).unwrap_or(tree.nodes.last().map_or(started_at, |node| node.at));
            tree.nodes.push(Node { id, at, entry, parent });
        }
        Ok(tree)
    }

    /// The last entry of each branch. The current one, which ends on the file's last line, comes first; another
    /// counts only if it has a message that no branch before it has.
    pub fn leaves(&self) -> Vec<usize> {
        let (mut seen, mut leaves) = (vec![false; self.nodes.len()], Vec::new());
        for leaf in (0..self.nodes.len()).rev() {
            let own: Vec<_> = self.ancestry(leaf).take_while(|place| !seen[*place]).collect();
            own.iter().for_each(|place| seen[*place] = true);
            if leaves.is_empty() || own.iter().any(|place| self.nodes[*place].is_spoken()) {
                leaves.push(leaf);
            }
        }
        leaves
    }

    /// From the root down to `leaf`.
    pub fn branch(&self, leaf: usize) -> Vec<&Node> {
        let mut branch: Vec<_> = self.ancestry(leaf).map(|place| &self.nodes[place]).collect();
        branch.reverse();
        branch
    }

    /// The name that the user last gave the session, on whichever branch.
    pub fn name(&self) -> Option<&str> {
        let mut entries = self.nodes.iter().rev().map(|node| &node.entry);
        entries.find_map(|entry| if let Entry::SessionInfo { name } = entry { Some(name) } else { None })?.as_deref()
    }

    fn ancestry(&self, leaf: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(leaf), |place| self.nodes[*place].parent)
    }
}

impl Node {
    fn is_spoken(&self) -> bool {
        matches!(&self.entry, Entry::Message { message } if !matches!(message, Message::System(_) | Message::Other))
    }
}

/// The id of a version 1 entry.
pub fn id_at(position: usize) -> String {
    format!("#{position}")
}

/// JavaScript cuts text between the halves of a character, and JSON then holds one half, which no `String` can.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (escape, length) = match unit(rest) {
            Some(0xD800..0xDC00) if matches!(unit(&rest[6..]), Some(0xDC00..0xE000)) => (&rest[..12], 12),
            Some(0xD800..0xE000) => ("\u{fffd}", 6),
            _ if rest.starts_with(r"\\") => (r"\\", 2),
            _ => (r"\", 1),
        };
        mended.push_str(escape);
        rest = &rest[length..];
    }
    mended + rest
}

fn read_header(line: &str) -> Result<Header, String> {
    let header = serde_json::from_str(line).ok().filter(|header: &Header| header.r#type == "session");
    let header = header.ok_or("its first line is not the header of a pi session")?;
    if let Some(version) = header.version.filter(|version| *version > NEWEST_VERSION) {
        return Err(format!("it is in format version {version}, and this Ambit reads 1 to {NEWEST_VERSION}"));
    }
    // The id becomes part of URLs.
    let (id, legal) = (&header.id, |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if id.len() > 128 || !id.starts_with(|c: char| c.is_ascii_alphanumeric()) || !id.chars().all(legal) || id == "new" {
        return Err("its id is not 1 to 128 letters, digits, dots, dashes and underscores".to_owned());
    }
    Ok(header)
}

fn unix_ms(timestamp: Option<&str>) -> Option<u64> {
    timestamp?.parse::<jiff::Timestamp>().ok()?.as_millisecond().try_into().ok()
}

#[cfg(test)]
mod tests {
    use ambit_shared::event::Event;
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::super::events::Log;
    use super::*;

    const SAMPLE: &str = include_str!("../../tests/fixtures/pi/compaction.jsonl");

    /// A file whose entry `n` says "n" and names any entry as its parent: an earlier one, a later one, or itself.
    fn file(parents: &[Option<Index>]) -> Vec<String> {
        let entries = parents.iter().enumerate().map(|(n, parent)| {
            let parent = parent.map(|parent| parent.index(parents.len()).to_string());
            let message = json!({"role": "user", "content": format!("é{n}")});
            json!({"type": "message", "id": n.to_string(), "parentId": parent, "message": message})
        });
        let header = json!({"type": "session", "version": 3, "id": "s", "cwd": "/p"});
        [header].into_iter().chain(entries).map(|line| line.to_string()).collect()
    }

    fn parents() -> impl Strategy<Value = Vec<Option<Index>>> {
        prop::collection::vec(prop::option::weighted(0.9, any::<Index>()), 1..30)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..<_>::default() })]

        #[test]
        fn every_message_is_on_a_branch_and_the_first_branch_ends_on_the_last_line(parents in parents()) {
            let tree = Tree::parse(file(&parents).join("\n").as_bytes()).unwrap();
            let leaves = tree.leaves();
            prop_assert_eq!(leaves[0], parents.len() - 1);
            let mut ids: Vec<_> = leaves.iter().flat_map(|leaf| tree.branch(*leaf)).map(|node| &node.id).collect();
            ids.sort();
            ids.dedup();
            prop_assert_eq!(ids.len(), parents.len());
            prop_assert!(leaves.iter().all(|leaf| tree.nodes.iter().all(|node| node.parent != Some(*leaf))));
        }

        #[test]
        fn a_bom_crlf_and_blank_lines_change_nothing(parents in parents(), end in "\r?\n(\r?\n| \n)?") {
            let lines = file(&parents);
            let saved = format!("\u{feff}{}{end}", lines.join(&end));
            prop_assert_eq!(Tree::parse(saved.as_bytes()), Tree::parse(lines.join("\n").as_bytes()));
        }

        #[test]
        fn a_damaged_line_costs_only_itself(parents in parents(), line: Index, cut: Index) {
            let mut lines: Vec<_> = file(&parents).into_iter().map(String::into_bytes).collect();
            let line = 1 + line.index(parents.len());
            let cut = 1 + cut.index(lines[line].len() - 1);
            lines[line].truncate(cut);
            let tree = Tree::parse(&lines.join(&b'\n')).unwrap();
            prop_assert_eq!(tree.nodes.len(), parents.len() - 1);
            prop_assert_eq!(tree.faults, [format!("line {} was skipped, because it is not valid JSON", line + 1)]);
        }

        #[test]
        fn no_damage_gives_more_tools_or_a_summary_of_what_follows_it(
            damage in prop::collection::vec(any::<(Index, u8)>(), 0..12),
        ) {
            let mut bytes = SAMPLE.as_bytes().to_vec();
            for (place, byte) in damage {
                *place.get_mut(&mut bytes) = byte;
            }
            let Ok(tree) = Tree::parse(&bytes) else { return Ok(()) };
            for leaf in tree.leaves() {
                let branch = tree.branch(leaf);
                let tools = tools::recorded(&tree, &branch);
                let has = |name: &str| tools.iter().any(|tool| tool == name);
                let recorded = tools.iter().all(|tool| ["readFile", "writeFile", "editFile", "bash"].contains(&&**tool));
                prop_assert!(recorded || !(has("bash") || has("writeFile") || has("editFile") || has("httpFetch")));
                for logged in Log::of(&branch, tools, None, 0).commit.entries {
                    if let Event::Compacted { through, .. } = logged.entry.event {
                        prop_assert!(through < logged.entry.seq);
                    }
                }
            }
        }
    }
}
