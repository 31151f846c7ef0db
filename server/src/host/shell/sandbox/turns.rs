//! Commands that can write take turns at a folder. Mounts are made by path, so a command that could rename things
//! while another's sandbox is being built could slip a secret, or a link to anywhere, into that sandbox.

use std::path::{Path, PathBuf};

use tokio::sync::watch;

#[derive(PartialEq, Eq)]
struct Claim {
    root: PathBuf,
    writes: bool,
}

impl Claim {
    fn clashes(&self, other: &Self) -> bool {
        (self.writes || other.writes) && (self.root.starts_with(&other.root) || other.root.starts_with(&self.root))
    }
}

#[derive(Default)]
pub struct Turns(watch::Sender<Vec<Claim>>);

pub struct Turn<'a>(&'a Turns, Claim);

impl Turns {
    /// Calls `on_wait` if the turn does not come at once.
    pub async fn take(&self, root: &Path, writes: bool, on_wait: impl FnOnce()) -> Turn<'_> {
        let claim = || Claim { root: root.to_owned(), writes };
        let (mut changes, mut on_wait) = (self.0.subscribe(), Some(on_wait));
        let try_claim = |held: &mut Vec<Claim>| {
            let wanted = claim();
            let free = !held.iter().any(|other| other.clashes(&wanted));
            held.extend(free.then_some(wanted));
            free
        };
        while !self.0.send_if_modified(try_claim) {
            if let Some(on_wait) = on_wait.take() {
                on_wait();
            }
            let _ = changes.changed().await;
        }
        Turn(self, claim())
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let Self(turns, claim) = self;
        turns.0.send_modify(|held| {
            if let Some(index) = held.iter().position(|other| other == claim) {
                held.swap_remove(index);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn only_a_writer_in_an_overlapping_folder_makes_a_command_wait() {
        let turns = Turns::default();
        let at_once = |root: &str, writes| turns.take(root.as_ref(), writes, || ()).now_or_never();
        let reader = at_once("/a/b", false);
        assert!(at_once("/a/b", false).is_some() && at_once("/a/bc", true).is_some());
        assert!(at_once("/a", true).is_none() && at_once("/a/b/c", true).is_none());
        let mut writer = Box::pin(turns.take("/a".as_ref(), true, || ()));
        assert!((&mut writer).now_or_never().is_none());
        drop(reader);
        let writer = writer.now_or_never();
        assert!(writer.is_some() && at_once("/a/b", false).is_none());
    }
}
