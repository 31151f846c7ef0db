//! Finding pi's session files, and storing their branches.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ambit_shared::limits::TITLE_CHARS;
use futures::{StreamExt, stream};

use super::events::Log;
use super::report::Report;
use super::tools;
use super::tree::Tree;
use crate::store::{Commit, Creation, Store};
use crate::tools::Terms;

const FILES_READ_AHEAD: usize = 4;
/// Sessions are stored many to a transaction, until their files come to this size.
const BATCH_BYTES: usize = 8 << 20;
const BATCH_SESSIONS: usize = 256;

/// The session files in `folder` and in the folders directly under it, where pi keeps one for each project.
pub fn find(folder: &Path, report: &mut Report) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).follow_links(true).max_depth(Some(2)).sort_by_file_name(Ord::cmp);
    let is_session = |path: &PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("jsonl"));
    let paths = walk.build().filter_map(|entry| {
        entry.inspect_err(|error| report.warn(folder, &error.to_string())).map(ignore::DirEntry::into_path).ok()
    });
    paths.filter(|path| is_session(path) && path.is_file()).collect()
}

pub async fn import(files: &[PathBuf], store: &Store, report: &mut Report) -> anyhow::Result<()> {
    let reads = stream::iter(files.to_vec()).map(|file| tokio::task::spawn_blocking(move || read(&file)));
    let mut reads = reads.buffered(FILES_READ_AHEAD);
    let mut batch = Batch { store, commits: Vec::new(), bytes: 0 };
    let mut ids = HashSet::new();
    for (done, file) in (1..).zip(files) {
        match reads.next().await.expect("there is a read for each file")? {
            Err(why) => report.warn(file, &format!("skipped, because {why}")),
            Ok((tree, _)) if !ids.insert(tree.header.id.clone()) => {
                report.warn(file, "skipped, because another file holds the same session");
            }
            Ok((tree, _)) if store.load(&tree.header.id).await?.is_some() => report.already_there += 1,
            Ok((tree, bytes)) => {
                tree.faults.iter().for_each(|fault| report.warn(file, fault));
                batch.add_session(&tree, bytes, report).await?;
            }
        }
        report.progress(done, files.len());
    }
    batch.store().await
}

/// Also gives the file's size.
fn read(file: &Path) -> Result<(Tree, usize), String> {
    let bytes = std::fs::read(file).map_err(|error| format!("it cannot be read ({error})"))?;
    let mut tree = Tree::parse(&bytes)?;
    let folder = Path::new(&tree.header.cwd);
    if !folder.has_root() {
        return Err("its folder is not an absolute path on this system".to_owned());
    }
    if let Some(real) = std::fs::canonicalize(folder).ok().and_then(|real| real.into_os_string().into_string().ok()) {
        tree.header.cwd = real;
    }
    Ok((tree, bytes.len()))
}

struct Batch<'a> {
    store: &'a Store,
    commits: Vec<Commit>,
    bytes: usize,
}

impl Batch<'_> {
    /// The current branch is stored last. Finding it then means that the whole file is in, however a run ended.
    async fn add_session(&mut self, tree: &Tree, bytes: usize, report: &mut Report) -> anyhow::Result<()> {
        let leaves = tree.leaves();
        for (number, leaf) in (1..).zip(leaves.iter().skip(1).rev()) {
            let id = branch_id(&tree.header.id, &tree.nodes[*leaf].id);
            if self.store.load(&id).await?.is_none() {
                let mut commit = session(tree, Some(*leaf), id, Some(tree.header.id.clone()))?;
                commit.record.title.push_str(&format!(" (branch {number})"));
                self.add(commit, bytes).await?;
                report.branches += 1;
            }
        }
        let mut commit = session(tree, leaves.first().copied(), tree.header.id.clone(), None)?;
        commit.record.parent = tree.header.parent_session.as_deref().and_then(id_in_file_name);
        report.sessions += 1;
        self.add(commit, bytes).await
    }

    async fn add(&mut self, mut commit: Commit, bytes: usize) -> anyhow::Result<()> {
        commit.record.key = self.store.next_key();
        self.commits.push(commit);
        self.bytes += bytes;
        if self.bytes >= BATCH_BYTES || self.commits.len() >= BATCH_SESSIONS {
            self.store().await?;
        }
        Ok(())
    }

    async fn store(&mut self) -> anyhow::Result<()> {
        self.bytes = 0;
        futures::future::try_join_all(self.commits.drain(..).map(|commit| self.store.commit(commit))).await?;
        Ok(())
    }
}

fn session(tree: &Tree, leaf: Option<usize>, id: String, parent: Option<String>) -> anyhow::Result<Commit> {
    let branch = leaf.map_or_default(|leaf| tree.branch(leaf));
    let tools = tools::recorded(tree, &branch);
    let terms = serde_json::to_string(&Terms { built_in: tools.clone(), ..Terms::default() })?;
    let mut commit = Log::of(&branch, tools, parent.clone(), tree.started_at).commit;
    let record = &mut commit.record;
    (record.id, record.parent, record.cwd) = (id, parent, tree.header.cwd.clone());
    if let Some(name) = tree.name().map(str::trim).filter(|name| !name.is_empty()) {
        record.title = name.replace(char::is_control, " ").chars().take(TITLE_CHARS).collect();
    }
    Ok(Commit { creation: Some(Creation { terms, forked_from: None }), retitled: true, ..commit })
}

/// The same for a branch each time that it is imported.
fn branch_id(session: &str, leaf: &str) -> String {
    let mut bytes = [0; 16];
    blake3::Hasher::new().update(format!("{session}/{leaf}").as_bytes()).finalize_xof().fill(&mut bytes);
    uuid::Builder::from_custom_bytes(bytes).into_uuid().to_string()
}

/// pi names a session's file `TIME_ID.jsonl`.
fn id_in_file_name(path: &str) -> Option<String> {
    Some(Path::new(path).file_stem()?.to_str()?.split_once('_')?.1.to_owned())
}
