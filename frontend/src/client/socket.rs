//! One connection to `api/socket`.

use ambit_shared::api::{Frame, SOCKET_PROTOCOL, TOKEN_PROTOCOL, Watch};
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, WebSocket};

use super::Failure;
use crate::browser::{hex, location};

/// Dropping it closes the connection, after which it calls nothing.
pub struct Socket {
    socket: WebSocket,
    _on_open: Closure<dyn FnMut()>,
    _on_message: Closure<dyn FnMut(MessageEvent)>,
}

impl Socket {
    pub fn open(
        token: &str,
        on_open: impl FnMut() + 'static,
        on_frame: impl Fn(Result<Frame, Failure>) + 'static,
    ) -> Option<Self> {
        let url =
            location::socket_override().unwrap_or_else(|| location::root().replacen("http", "ws", 1) + "api/socket");
        let protocols = Array::of2(&SOCKET_PROTOCOL.into(), &[TOKEN_PROTOCOL, &hex(token.as_bytes())].concat().into());
        let socket = WebSocket::new_with_str_sequence(&url, &protocols).ok()?;
        let on_open = Closure::new(on_open);
        let on_message = Closure::new(move |message: MessageEvent| {
            on_frame(super::parse(&message.data().as_string().unwrap_or_default()));
        });
        socket.set_onopen(Some(on_open.as_ref().unchecked_ref()));
        socket.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        Some(Self { socket, _on_open: on_open, _on_message: on_message })
    }

    /// Resolves when the connection ends, or after `limit_ms`.
    pub fn closed(&self, limit_ms: i32) -> wasm_bindgen_futures::JsFuture {
        js_sys::Promise::new(&mut |resolve, _| {
            self.socket.set_onclose(Some(&resolve));
            _ = leptos::prelude::window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, limit_ms);
        })
        .into()
    }

    pub fn is_closed(&self) -> bool {
        self.socket.ready_state() > WebSocket::OPEN
    }

    /// Does nothing before the connection is open.
    pub fn watch(&self, watch: &Watch) {
        if self.socket.ready_state() == WebSocket::OPEN {
            _ = self.socket.send_with_str(&super::json(watch).unwrap_or_default());
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.socket.set_onopen(None);
        self.socket.set_onmessage(None);
        _ = self.socket.close();
    }
}
