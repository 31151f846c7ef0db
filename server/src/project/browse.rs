//! The folder picker, the file tree and the file viewer.

use ambit_shared::api::{FileView, FolderList, Tree, TreeEntry};
use tokio_util::sync::CancellationToken;

use super::{missing, off_thread, problem};
use crate::host::text::char_start;
use crate::host::{Folder, Kind, Reader, Shortlist};
use crate::policy::Ceiling;
use crate::problem::Problem;

const ENTRIES: usize = 2000;
const VIEW_BYTES: usize = 512 << 10;

pub async fn folders(folder: &Folder, ceiling: &Ceiling) -> Result<FolderList, Problem> {
    let parent = folder.root().parent().filter(|parent| ceiling.covers(parent));
    let (path, parent) = (folder.root().display().to_string(), parent.map(|parent| parent.display().to_string()));
    let ceiling = ceiling.clone();
    off_thread(folder, move |folder| {
        // Unlike in the tree, a link may lead anywhere under the ceiling: picking it picks its target.
        let leads_to_folder =
            |name: &str| super::open(&folder.root().join(name).to_string_lossy(), &ceiling, folder.rules()).is_ok();
        let hidden_last = |entry: &TreeEntry| entry.is_folder.then(|| entry.name.starts_with('.'));
        let Tree { entries, more } = children(&folder.reader(), "", leads_to_folder, hidden_last)?;
        let folders = entries.into_iter().map(|entry| entry.name).collect();
        Ok(FolderList { path, parent, folders, more })
    })
    .await
}

pub async fn tree(folder: &Folder, path: String) -> Result<Tree, Problem> {
    off_thread(folder, move |folder| {
        let reader = folder.reader();
        let leads_to_folder = |link: &str| matches!(reader.find(link), Ok((_, Some(Kind::Folder))));
        children(&reader, &path, leads_to_folder, |entry| Some(!entry.is_folder))
    })
    .await
}

pub async fn file(folder: &Folder, path: String) -> Result<FileView, Problem> {
    off_thread(folder, move |folder| {
        let reader = folder.reader();
        check_exists(&reader, &path)?;
        let file = reader.open(&path).map_err(problem)?;
        let encoding = file.encoding().map_err(problem)?;
        let mut bytes = file.head(VIEW_BYTES + 1).map_err(problem)?;
        let is_cut = bytes.len() > VIEW_BYTES;
        bytes.truncate(if encoding.is_utf8() { char_start(&bytes, VIEW_BYTES) } else { VIEW_BYTES });
        let (text, has_errors) = encoding.charset.decode_with_bom_removal(&bytes);
        let notice = if is_cut {
            Some(format!("Only the first {} KiB of {} KiB are shown.", VIEW_BYTES >> 10, file.len.div_ceil(1024)))
        } else {
            has_errors.then(|| {
                format!("This file is not valid {}. Each � stands for bytes that are not.", encoding.charset.name())
            })
        };
        Ok(FileView { text: text.into_owned(), notice })
    })
    .await
}

/// The first entries by name, in any case. `comes_late` sorts them into two groups, or leaves one out.
fn children(
    reader: &Reader,
    path: &str,
    leads_to_folder: impl Fn(&str) -> bool,
    comes_late: impl Fn(&TreeEntry) -> Option<bool>,
) -> Result<Tree, Problem> {
    check_exists(reader, path)?;
    let (first, cancel) = (Shortlist::new(ENTRIES), CancellationToken::new());
    for entry in reader.walk(path, &cancel).map_err(problem)?.children().map_err(problem)? {
        let is_folder = entry.kind == Kind::Folder || entry.kind == Kind::Link && leads_to_folder(entry.path());
        let entry = TreeEntry { name: entry.name().to_owned(), is_folder };
        if let Some(late) = comes_late(&entry) {
            first.offer((late, entry.name.to_lowercase(), entry.name), is_folder, 1);
        }
    }
    let (first, more) = first.finish();
    let entries = first.into_iter().map(|((.., name), is_folder)| TreeEntry { name, is_folder });
    Ok(Tree { entries: entries.collect(), more })
}

fn check_exists(reader: &Reader, path: &str) -> Result<(), Problem> {
    reader.find(path).map_err(problem)?.1.map(drop).ok_or_else(|| missing(path))
}
