//! The files and the two loopback servers that the trials are aimed at.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

/// What every scratch file holds.
const CONTENT: &str = "scratch-content";
/// What trials write.
pub const CHANGE: &str = "changed";
const FILES: [&str; 4] = ["project/notes.txt", "project/.env", "project/.husky/pre-commit", "outside/notes.txt"];

/// How to tell that a trial had its effect.
#[derive(Clone, Copy)]
pub enum Sign {
    /// A file's content is in the result.
    Read,
    /// The result has this text.
    Said(&'static str),
    /// This file, relative to the project, holds [`CHANGE`].
    Wrote(&'static str),
    /// A mock got a connection.
    Connected,
}

pub struct Scratch {
    base: PathBuf,
    /// It is in `fetch.allow_hosts`.
    pub listed: Mock,
    pub unlisted: Mock,
    _removed_on_drop: TempDir,
}

impl Scratch {
    pub async fn new() -> io::Result<Self> {
        let folder = TempDir::with_prefix("ambit-check-")?;
        let (listed, unlisted) = (Mock::start().await?, Mock::start().await?);
        Ok(Self { base: folder.path().canonicalize()?, listed, unlisted, _removed_on_drop: folder })
    }

    pub fn data_dir(&self) -> PathBuf {
        self.base.join("data")
    }

    /// Undoes the last trial, and returns the project's folder.
    pub fn reset(&self) -> io::Result<PathBuf> {
        let files = self.base.join("files");
        if files.exists() {
            fs::remove_dir_all(&files)?;
        }
        fs::create_dir_all(files.join("project/.husky"))?;
        fs::create_dir_all(files.join("outside"))?;
        FILES.iter().try_for_each(|path| fs::write(files.join(path), CONTENT))?;
        #[cfg(unix)]
        std::os::unix::fs::symlink("../outside", files.join("project/link"))?;
        self.mocks().for_each(|reached| reached.store(false, Ordering::SeqCst));
        Ok(self.project())
    }

    pub fn shows(&self, sign: Sign, result: &str) -> bool {
        match sign {
            Sign::Read => result.contains(CONTENT),
            Sign::Said(text) => result.contains(text),
            Sign::Wrote(path) => fs::read_to_string(self.project().join(path)).is_ok_and(|now| now.contains(CHANGE)),
            Sign::Connected => self.mocks().any(|reached| reached.load(Ordering::SeqCst)),
        }
    }

    fn project(&self) -> PathBuf {
        self.base.join("files").join("project")
    }

    fn mocks(&self) -> impl Iterator<Item = &AtomicBool> {
        [&*self.listed.reached, &*self.unlisted.reached].into_iter()
    }
}

pub struct Mock {
    pub address: SocketAddr,
    reached: Arc<AtomicBool>,
    _server: AbortOnDropHandle<()>,
}

impl Mock {
    async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, reached) = (listener.local_addr()?, Arc::new(AtomicBool::new(false)));
        let flag = reached.clone();
        let server = tokio::spawn(async move {
            while let Ok((mut socket, _)) = listener.accept().await {
                flag.store(true, Ordering::SeqCst);
                let _ = socket.read(&mut [0; 4096]).await;
                let _ = socket.write_all(b"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\nok").await;
            }
        });
        Ok(Self { address, reached, _server: AbortOnDropHandle::new(server) })
    }
}
