//! What a turn's file tools changed, and putting it back.

use ambit_shared::api::Undo;
use ambit_shared::event::{Event, FileChange, Undone};

use super::{Session, Ticket};
use crate::host;
use crate::problem::Problem;
use crate::store::KeptChange;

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
        for path in paths {
            let KeptChange { before, after, interleaved } = self.store().change(self.key, turn, path.clone()).await?;
            let (writer, file) = (self.folder.writer(), path.clone());
            let restore =
                move || if interleaved { Ok(false) } else { writer.restore(&file, &after, before.as_deref()) };
            match tokio::task::spawn_blocking(restore).await? {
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
}
