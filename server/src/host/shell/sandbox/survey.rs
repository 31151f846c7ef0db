//! Walks a whole tree, whatever git ignores, for the paths that the rules single out.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use rayon::Scope;
use tokio_util::sync::CancellationToken;

use super::listings::{self, Listings, Notable, Tree, Version};
use crate::policy::PathRules;

/// A folder with a longer path is not entered, so that every path found stays one that the system will take.
const PATH_BYTES: usize = 2048;
/// Links this near the top are looked through, as are those named with a dot.
const LINK_DEPTH: usize = 2;
const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

#[derive(Debug)]
pub struct Finding {
    pub path: PathBuf,
    /// What `path` leads to, if it is a link. For a link to a folder, the file in it that a rule names.
    pub target: Option<PathBuf>,
    pub is_link: bool,
    /// It may not be read. Otherwise it may only not be written.
    pub hidden: bool,
    /// A command may not create it.
    pub guarded: bool,
    /// It would lose its standing if a folder above it were renamed.
    pub anchored: bool,
    /// Set for the editor settings and the like that packages ship by mistake. Nothing could delete or update a
    /// package with a mount in it, so these get none, and are moved aside if the stamp changes.
    pub stamp: Option<blake3::Hash>,
}

#[derive(Clone)]
pub struct Surveyor {
    /// What the rules' patterns are relative to.
    pub root: PathBuf,
    pub rules: Arc<PathRules>,
    pub home: PathBuf,
    pub listings: Arc<Listings>,
}

pub struct Survey {
    pub surveyor: Surveyor,
    pub findings: Vec<Finding>,
}

impl Surveyor {
    /// Covers `start` but for the folder `except`. Once `cancel` fires the result is incomplete.
    pub fn survey(self, start: &Path, except: Option<&Path>, cancel: &CancellationToken) -> Survey {
        let key = [self.root.clone(), start.to_owned()];
        let earlier = self.listings.take(&key);
        let walk = Walk {
            surveyor: &self,
            except,
            cancel,
            started: SystemTime::now(),
            device: listings::reliable_device(start),
            tree: Mutex::new(Tree::with_capacity(earlier.len())),
            earlier,
            findings: Mutex::default(),
        };
        rayon::in_place_scope(|scope| walk.folder(start, false, scope));
        self.listings.keep(key, walk.tree.into_inner());
        let mut findings = walk.findings.into_inner();
        findings.sort_by(|a, b| a.path.cmp(&b.path));
        Survey { surveyor: self, findings }
    }

    fn read(&self, folder: &Path) -> io::Result<Arc<[Notable]>> {
        let mut relative = self.relative(folder).to_owned();
        let is_near_top = relative.iter().count() < LINK_DEPTH;
        let mut notable = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            relative.push(&name);
            let (secret, protected) =
                if self.is_setting(folder, &name) { (true, true) } else { self.judge(&relative, !kind.is_file()) };
            relative.pop();
            if secret || protected || kind.is_dir() || (kind.is_symlink() && (is_near_top || is_dotted(&name))) {
                notable.push(Notable { name, kind, secret, protected });
            }
        }
        Ok(notable.into())
    }

    fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// The home folder's dotfiles are every program's credentials and start-up code: too many to list.
    fn is_setting(&self, folder: &Path, name: &OsStr) -> bool {
        is_dotted(name) && folder == self.home
    }

    /// Whether the path is secret, and whether it is protected.
    fn judge(&self, relative: &Path, is_dir: bool) -> (bool, bool) {
        let Self { root, rules, .. } = self;
        // A project's `bin` is often on PATH, where the server's next start would take this for the real one.
        let is_impostor = relative.as_os_str().as_encoded_bytes().ends_with(b"bin/bwrap");
        (rules.is_secret_entry(root, relative, is_dir), is_impostor || rules.is_protected_entry(root, relative, is_dir))
    }

    fn is_anchored(&self, relative: &Path, is_dir: bool) -> bool {
        let moved = Path::new("elsewhere").join(relative.file_name().unwrap_or_default());
        self.judge(&moved, is_dir) != self.judge(relative, is_dir)
    }
}

fn is_dotted(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

struct Walk<'a> {
    surveyor: &'a Surveyor,
    except: Option<&'a Path>,
    cancel: &'a CancellationToken,
    started: SystemTime,
    /// Listings are remembered only on this one.
    device: Option<u64>,
    earlier: Tree,
    tree: Mutex<Tree>,
    findings: Mutex<Vec<Finding>>,
}

impl Walk<'_> {
    /// In a folder that is `frozen`, being protected as a whole, only secrets are left to find.
    fn folder<'s>(&'s self, folder: &Path, frozen: bool, scope: &Scope<'s>) {
        if self.cancel.is_cancelled() || self.except == Some(folder) {
            return;
        }
        // What cannot be looked into may hold anything.
        if self.entries(folder, frozen, scope).is_err_and(|error| error.kind() != ErrorKind::NotFound) {
            self.found(folder.to_owned(), false, (true, !frozen), false);
        }
    }

    fn entries<'s>(&'s self, folder: &Path, frozen: bool, scope: &Scope<'s>) -> io::Result<()> {
        if folder.as_os_str().len() > PATH_BYTES {
            return Err(ErrorKind::InvalidFilename.into());
        }
        for &Notable { ref name, kind, secret, protected } in self.listing(folder)?.iter() {
            let path = folder.join(name);
            if secret || (protected && !frozen) {
                let anchored = self.surveyor.is_setting(folder, name)
                    || self.surveyor.is_anchored(self.surveyor.relative(&path), !kind.is_file());
                self.found(
                    path.clone(),
                    kind.is_symlink(),
                    (secret, !frozen && (protected || kind.is_dir())),
                    anchored,
                );
            } else if kind.is_symlink() && !frozen {
                self.look_through(&path, self.surveyor.relative(&path));
            }
            if kind.is_dir() && !secret {
                scope.spawn(move |scope| self.folder(&path, frozen || protected, scope));
            }
        }
        Ok(())
    }

    /// The version is taken before the folder is read, so a change made during the reading is seen next time.
    fn listing(&self, folder: &Path) -> io::Result<Arc<[Notable]>> {
        let metadata = fs::symlink_metadata(folder)?;
        let version = Version::of(&metadata, self.started).filter(|_| Some(metadata.dev()) == self.device);
        let listing = match self.earlier.get(folder.as_os_str()) {
            Some((then, listing)) if Some(*then) == version => listing.clone(),
            _ => self.surveyor.read(folder)?,
        };
        if let Some(version) = version {
            self.tree.lock().insert(folder.into(), (version, listing.clone()));
        }
        Ok(listing)
    }

    /// A link named `.cargo` gives a harmless `x/config.toml` a name that a rule covers.
    fn look_through(&self, link: &Path, relative: &Path) {
        for entry in fs::read_dir(link).into_iter().flatten().flatten() {
            let (relative, is_dir) =
                (relative.join(entry.file_name()), entry.file_type().is_ok_and(|kind| !kind.is_file()));
            let (hidden, guarded) = self.surveyor.judge(&relative, is_dir);
            if (hidden || guarded) && self.surveyor.is_anchored(&relative, is_dir) {
                let (path, target) = (link.to_owned(), entry.path().canonicalize().ok());
                let found = Finding { path, target, is_link: true, hidden, guarded, anchored: true, stamp: None };
                self.findings.lock().push(found);
            }
        }
    }

    fn found(&self, path: PathBuf, is_link: bool, (hidden, guarded): (bool, bool), anchored: bool) {
        let target = is_link.then(|| path.canonicalize().ok()).flatten();
        let anchored = anchored || is_link;
        let in_package =
            self.surveyor.relative(&path).iter().any(|part| PACKAGE_FOLDERS.iter().any(|name| part == *name));
        // A repository may hold the only copy of someone's work.
        let is_disposable = in_package && !hidden && !anchored && !path.ends_with(".git");
        let stamp =
            self.device.filter(|_| is_disposable).and_then(|device| listings::stamp(&path, self.started, device));
        self.findings.lock().push(Finding { path, target, is_link, hidden, guarded, anchored, stamp });
    }
}
