//! The tab's one socket: keeping it open, and handing out what it says.

use std::task::{Context, Waker};

use ambit_shared::api::{Frame, Watch};
use leptos::prelude::*;

use super::App;
use crate::browser::time;
use crate::client::{Failure, Socket};

/// The server pings every 20 seconds, so a socket that is silent for this long is dead.
const SILENCE_MS: i32 = 30_000;
const CONNECT_MS: i32 = 10_000;
const FIRST_RETRY_MS: i32 = 100;
const LONGEST_RETRY_MS: i32 = 2000;

pub struct Connection {
    pub offline: RwSignal<bool>,
    socket: StoredValue<Option<Socket>, LocalStorage>,
    /// The socket has shown life since the last check.
    heard: StoredValue<bool>,
    /// The latest snapshot was of the open session, and so are the frames after it.
    in_step: StoredValue<bool>,
}

impl Default for Connection {
    fn default() -> Self {
        Self {
            offline: RwSignal::new(false),
            socket: StoredValue::new_local(None),
            heard: StoredValue::new(false),
            in_step: StoredValue::new(false),
        }
    }
}

impl App {
    pub(super) fn stay_connected(&'static self) {
        let mut connecting = Box::pin(async move {
            let mut pause = FIRST_RETRY_MS;
            self.refresh_info();
            loop {
                let was_open = match self.client.token.get_untracked() {
                    Some(token) => self.run_socket(&token).await,
                    // With no token there is only the refusal to wait for.
                    None => self.client.text("GET", "info", None).await.is_ok(),
                };
                pause = if was_open { FIRST_RETRY_MS } else { LONGEST_RETRY_MS.min(pause * 2) };
                // A socket that fails cannot tell a refused token from a server that is down, but a request can.
                self.refresh_info();
                self.connection.offline.set(true);
                time::sleep(pause).await;
                while self.client.signed_out.get_untracked() {
                    self.connection.offline.set(false);
                    time::sleep(FIRST_RETRY_MS).await;
                }
            }
        });
        // A task would start only after the page is drawn. This way the socket opens meanwhile.
        _ = untrack(|| connecting.as_mut().poll(&mut Context::from_waker(Waker::noop())));
        leptos::task::spawn_local(connecting);
    }

    /// Returns when the socket has ended or fallen silent, with whether it was ever open.
    async fn run_socket(&'static self, token: &str) -> bool {
        let Connection { offline, socket, heard, .. } = self.connection;
        let opened = move || {
            heard.set_value(true);
            offline.set(false);
            self.watch();
            self.refresh_lists();
        };
        heard.set_value(false);
        socket.set_value(Socket::open(token, opened, move |frame| untrack(|| self.receive(frame))));
        let mut limit = CONNECT_MS;
        while let Some(closed) =
            socket.with_value(|socket| Some(socket.as_ref().filter(|s| !s.is_closed())?.closed(limit)))
        {
            _ = closed.await;
            if !heard.get_value() {
                break;
            }
            heard.set_value(false);
            limit = SILENCE_MS;
        }
        socket.set_value(None);
        limit == SILENCE_MS
    }

    /// Asks for the open session, from where this tab left off.
    pub(super) fn watch(&self) {
        let watch = Watch { session_id: self.session_id(), after: self.transcript.resume_point() };
        self.connection.in_step.set_value(false);
        self.connection.socket.with_value(|socket| socket.as_ref().map(|socket| socket.watch(&watch)));
    }

    fn refresh_lists(&'static self) {
        self.load_sessions();
        self.refresh_catalog();
    }

    fn receive(&'static self, frame: Result<Frame, Failure>) {
        let Self { connection, chat, transcript, .. } = self;
        connection.heard.set_value(true);
        // A frame of a newer server may have changed the label, so it is not dropped in silence.
        let frame = match frame {
            Ok(frame) => frame,
            Err(failure) => return self.fail(failure.message),
        };
        match frame {
            Frame::Ping => {}
            Frame::Refresh => self.refresh_lists(),
            Frame::Listed { session } => {
                self.announce(&session);
                self.sessions.update(session);
            }
            Frame::Gone { id } => {
                self.sessions.remove(&id);
                if self.session_id() == Some(id) {
                    chat.reset();
                    transcript.reset();
                    chat.gone.set(true);
                }
            }
            Frame::Snapshot(mut snapshot) => {
                let is_ours = self.session_id().as_ref() == Some(&snapshot.state.session_id);
                connection.in_step.set_value(is_ours);
                if is_ours {
                    chat.state.set(Some(std::mem::take(&mut snapshot.state)));
                    transcript.restore(*snapshot);
                }
            }
            _ if !connection.in_step.get_value() => {}
            Frame::State { state } => chat.state.set(Some(*state)),
            Frame::Status { status } => {
                chat.state.update(|state| state.iter_mut().for_each(|state| state.status = status))
            }
            Frame::Delta { text } => transcript.stream(&text, ""),
            Frame::Reasoning { text } => transcript.stream("", &text),
            Frame::Restart => transcript.void_reply(),
            Frame::Entry { entry, streamed } => transcript.append(*entry, streamed),
            Frame::Call { call } => transcript.start_call(call),
            Frame::Output { id, text } => transcript.add_output(&id, &text),
        }
    }
}
