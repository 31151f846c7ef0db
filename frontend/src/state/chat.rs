//! The open session's state, as the server last told it.

use ambit_shared::api::{SessionState, Status};
use ambit_shared::choice::Choice;
use leptos::prelude::*;

use super::App;
use crate::browser::location;
use crate::client::{Failure, parse};

#[derive(Default)]
pub struct Chat {
    /// `None` for a new chat, and until the session's first snapshot.
    pub state: RwSignal<Option<SessionState>>,
    /// The session does not exist, or no longer.
    pub gone: RwSignal<bool>,
    /// A pick beyond the grant, which waits for "Continue with…".
    pub offer: RwSignal<Option<Choice>>,
    /// A request that makes a session is on its way, so a second click must not make another.
    pub(super) creating: StoredValue<bool>,
    /// Switch positions that the server has not confirmed yet.
    pub(super) wanted_tools: RwSignal<Option<Vec<String>>>,
}

impl Chat {
    /// Reads the state. Without one, it is `T`'s default.
    pub fn with<T: Default>(&self, read: impl FnOnce(&SessionState) -> T) -> T {
        self.state.read().as_ref().map_or_default(read)
    }

    pub fn is_busy(&self) -> bool {
        self.with(|state| state.status != Status::Idle)
    }

    pub fn granted(&self) -> Vec<String> {
        self.with(|state| state.granted_tools.clone())
    }

    /// The tools whose switches are drawn as on.
    pub fn switches(&self) -> Vec<String> {
        self.wanted_tools.get().unwrap_or_else(|| self.with(|state| state.active_tools.clone()))
    }

    pub(super) fn reset(&self) {
        self.state.set(None);
        self.gone.set(false);
        self.offer.set(None);
        self.wanted_tools.set(None);
    }
}

pub(super) fn session_path(id: &str, rest: &str) -> String {
    ["agent/", &location::encode(id), rest].concat()
}

impl App {
    /// The API path of the open session, and then `rest`.
    pub fn session_path(&self, rest: &str) -> String {
        session_path(&self.session_id().unwrap_or_default(), rest)
    }

    /// Sends a request that is answered by a session's state. The answer is taken only if the socket has said
    /// nothing meanwhile, since what the socket says may be newer.
    pub(super) async fn change_state(&self, method: &str, path: &str, body: Option<String>) -> Result<(), Failure> {
        let before = self.chat.state.get_untracked();
        let state: SessionState = parse(&self.client.text(method, path, body).await?)?;
        if self.session_id().as_ref() == Some(&state.session_id) && *self.chat.state.read_untracked() == before {
            self.chat.state.set(Some(state));
        }
        Ok(())
    }
}
