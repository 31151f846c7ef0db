//! The socket, as a page uses it.

use ambit_shared::api::Frame;
use futures::{SinkExt, StreamExt};
use serde_json::json;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::{Ambit, PATIENCE, TOKEN};

pub struct Tab(WebSocketStream<MaybeTlsStream<tokio::net::TcpStream>>);

impl Tab {
    /// `None` if it is refused.
    pub async fn connect(ambit: &Ambit, headers: &[(&'static str, &str)]) -> Option<Self> {
        let mut request = format!("ws://{}/api/socket", ambit.host).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        Some(Self(tokio_tungstenite::connect_async(request).await.ok()?.0))
    }

    pub async fn watching(ambit: &Ambit, id: &str, after: Option<u32>) -> Self {
        let mut tab = Self::connect(ambit, &[("authorization", &format!("Bearer {TOKEN}"))]).await.unwrap();
        tab.0.send(json!({ "sessionId": id, "after": after }).to_string().into()).await.unwrap();
        tab
    }

    /// Passes over frames until `pick` takes one.
    pub async fn find<T>(&mut self, mut pick: impl FnMut(Frame) -> Option<T>) -> T {
        loop {
            let message = tokio::time::timeout(PATIENCE, self.0.next()).await.unwrap().unwrap().unwrap();
            if let Some(value) = pick(serde_json::from_str(message.to_text().unwrap()).unwrap()) {
                return value;
            }
        }
    }
}
