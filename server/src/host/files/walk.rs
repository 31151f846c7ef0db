//! A parallel walk of a folder. It follows no link, and leaves out secrets, `.git` and what git ignores.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::DirExt;
use cap_std::fs::Dir;
use ignore::overrides::{Override, OverrideBuilder};
use rayon::Scope;
use tokio_util::sync::CancellationToken;

use super::folder::{Intent, descend, explain, open_listed, open_regular, spell, split};
use super::ignores::{Ignores, prefix_of};
use super::{Folder, Kind};
use crate::host::check_not_stopped;
use crate::policy::Failure;

/// Small enough to share one folder among threads, and large enough to pay for a task.
const BATCH: usize = 64;
/// The most entries of one folder that are held at once.
const PAGE: usize = 2048;

pub struct Entry {
    pub kind: Kind,
    parent: Arc<Dir>,
    name: OsString,
    absolute: String,
    relative_at: usize,
}

impl Entry {
    /// Relative to the session's folder.
    pub fn path(&self) -> &str {
        &self.absolute[self.relative_at..]
    }

    pub fn name(&self) -> &str {
        self.absolute.rsplit('/').next().unwrap_or_default()
    }

    /// Only for a [`Kind::File`].
    pub fn open(&self) -> io::Result<File> {
        open_listed(&self.parent, &self.name).map(|(file, _)| file)
    }
}

pub struct Walk<'a> {
    folder: &'a Folder,
    cancel: &'a CancellationToken,
    /// The folder's own path, as entries' paths start.
    root_prefix: String,
    start: PathBuf,
    /// The start, or its parent if the start is a file.
    dir: Arc<Dir>,
    starts_at_file: bool,
    glob: Override,
}

/// What a walk's tasks share.
struct Visitor<'a> {
    enters: &'a (dyn Fn(&str) -> bool + Sync),
    visit: &'a (dyn Fn(&[Entry]) + Sync),
    /// How much of an entry's absolute path names the start.
    start_len: usize,
}

impl<'a> Walk<'a> {
    pub(super) fn new(folder: &'a Folder, path: &str, cancel: &'a CancellationToken) -> Result<Self, Failure> {
        let start = folder.locate(path, Intent::Read)?;
        let (parent, name) = split(&start);
        let opened = descend(folder.open()?, parent).and_then(|parent| match open_regular(&parent, name) {
            Ok(_) => Ok((parent, true)),
            Err(error) if error.kind() == io::ErrorKind::IsADirectory => Ok((parent.open_dir_nofollow(name)?, false)),
            Err(error) => Err(error),
        });
        let (dir, starts_at_file) = opened.map_err(|error| explain(path, &error))?;
        let root_prefix = prefix_of(folder.root());
        Ok(Self { folder, cancel, root_prefix, start, dir: Arc::new(dir), starts_at_file, glob: Override::empty() })
    }

    /// Keeps only the files that match, by their path from the start or from the session's folder.
    pub fn matching(mut self, glob: Option<&str>) -> Result<Self, Failure> {
        let Some(glob) = glob.filter(|glob| !glob.is_empty()) else { return Ok(self) };
        let mut builder = OverrideBuilder::new(".");
        let glob = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
        self.glob = builder.add(glob).and_then(|builder| builder.build()).map_err(|error| {
            Failure::Failed(format!("Wrong glob: {error}. Use one such as *.rs or src/**/*.{{ts,tsx}}."))
        })?;
        Ok(self)
    }

    /// The start's own entries, ignored ones included, in no order.
    pub fn children(&self) -> Result<impl Iterator<Item = Entry>, Failure> {
        let path = spell(&self.start);
        if self.starts_at_file {
            return Err(Failure::Failed(format!("{path} is a file, not a folder.")));
        }
        let entries = self.read(self.dir.clone(), self.start_prefix()).map_err(|error| explain(&path, &error))?;
        Ok(entries.filter(|entry| self.may_show(entry)))
    }

    /// Calls `visit` from many threads, with batches in no fixed order; early paths tend to come first. A folder is
    /// passed over unless `enters` takes its path.
    pub fn run(&self, enters: impl Fn(&str) -> bool + Sync, visit: impl Fn(&[Entry]) + Sync) -> Result<(), Failure> {
        let start = self.folder.root().join(&self.start);
        if self.starts_at_file {
            let prefix = prefix_of(start.parent().unwrap_or(&start));
            visit(&[self.entry(&self.dir, &prefix, split(&self.start).1.to_owned(), Kind::File)]);
        } else {
            let prefix = self.start_prefix();
            let entries =
                self.read(self.dir.clone(), prefix.clone()).map_err(|error| explain(&spell(&self.start), &error))?;
            let visitor = Visitor { enters: &enters, visit: &visit, start_len: prefix.len() };
            let ignores = Ignores::above(self.folder.root(), &start);
            rayon::scope(|scope| self.spread(scope, &visitor, entries, &prefix, ignores));
        }
        check_not_stopped(self.cancel)
    }

    /// Makes tasks of one folder's entries.
    fn spread<'s>(
        &'s self,
        scope: &Scope<'s>,
        visitor: &'s Visitor<'s>,
        mut entries: impl Iterator<Item = Entry>,
        prefix: &str,
        outer: Ignores,
    ) {
        let mut page: Vec<_> = entries.by_ref().take(PAGE).collect();
        let Some(Entry { parent: dir, .. }) = page.first() else { return };
        let has = |name: &str| page.iter().any(|entry| entry.name == name) || page.len() == PAGE && dir.exists(name);
        let ignores = outer.inside(dir, prefix, has);
        while page.len() == PAGE && !self.cancel.is_cancelled() {
            rayon::scope(|scope| self.share(scope, visitor, page, &ignores));
            page = entries.by_ref().take(PAGE).collect();
        }
        self.share(scope, visitor, page, &ignores);
    }

    fn share<'s>(&'s self, scope: &Scope<'s>, visitor: &'s Visitor<'s>, mut entries: Vec<Entry>, ignores: &Ignores) {
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        // A thread takes its newest task first, so the last batch is queued first.
        while entries.len() > BATCH {
            let (batch, ignores) = (entries.split_off(entries.len() - BATCH), ignores.clone());
            scope.spawn(move |scope| self.take(scope, visitor, batch, &ignores));
        }
        self.take(scope, visitor, entries, ignores);
    }

    fn take<'s>(&'s self, scope: &Scope<'s>, visitor: &'s Visitor<'s>, mut batch: Vec<Entry>, ignores: &Ignores) {
        if self.cancel.is_cancelled() {
            return;
        }
        batch.retain(|entry| {
            self.fits_glob(entry, visitor.start_len)
                && !ignores.covers(&entry.absolute, entry.kind == Kind::Folder)
                && self.may_show(entry)
        });
        (visitor.visit)(&batch);
        for folder in batch.into_iter().rev().filter(|entry| entry.kind == Kind::Folder) {
            let ignores = ignores.clone();
            scope.spawn(move |scope| {
                if self.cancel.is_cancelled() || !(visitor.enters)(folder.path()) {
                    return;
                }
                let prefix = format!("{}/", folder.absolute);
                let dir = folder.parent.open_dir_nofollow(&folder.name);
                // A folder that has gone or may not be read is listed with nothing in it.
                if let Ok(entries) = dir.and_then(|dir| self.read(Arc::new(dir), prefix.clone())) {
                    self.spread(scope, visitor, entries, &prefix, ignores);
                }
            });
        }
    }

    fn fits_glob(&self, entry: &Entry, start_len: usize) -> bool {
        if self.glob.is_empty() {
            return true;
        }
        let paths = [&entry.absolute[start_len..], entry.path()];
        let mut verdicts = paths.iter().map(|path| !self.glob.matched(path, entry.kind == Kind::Folder).is_ignore());
        if self.glob.num_whitelists() > 0 { verdicts.any(|fits| fits) } else { verdicts.all(|fits| fits) }
    }

    fn may_show(&self, entry: &Entry) -> bool {
        let (rules, path) = (self.folder.rules(), Path::new(entry.path()));
        entry.name != ".git" && !rules.is_secret_entry(self.folder.root(), path, entry.kind == Kind::Folder)
    }

    fn read(&self, dir: Arc<Dir>, prefix: String) -> io::Result<impl Iterator<Item = Entry>> {
        Ok(dir.entries()?.filter_map(move |entry| {
            let entry = entry.ok()?;
            let kind = match entry.file_type().ok()?.into() {
                // Some file systems do not say in a listing what an entry is.
                Kind::Special => entry.metadata().ok()?.file_type().into(),
                kind => kind,
            };
            Some(self.entry(&dir, &prefix, entry.file_name(), kind))
        }))
    }

    fn entry(&self, parent: &Arc<Dir>, prefix: &str, name: OsString, kind: Kind) -> Entry {
        let absolute = [prefix, &name.to_string_lossy()].concat();
        Entry { kind, parent: parent.clone(), name, absolute, relative_at: self.root_prefix.len() }
    }

    fn start_prefix(&self) -> String {
        prefix_of(&self.folder.root().join(&self.start))
    }
}
