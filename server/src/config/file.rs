//! Reading the config and its keys, and writing them back whole or not at all.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fs, str};

use anyhow::Context;
use parking_lot::Mutex;
use toml_edit::DocumentMut;

use super::{Config, StoredKeys, parse};

const BOM: &str = "\u{feff}";

/// Stands where a removed entry stood until the text is written, which keeps the comments above it in their place.
pub(super) const REMOVED: &str = "ambit-removed-entry";

/// Two saves at once would each lose the other's change.
static SAVING: Mutex<()> = Mutex::new(());

#[derive(Debug, Clone)]
pub struct ConfigFile {
    path: PathBuf,
}

impl ConfigFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path: std::path::absolute(&path).unwrap_or(path) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A missing file is the default config.
    pub fn load(&self) -> anyhow::Result<Config> {
        parse::config(&read(&self.path)?).with_context(|| fault_in(&self.path))
    }

    pub fn keys(&self) -> anyhow::Result<StoredKeys> {
        let path = self.keys_path();
        parse::toml(&read(&path)?).with_context(|| fault_in(&path))
    }

    /// The files that no tool may touch: the config and the keys, by their names and by where those lead.
    pub fn own_paths(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> =
            [self.path.clone(), self.keys_path()].into_iter().flat_map(|path| [resolved(&path), path]).collect();
        paths.dedup();
        paths
    }

    fn keys_path(&self) -> PathBuf {
        self.path.with_extension("keys.toml")
    }

    /// Changes the files as they are on disk now, so that an edit made by hand since start-up is kept.
    pub(super) fn edit<T>(
        &self,
        change: impl FnOnce(&Config, &mut DocumentMut, &mut StoredKeys) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let _saving = SAVING.lock();
        let (before, keys_before) = (read(&self.path)?, self.keys()?);
        let config = parse::config(&before).with_context(|| fault_in(&self.path))?;
        let mut document: DocumentMut = before.trim_start_matches(BOM).replace("\r\n", "\n").parse()?;
        let mut keys = keys_before.clone();
        let outcome = change(&config, &mut document, &mut keys)?;

        let after = in_style_of(&before, &document.to_string());
        let config = parse::config(&after).context("the change would break the config, and was not saved")?;
        if keys != keys_before {
            write(&self.keys_path(), &toml::to_string(&keys)?, true)?;
        }
        if after != before {
            let holds_secrets = config.mcp_servers.values().any(|p| !p.env.is_empty() || !p.headers.is_empty());
            write(&self.path, &after, holds_secrets)?;
        }
        Ok(outcome)
    }
}

fn fault_in(path: &Path) -> String {
    format!("fix {}", path.display())
}

fn read(path: &Path) -> anyhow::Result<String> {
    match fs::read(path) {
        Ok(bytes) => String::from_utf8(bytes).with_context(|| format!("save {} as UTF-8", path.display())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Gives `text` the byte order mark and the line ends of `original`.
fn in_style_of(original: &str, text: &str) -> String {
    let bom = if original.starts_with(BOM) { BOM } else { "" };
    let line_end = if original.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = text.lines().filter(|line| !line.contains(REMOVED));
    [bom].into_iter().chain(lines.flat_map(|line| [line, line_end])).collect()
}

/// Where `path` leads through links, also when the file at the end is yet to be made.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let target = fs::read_link(path).map_or_else(|_| path.to_owned(), |link| path.with_file_name("").join(link));
        let folder = target.parent().and_then(|folder| fs::canonicalize(folder).ok());
        folder.zip(target.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(target)
    })
}

/// A new or `private` file gets mode 0600, and any other keeps its mode.
fn write(path: &Path, text: &str, private: bool) -> anyhow::Result<()> {
    let target = resolved(path);
    let replace = || {
        let folder = target.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        if let (false, Ok(old)) = (private, fs::metadata(&target)) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&target).map(drop).map_err(|error| error.error)
    };
    replace().with_context(|| format!("cannot write {}", target.display()))
}
