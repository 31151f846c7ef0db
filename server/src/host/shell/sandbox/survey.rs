//! Walks a whole tree, whatever git ignores, for the paths that the rules single out.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::Scope;
use tokio_util::sync::CancellationToken;

use crate::policy::PathRules;

/// A folder with a longer path is not entered, so that every path found stays one that the system will take.
const PATH_BYTES: usize = 2048;
/// Links this near the top are looked through, as are those named with a dot.
const LINK_DEPTH: usize = 2;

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
}

#[derive(Clone)]
pub struct Surveyor {
    /// What the rules' patterns are relative to.
    pub root: PathBuf,
    pub rules: Arc<PathRules>,
    pub home: PathBuf,
}

pub struct Survey {
    pub surveyor: Surveyor,
    pub findings: Vec<Finding>,
}

impl Surveyor {
    /// Covers `start` but for the folder `except`. Once `cancel` fires the result is incomplete.
    pub fn survey(self, start: &Path, except: Option<&Path>, cancel: &CancellationToken) -> Survey {
        let walk = Walk { surveyor: &self, except, cancel, findings: Mutex::default() };
        rayon::in_place_scope(|scope| walk.folder(start, false, scope));
        let mut findings = walk.findings.into_inner();
        findings.sort_by(|a, b| a.path.cmp(&b.path));
        Survey { surveyor: self, findings }
    }

    /// Whether the path is secret, and whether it is protected.
    fn judge(&self, relative: &Path, is_dir: bool) -> (bool, bool) {
        let Self { root, rules, .. } = self;
        (rules.is_secret_entry(root, relative, is_dir), rules.is_protected_entry(root, relative, is_dir))
    }

    fn is_anchored(&self, relative: &Path, is_dir: bool) -> bool {
        let moved = Path::new("elsewhere").join(relative.file_name().unwrap_or_default());
        self.judge(&moved, is_dir) != self.judge(relative, is_dir)
    }
}

struct Walk<'a> {
    surveyor: &'a Surveyor,
    except: Option<&'a Path>,
    cancel: &'a CancellationToken,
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

    fn entries<'s>(&'s self, folder: &Path, frozen: bool, scope: &Scope<'s>) -> std::io::Result<()> {
        if folder.as_os_str().len() > PATH_BYTES {
            return Err(ErrorKind::InvalidFilename.into());
        }
        let in_home = folder == self.surveyor.home;
        let mut relative = folder.strip_prefix(&self.surveyor.root).unwrap_or(folder).to_owned();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let is_dotted = name.as_encoded_bytes().starts_with(b".");
            relative.push(name);
            let (is_link, is_dir) = (kind.is_symlink(), kind.is_dir());
            // The home folder's dotfiles are every program's credentials and start-up code: too many to list.
            let is_setting = in_home && is_dotted;
            let (secret, protected) =
                if is_setting { (true, true) } else { self.surveyor.judge(&relative, !kind.is_file()) };
            if secret || (protected && !frozen) {
                let anchored = is_setting || self.surveyor.is_anchored(&relative, !kind.is_file());
                self.found(entry.path(), is_link, (secret, !frozen && (protected || is_dir)), anchored);
            } else if is_link && !frozen && (is_dotted || relative.iter().count() <= LINK_DEPTH) {
                self.look_through(&entry.path(), &relative);
            }
            if is_dir && !secret {
                let path = entry.path();
                scope.spawn(move |scope| self.folder(&path, frozen || protected, scope));
            }
            relative.pop();
        }
        Ok(())
    }

    /// A link named `.cargo` gives a harmless `x/config.toml` a name that a rule covers.
    fn look_through(&self, link: &Path, relative: &Path) {
        for entry in fs::read_dir(link).into_iter().flatten().flatten() {
            let (relative, is_dir) =
                (relative.join(entry.file_name()), entry.file_type().is_ok_and(|kind| !kind.is_file()));
            let (hidden, guarded) = self.surveyor.judge(&relative, is_dir);
            if (hidden || guarded) && self.surveyor.is_anchored(&relative, is_dir) {
                let (path, target) = (link.to_owned(), entry.path().canonicalize().ok());
                self.findings.lock().push(Finding { path, target, is_link: true, hidden, guarded, anchored: true });
            }
        }
    }

    fn found(&self, path: PathBuf, is_link: bool, (hidden, guarded): (bool, bool), anchored: bool) {
        let target = is_link.then(|| path.canonicalize().ok()).flatten();
        self.findings.lock().push(Finding { path, target, is_link, hidden, guarded, anchored: anchored || is_link });
    }
}
