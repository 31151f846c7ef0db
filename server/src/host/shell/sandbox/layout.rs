//! What a sandbox holds, as data, and the bubblewrap arguments that follow from it. Nothing here does I/O.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::process::Environment;

/// Ambit's own corner of the sandbox.
pub const PRIVATE: &str = "/run/ambit";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mount {
    ReadOnly(PathBuf),
    Writable(PathBuf),
    /// An empty folder that is thrown away afterwards.
    Scratch,
    /// An empty folder that cannot be written.
    Sealed,
    Link(PathBuf),
    /// A read-only file with this content.
    Text(String),
}

/// By the path inside the sandbox. The map's order puts each folder before what lies in it.
pub type Mounts = BTreeMap<PathBuf, Mount>;

pub struct Layout {
    pub mounts: Mounts,
    pub environment: Environment,
    pub start_in: PathBuf,
    pub network: bool,
}

impl Layout {
    pub fn new(mounts: Mounts, environment: Environment) -> Self {
        Self { mounts, environment, start_in: "/".into(), network: false }
    }

    /// Whether the host's file at `path` can be seen there.
    pub fn shows(&self, path: &Path) -> bool {
        matches!(self.nearest(path), Some(Mount::ReadOnly(_) | Mount::Writable(_) | Mount::Link(_)))
    }

    /// Whether the host's file at `path` can be changed there.
    pub fn writes(&self, path: &Path) -> bool {
        matches!(self.nearest(path), Some(Mount::Writable(source)) if path.starts_with(source))
    }

    /// The mounts at `path` and below it.
    pub fn within<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Mount)> {
        self.mounts.range(path.to_owned()..).take_while(move |(at, _)| at.starts_with(path))
    }

    /// Removes those mounts at `path` and below it that are `unwanted`.
    pub fn clear(&mut self, path: &Path, unwanted: impl Fn(&Mount) -> bool) {
        let places: Vec<_> = self.within(path).filter(|(_, mount)| unwanted(mount)).map(|(at, _)| at.clone()).collect();
        for at in places {
            self.mounts.remove(&at);
        }
    }

    /// Makes all of `path` read-only.
    pub fn freeze(&mut self, path: &Path) {
        self.clear(path, |mount| matches!(mount, Mount::Writable(_)));
        self.mounts.insert(path.to_owned(), Mount::ReadOnly(path.to_owned()));
    }

    fn nearest(&self, path: &Path) -> Option<&Mount> {
        path.ancestors().find_map(|folder| self.mounts.get(folder))
    }

    /// `descriptor` gives the number of an open file that holds the text.
    pub fn arguments<E>(&self, mut descriptor: impl FnMut(&str) -> Result<i32, E>) -> Result<Vec<OsString>, E> {
        // Root keeps its capabilities unless they are dropped. As process 1, the command's parent takes every
        // descendant with it, and bubblewrap does not exit until they are gone.
        let fixed = "--unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try --cap-drop ALL \
                     --die-with-parent --new-session --as-pid-1 --proc /proc --dev /dev";
        let mut arguments: Vec<OsString> = fixed.split(' ').map(Into::into).collect();
        let mut add = |option: &str, values: &[&Path]| {
            arguments.push(option.into());
            arguments.extend(values.iter().map(Into::into));
        };
        if !self.network {
            add("--unshare-net", &[]);
        }
        for (at, mount) in &self.mounts {
            match mount {
                Mount::ReadOnly(source) => add("--ro-bind", &[source, at]),
                Mount::Writable(source) => add("--bind", &[source, at]),
                Mount::Scratch | Mount::Sealed => add("--tmpfs", &[at]),
                Mount::Link(target) => add("--symlink", &[target, at]),
                Mount::Text(text) => add("--ro-bind-data", &[descriptor(text)?.to_string().as_ref(), at]),
            }
        }
        // Last, because mount points may have to be made in them first.
        for (at, _) in self.mounts.iter().filter(|(_, mount)| **mount == Mount::Sealed) {
            add("--remount-ro", &[at]);
        }
        add("--remount-ro", &["/".as_ref()]);
        add("--chdir", &[&self.start_in]);
        Ok(arguments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout() -> Layout {
        let mounts = [
            ("/h/p/.ssh", Mount::Sealed),
            ("/h/p/.git", Mount::ReadOnly("/h/p/.git".into())),
            ("/h/p", Mount::Writable("/h/p".into())),
            ("/h/.note", Mount::Text("text".to_owned())),
            ("/h", Mount::Scratch),
        ];
        Layout::new(mounts.map(|(at, mount)| (at.into(), mount)).into(), Environment::default())
    }

    fn line(layout: &Layout) -> String {
        layout.arguments(|_| Ok::<_, ()>(7)).unwrap().join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn a_folder_is_mounted_before_what_covers_parts_of_it() {
        let expected = "--unshare-net --tmpfs /h --ro-bind-data 7 /h/.note --bind /h/p /h/p --ro-bind /h/p/.git \
                        /h/p/.git --tmpfs /h/p/.ssh --remount-ro /h/p/.ssh --remount-ro / --chdir /";
        assert!(line(&layout()).ends_with(expected), "{}", line(&layout()));
    }

    #[test]
    fn network_access_changes_nothing_else() {
        assert_eq!(line(&Layout { network: true, ..layout() }), line(&layout()).replace(" --unshare-net", ""));
    }

    #[test]
    fn the_nearest_mount_decides_what_is_shown() {
        let shown = ["/h/p/a", "/h/p/.ssh/key", "/h/other", "/var"].map(|path| layout().shows(path.as_ref()));
        assert_eq!(shown, [true, false, false, false]);
    }
}
