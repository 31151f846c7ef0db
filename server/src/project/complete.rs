//! Fuzzy completion of paths, for `@`.

use std::collections::{BTreeMap, BinaryHeap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ambit_shared::api::Completions;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{off_thread, problem};
use crate::host::{Folder, Kind};
use crate::problem::Problem;

const COMPLETIONS: usize = 30;
/// Past either of these, as in a home folder, the walk enters no more folders.
const INDEX_BYTES: usize = 64 << 20;
const INDEX_TIME: Duration = Duration::from_secs(5);
/// An index is kept for this many times as long as it took to make. So a small project's is always fresh, a large
/// one's serves a whole burst of typing, and none holds memory for long.
const KEEP_FACTOR: u32 = 100;
const KEEP_AT_MOST: Duration = Duration::from_secs(20);

/// Empty until the first request for its folder has filled it; the others wait on its lock.
type Slot = Arc<Mutex<Option<Arc<Index>>>>;

static INDEXES: Mutex<BTreeMap<PathBuf, Slot>> = Mutex::new(BTreeMap::new());

pub async fn complete(folder: &Folder, query: String) -> Result<Completions, Problem> {
    off_thread(folder, move |folder| Ok(Completions { paths: index_of(folder)?.best(&query) })).await
}

fn index_of(folder: &Folder) -> Result<Arc<Index>, Problem> {
    let root = folder.root().to_owned();
    let slot = INDEXES.lock().entry(root.clone()).or_default().clone();
    let mut slot = slot.lock();
    if let Some(index) = &*slot {
        return Ok(index.clone());
    }
    let started = Instant::now();
    let index = Index::of(folder, started + INDEX_TIME);
    let keep = (started.elapsed() * KEEP_FACTOR).min(KEEP_AT_MOST);
    tokio::spawn(async move {
        tokio::time::sleep(keep).await;
        INDEXES.lock().remove(&root);
    });
    Ok(slot.insert(Arc::new(index?)).clone())
}

/// Paths, each ended by a NUL. As two large blocks, their memory goes back to the system in one piece.
struct Index {
    paths: String,
    lowercase: String,
}

impl Index {
    fn new(paths: String) -> Self {
        Self { lowercase: paths.to_lowercase(), paths }
    }

    fn of(folder: &Folder, deadline: Instant) -> Result<Self, Problem> {
        let (paths, reader, cancel) = (Mutex::new(String::new()), folder.reader(), CancellationToken::new());
        let has_room = |_: &str| paths.lock().len() < INDEX_BYTES && Instant::now() < deadline;
        let walked = reader.walk("", &cancel).map_err(problem)?.run(has_room, |entries| {
            let endings = entries.iter().map(|entry| if entry.kind == Kind::Folder { "/\0" } else { "\0" });
            paths.lock().extend(entries.iter().zip(endings).flat_map(|(entry, ending)| [entry.path(), ending]));
        });
        walked.map(|()| Self::new(paths.into_inner())).map_err(problem)
    }

    fn best(&self, query: &str) -> Vec<String> {
        let query = query.trim_start_matches("./").to_lowercase();
        let mut best = BinaryHeap::new();
        for (path, lowercase) in self.paths.split_terminator('\0').zip(self.lowercase.split('\0')) {
            let Some(fit) = fit(lowercase, &query) else { continue };
            let ranked = (fit, lowercase.matches('/').count(), path.len(), path);
            if best.len() < COMPLETIONS {
                best.push(ranked);
            } else if let Some(mut worst) = best.peek_mut().filter(|worst| ranked < **worst) {
                *worst = ranked;
            }
        }
        best.into_sorted_vec().into_iter().map(|(.., path)| path.to_owned()).collect()
    }
}

/// Best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// The query is the name, with or without its extension.
    Name,
    StartOfName,
    InName,
    InPath,
    /// Its letters come in order, over this many bytes.
    ScatteredInName(usize),
    ScatteredInPath(usize),
}

fn fit(path: &str, query: &str) -> Option<Fit> {
    if query.is_empty() {
        return Some(Fit::InPath);
    }
    let span = span_of(path, query)?;
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or(path);
    Some(match name.strip_prefix(query) {
        Some(rest) if rest.is_empty() || rest.starts_with('.') => Fit::Name,
        Some(_) => Fit::StartOfName,
        None if name.contains(query) => Fit::InName,
        None if path.contains(query) => Fit::InPath,
        None => span_of(name, query).map_or(Fit::ScatteredInPath(span), Fit::ScatteredInName),
    })
}

/// The length of a short stretch of `text` that holds `query`'s letters in order, found from the end.
fn span_of(text: &str, query: &str) -> Option<usize> {
    let start = query.chars().rev().try_fold(text.len(), |end, letter| text[..end].rfind(letter))?;
    let rest = query.chars().try_fold(&text[start..], |rest, letter| Some(rest.split_once(letter)?.1))?;
    Some(text.len() - start - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_beat_folders_and_whole_words_beat_scattered_letters() {
        let ranked = ["src/Main.rs", "a/b/main.c", "mainly.md", "domain.rs", "main/x.rs", "my_plain.rs", "m/a/i/n"];
        let index = Index::new(ranked.iter().rev().chain(&["İ/other"]).flat_map(|path| [path, "\0"]).collect());
        assert_eq!(index.best("MAIN"), ranked);
        assert_eq!(index.best("./srcmn"), ["src/Main.rs"]);
        assert_eq!(index.best("other"), ["İ/other"]);
    }
}
