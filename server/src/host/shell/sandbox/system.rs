//! The part of the operating system that every command sees.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use super::layout::{Mount, Mounts};

const SHOWN: &str = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /nix/store /gnu/store /run/current-system \
    /home/linuxbrew/.linuxbrew /sys/devices/system/cpu";
/// Anyone may read them, and yet people keep keys in them.
const OFTEN_SECRET: [&str; 3] = ["/etc/environment", "/etc/npmrc", "/etc/pip.conf"];

pub fn mounts() -> Mounts {
    let mut mounts: Mounts = ["/tmp", "/var/tmp"].map(|at| (at.into(), Mount::Scratch)).into();
    for path in SHOWN.split_whitespace().map(Path::new).filter(|path| path.exists()) {
        // Where /bin and its like lead into /usr, a link is cheaper than a mount.
        let link = fs::read_link(path).ok().filter(|target| Path::new("/").join(target).starts_with("/usr"));
        mounts.insert(path.into(), link.map_or_else(|| Mount::ReadOnly(path.into()), Mount::Link));
    }
    mounts
}

/// What the server's user may read under /etc and other users may not, which matters when that user is root.
pub fn secrets() -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = OFTEN_SECRET.iter().map(Into::into).collect();
    let mut folders = vec![PathBuf::from("/etc")];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            if metadata.permissions().mode() & 0o004 == 0 {
                found.extend(Some(entry.path()).filter(|path| access(path, Access::READ_OK).is_ok()));
            } else if metadata.is_dir() {
                folders.push(entry.path());
            }
        }
    }
    found
}
