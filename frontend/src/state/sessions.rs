//! The session list, and its search.

use ambit_shared::api::{SessionList, SessionRow};
use ambit_shared::limits::SESSIONS_PER_PAGE;
use leptos::prelude::*;

use super::App;
use crate::browser::{location, time};
use crate::client::Failure;

const PAGE: usize = 50;
const SEARCH_PAUSE_MS: i32 = 120;

#[derive(Default)]
pub struct Sessions {
    /// The latest sessions and all pinned ones. `None` until they have loaded.
    pub recent: RwSignal<Option<SessionList>>,
    pub query: RwSignal<String>,
    /// What the query found. `None` without a query.
    pub found: RwSignal<Option<SessionList>>,
    /// Pages asked for beyond the first.
    extra_pages: StoredValue<usize>,
    /// Rows that changed while the list was on its way, and are newer than it may be.
    overtaking: StoredValue<Option<Vec<SessionRow>>>,
}

impl Sessions {
    pub fn shown(&self) -> RwSignal<Option<SessionList>> {
        if self.found.read().is_some() { self.found } else { self.recent }
    }

    pub(super) fn find(&self, id: &str) -> Option<SessionRow> {
        self.recent.read_untracked().as_ref()?.sessions.iter().find(|row| row.session_id == id).cloned()
    }

    pub(super) fn update(&self, row: SessionRow) {
        self.overtaking.update_value(|rows| rows.iter_mut().for_each(|rows| rows.push(row.clone())));
        if let Some(list) = &mut *self.found.write()
            && let Some(found) = list.sessions.iter_mut().find(|found| found.session_id == row.session_id)
        {
            *found = SessionRow { hit: found.hit.take(), ..row.clone() };
        }
        if let Some(list) = &mut *self.recent.write() {
            place(list, row, self.limit());
        }
    }

    pub(super) fn remove(&self, id: &str) {
        for list in [self.recent, self.found] {
            list.update(|list| list.iter_mut().for_each(|list| list.sessions.retain(|row| row.session_id != id)));
        }
    }

    fn limit(&self) -> usize {
        (PAGE * (1 + self.extra_pages.get_value())).min(SESSIONS_PER_PAGE as usize)
    }
}

/// Puts `row` where its time says, and keeps the list from growing with every session that others start.
fn place(list: &mut SessionList, row: SessionRow, limit: usize) {
    let rows = &mut list.sessions;
    rows.retain(|other| other.session_id != row.session_id);
    rows.insert(rows.partition_point(|other| other.updated_at > row.updated_at), row);
    if let Some(excess) = (limit..rows.len()).find(|&index| !rows[index].pinned) {
        rows.remove(excess);
        list.more = true;
    }
}

impl App {
    pub(super) fn load_sessions(&'static self) {
        let Self { client, sessions, .. } = self;
        sessions.overtaking.update_value(|rows| _ = rows.get_or_insert_default());
        self.attempt(async move {
            let limit = sessions.limit();
            let latest = client.get::<SessionList>(&format!("sessions?limit={limit}")).await;
            let pinned = match &latest {
                Ok(list) if list.more => client.get("sessions?pinned=true&limit=500").await.ok(),
                _ => None,
            };
            let overtaking = sessions.overtaking.write_value().take().unwrap_or_default();
            if let Ok(mut list) = latest {
                let pinned = pinned.map_or_default(|list: SessionList| list.sessions);
                pinned.into_iter().chain(overtaking).for_each(|row| place(&mut list, row, limit));
                sessions.recent.set(Some(list));
            }
            Ok(())
        });
    }

    pub fn search(&'static self, query: String) {
        self.sessions.query.set(query);
        self.attempt(self.run_search(SEARCH_PAUSE_MS));
    }

    pub fn more_sessions(&'static self) {
        self.sessions.extra_pages.update_value(|pages| *pages += 1);
        self.load_sessions();
        self.attempt(self.run_search(0));
    }

    async fn run_search(&self, pause: i32) -> Result<(), Failure> {
        let Sessions { query, found, .. } = self.sessions;
        let asked = query.get_untracked();
        if asked.trim().is_empty() {
            found.set(None);
            return Ok(());
        }
        time::sleep(pause).await;
        if query.get_untracked() == asked {
            let path = format!("sessions?q={}&limit={}", location::encode(asked.trim()), self.sessions.limit());
            let list = self.client.get(&path).await?;
            if query.get_untracked() == asked {
                found.set(Some(list));
            }
        }
        Ok(())
    }
}
