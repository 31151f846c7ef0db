//! Live events, which `GET /api/agent/{id}/events` sends as SSE and `GET /api/socket` as WebSocket text.

use serde::{Deserialize, Serialize};

use super::{SessionRow, SessionState, Status};
use crate::event::Entry;

/// The socket's subprotocol. A browser cannot set `Authorization` there, so it also offers a second
/// subprotocol: [`TOKEN_PROTOCOL`] and then the token's bytes in lowercase hex.
pub const SOCKET_PROTOCOL: &str = "ambit";
pub const TOKEN_PROTOCOL: &str = "bearer.";

/// The one thing that a page says on its socket. It replaces the watch before it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Watch {
    /// Absent, no session is watched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// The last entry that the page holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<u32>,
}

/// Frames from `Snapshot` to `Output` are about the session of the latest `Snapshot`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", tag = "type")]
pub enum Frame {
    /// Opens every watch, and comes again if the listener fell behind.
    Snapshot(Box<Snapshot>),
    /// More of the reply.
    Delta {
        text: String,
    },
    /// More of the reply's reasoning.
    Reasoning {
        text: String,
    },
    /// The reply so far is void, because its request is being sent again.
    Restart,
    /// A new entry. With `streamed`, it is the reply: its `text` and `reasoning` are left empty, and are those
    /// of the snapshot and the deltas, which now start afresh. A `Tool` entry ends the running call of its id.
    Entry {
        entry: Box<Entry>,
        streamed: bool,
    },
    Status {
        status: Status,
    },
    State {
        state: Box<SessionState>,
    },
    /// A tool call has started.
    Call {
        call: RunningCall,
    },
    /// More live output of the running call `id`.
    Output {
        id: String,
        text: String,
    },
    /// Socket only: a session was made, or its row in the list changed.
    Listed {
        session: SessionRow,
    },
    /// The session was deleted, or the one to be watched does not exist.
    Gone {
        id: String,
    },
    /// Socket only: the session list, models or plugins changed in some other way, and should be fetched again.
    Refresh,
    /// Socket only: sent every 20 seconds, so that a page can tell a dead connection from a quiet one.
    Ping,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub status: Status,
    /// The reply so far.
    pub text: String,
    pub reasoning: String,
    pub state: SessionState,
    pub calls: Vec<RunningCall>,
    /// The last entries after `Watch::after`, 30 at most, and without it only a screenful. There can be a gap before
    /// the first.
    pub entries: Vec<Entry>,
    pub last_seq: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct RunningCall {
    pub id: String,
    pub name: String,
    pub subject: String,
    pub output: String,
}
