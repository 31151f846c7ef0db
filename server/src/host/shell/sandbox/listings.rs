//! Remembers what each folder held, so that the next survey reads only the folders that changed. Adding, removing or
//! renaming an entry moves its folder's change time, which no unprivileged process can set back.

use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::fs::{self, FileType, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;

const MAX_TREES: usize = 16;
const MAX_FOLDERS: usize = 100_000;
const STAMPED_PATHS: usize = 200;
/// ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. Others, such as NFS and FUSE, may report stale times.
const RELIABLE: [u32; 7] = [0xEF53, 0x5846_5342, 0x9123_683E, 0x2FC1_2FC1, 0xF2F5_2010, 0x0102_1994, 0x794C_7630];

/// An entry that is not just an ordinary file.
pub struct Notable {
    pub name: OsString,
    pub kind: FileType,
    pub secret: bool,
    pub protected: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version {
    device: u64,
    inode: u64,
    changed: Duration,
}

impl Version {
    /// None if the folder changed so lately that another change could get the same time.
    pub fn of(folder: &Metadata, now: SystemTime) -> Option<Self> {
        let changed = Duration::new(folder.ctime().try_into().ok()?, folder.ctime_nsec().try_into().ok()?);
        let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 3000 } else { 50 });
        (UNIX_EPOCH + changed + tick < now).then(|| Self { device: folder.dev(), inode: folder.ino(), changed })
    }
}

/// A digest that changes with anything at or below `top`. None if that cannot be promised, or would take long.
pub fn stamp(top: &Path, now: SystemTime, device: u64) -> Option<blake3::Hash> {
    let (mut hasher, mut paths) = (blake3::Hasher::new(), vec![top.to_owned()]);
    for _ in 0..STAMPED_PATHS {
        let Some(path) = paths.pop() else { return Some(hasher.finalize()) };
        let metadata = fs::symlink_metadata(&path).ok().filter(|found| found.dev() == device && !found.is_symlink())?;
        let Version { inode, changed, .. } = Version::of(&metadata, now)?;
        hasher.update(&inode.to_le_bytes()).update(&changed.as_nanos().to_le_bytes());
        if metadata.is_dir() {
            for entry in fs::read_dir(path).ok()?.take(STAMPED_PATHS) {
                paths.push(entry.ok()?.path());
            }
        }
    }
    None
}

pub type Tree = HashMap<OsString, (Version, Arc<[Notable]>)>;

/// The device of `start`, if its file system keeps exact change times.
pub fn reliable_device(start: &Path) -> Option<u64> {
    let kind = rustix::fs::statfs(start).ok()?.f_type;
    RELIABLE.contains(&(kind as u32)).then_some(start.metadata().ok()?.dev())
}

/// The latest trees, newest first, by what their verdicts are relative to and where they start.
#[derive(Default)]
pub struct Listings(Mutex<VecDeque<([PathBuf; 2], Tree)>>);

impl Listings {
    pub fn take(&self, key: &[PathBuf; 2]) -> Tree {
        let mut trees = self.0.lock();
        let index = trees.iter().position(|(other, _)| other == key);
        index.and_then(|index| trees.remove(index)).map_or_default(|(_, tree)| tree)
    }

    pub fn keep(&self, key: [PathBuf; 2], tree: Tree) {
        let mut trees = self.0.lock();
        trees.push_front((key, tree));
        while trees.len() > MAX_TREES || trees.iter().map(|(_, tree)| tree.len()).sum::<usize>() > MAX_FOLDERS {
            trees.pop_back();
        }
    }
}
