//! The handle that reads inside a folder.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};

use tokio_util::sync::CancellationToken;

use super::folder::{Intent, descend, explain, open_regular, spell, split};
use super::text::{self, Encoding};
use super::{Folder, Kind, WRITABLE_BYTES, Walk};
use crate::host::Journal;
use crate::policy::Failure;

/// All of its methods block.
#[derive(Clone)]
pub struct Reader(pub(super) Folder);

impl Reader {
    pub fn open(&self, path: &str) -> Result<OpenFile, Failure> {
        let relative = self.0.locate(path, Intent::Read)?;
        let (parent, name) = split(&relative);
        let opened = descend(self.0.open()?, parent).and_then(|dir| open_regular(&dir, name));
        let (file, len) = opened.map_err(|error| explain(path, &error))?;
        Ok(OpenFile { path: spell(&relative), len, file })
    }

    /// Where `path` leads once links are resolved, and what is there, if anything.
    pub fn find(&self, path: &str) -> Result<(String, Option<Kind>), Failure> {
        let relative = self.0.locate(path, Intent::Read)?;
        let (parent, name) = split(&relative);
        let kind = match descend(self.0.open()?, parent).and_then(|dir| dir.symlink_metadata(name)) {
            Ok(metadata) => Some(metadata.file_type().into()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
            Err(error) => return Err(explain(path, &error)),
        };
        Ok((spell(&relative), kind))
    }

    /// The text in the file's first `max_bytes`.
    pub fn read_text(&self, path: &str, max_bytes: usize) -> Result<String, Failure> {
        let file = self.open(path)?;
        let bytes = file.head(max_bytes)?;
        Ok(text::decode(&bytes, file.encoding()?).into_owned())
    }

    /// Starts at the folder or file `path`.
    pub fn walk<'a>(&'a self, path: &str, cancel: &'a CancellationToken) -> Result<Walk<'a>, Failure> {
        Walk::new(&self.0, path, cancel)
    }
}

/// A regular file that the rules let through.
pub struct OpenFile {
    /// Relative to the folder, with links resolved.
    pub path: String,
    pub len: u64,
    pub file: File,
}

impl OpenFile {
    /// The first `max_bytes`, or fewer.
    pub fn head(&self, max_bytes: usize) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::with_capacity(self.len.min(max_bytes as u64) as usize);
        self.rewound()?.take(max_bytes as u64).read_to_end(&mut bytes).map_err(|error| self.explain(&error))?;
        Ok(bytes)
    }

    /// Fails for a binary file.
    pub fn encoding(&self) -> Result<Encoding, Failure> {
        Encoding::of(&self.head(text::SNIFF_BYTES)?).ok_or_else(|| {
            Failure::Failed(format!(
                "{} is a binary file of {} bytes, and cannot be shown as text.",
                self.path, self.len
            ))
        })
    }

    /// Remembers the content, so that a later write can tell whether someone else has changed it.
    pub fn note_read(&self, journal: &dyn Journal) -> Result<(), Failure> {
        // A larger file cannot be written, so it need not be read to its end.
        if self.len > WRITABLE_BYTES as u64 {
            return Ok(());
        }
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(self.rewound()?.take(self.len)).map_err(|error| self.explain(&error))?;
        journal.note_read(&self.path, hasher.finalize())
    }

    pub fn explain(&self, error: &io::Error) -> Failure {
        explain(&self.path, error)
    }

    fn rewound(&self) -> Result<&File, Failure> {
        (&self.file).rewind().map_err(|error| self.explain(&error))?;
        Ok(&self.file)
    }
}
