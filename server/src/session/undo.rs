//! What a turn's file tools changed, and putting it back.

use ambit_shared::api::Undo;
use ambit_shared::event::{Event, FileChange, Undone};
use futures::{StreamExt, stream};

use super::{Session, Ticket};
use crate::host;
use crate::policy::Failure;
use crate::problem::Problem;
use crate::store::KeptChange;

/// Most of a restore is waiting for the disk, which can sync several files together.
const FILES_AT_ONCE: usize = 8;

impl Session {
    /// One file is in memory at a time, however many the turn changed.
    pub(super) async fn changes_of(&self, turn: u32) -> Result<Vec<FileChange>, Problem> {
        let mut files = Vec::new();
        for path in self.store().changed_paths(self.key, turn).await? {
            let KeptChange { before, after, .. } = self.store().change(self.key, turn, path.clone()).await?;
            files.push(tokio::task::spawn_blocking(move || host::diff(&path, before.as_deref(), &after)).await?);
        }
        Ok(files)
    }

    /// A file that anything else has changed, during the turn or since, is a conflict and is left as it is.
    pub async fn undo(&self, request: Undo, ticket: Ticket) -> Result<Undone, Problem> {
        self.services.registry.ceiling.folder(&self.folder.root().to_string_lossy())?;
        let mut edit = self.edit_when_idle("undo").await?;
        let nothing = || {
            Problem::conflict("There is nothing there to undo. Undo covers what writeFile and editFile changed, once.")
        };
        let turn = match request.turn {
            Some(turn) => turn,
            None => self.store().last_changing_turn(self.key, request.path.clone()).await?.ok_or_else(nothing)?,
        };
        let mut paths = self.store().changed_paths(self.key, turn).await?;
        paths.retain(|path| request.path.as_ref().is_none_or(|only| only == path));
        if paths.is_empty() {
            return Err(nothing());
        }

        let mut undone = Undone { turn, restored: Vec::new(), conflicts: Vec::new() };
        let restoring: Vec<_> = paths.iter().map(|path| self.restore(turn, path.clone())).collect();
        let outcomes: Vec<_> = stream::iter(restoring).buffered(FILES_AT_ONCE).collect().await;
        for (path, outcome) in paths.into_iter().zip(outcomes) {
            match outcome {
                Ok(true) => undone.restored.push(path),
                Ok(false) => undone.conflicts.push(path),
                Err(failure) => {
                    edit.append(Event::Notice { text: format!("{path} could not be restored. {failure}") });
                    undone.conflicts.push(path);
                }
            }
        }
        edit.append(Event::Undone(undone.clone()));
        edit.answer(ticket, &undone);
        edit.commit().await?;
        Ok(undone)
    }

    /// Gives false for a conflict.
    async fn restore(&self, turn: u32, path: String) -> Result<bool, Failure> {
        let change = self.store().change(self.key, turn, path.clone()).await;
        let KeptChange { before, after, interleaved } = change.map_err(|problem| Failure::Failed(problem.message))?;
        let writer = self.folder.writer();
        Ok(!interleaved && host::blocking(move || writer.restore(&path, &after, before.as_deref())).await?)
    }
}
