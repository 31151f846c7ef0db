//! A mock HTTP server that keeps what it is sent and answers from a script. Its ready-made replies are in the
//! OpenAI Chat Completions format; `Reply::sse` and `Reply::http` make any other, or a web page.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use futures::StreamExt;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Step {
    Send(Bytes),
    Sleep(Duration),
    /// Holds the reply until the token is cancelled.
    Gate(CancellationToken),
    /// Breaks the connection.
    Drop,
}

impl Step {
    pub fn data(value: impl std::fmt::Display) -> Self {
        Self::Send(format!("data: {value}\n\n").into())
    }

    pub fn chunk(delta: Value, finish_reason: Option<&str>) -> Self {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish_reason });
        Self::data(
            json!({ "id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice] }),
        )
    }

    pub fn text(text: &str) -> Self {
        Self::chunk(json!({ "content": text }), None)
    }

    pub fn hang() -> Self {
        Self::Gate(CancellationToken::new())
    }
}

impl Reply {
    pub fn http(status: u16, content_type: &str, body: impl Into<Bytes>) -> Self {
        Self { status, headers: vec![], steps: vec![Step::Send(body.into())] }.header("content-type", content_type)
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::http(status, "application/json", json!({ "error": { "message": message } }).to_string())
    }

    pub fn sse(steps: impl IntoIterator<Item = Step>) -> Self {
        Self { steps: steps.into_iter().collect(), ..Self::http(200, "text/event-stream", "") }
    }

    /// `steps`, and then a proper end with 10 tokens in and 5 out.
    pub fn chat(steps: impl IntoIterator<Item = Step>, finish_reason: &str) -> Self {
        let usage = json!({ "prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15 });
        let usage = json!({ "id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [], "usage": usage });
        Self::sse(steps.into_iter().chain([
            Step::chunk(json!({}), Some(finish_reason)),
            Step::data(usage),
            Step::data("[DONE]"),
        ]))
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sends nothing until `gate` is cancelled.
    pub fn after(mut self, gate: &CancellationToken) -> Self {
        self.steps.insert(0, Step::Gate(gate.clone()));
        self
    }
}

pub fn say(text: &str) -> Reply {
    Reply::chat([Step::text(text)], "stop")
}

pub fn call(name: &str, arguments: Value) -> Reply {
    calls([(name, arguments)])
}

pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Reply {
    static NEXT_ID: AtomicU32 = AtomicU32::new(1);
    let chunk = |(index, (name, arguments)): (usize, (&str, Value))| {
        let id = format!("call_{:08}", NEXT_ID.fetch_add(1, Ordering::Relaxed));
        let function = json!({ "name": name, "arguments": arguments.to_string() });
        Step::chunk(
            json!({ "tool_calls": [{ "index": index, "id": id, "type": "function", "function": function }] }),
            None,
        )
    };
    Reply::chat(calls.into_iter().enumerate().map(chunk), "tool_calls")
}

#[derive(Clone, Debug)]
pub struct Received {
    pub uri: String,
    pub headers: HeaderMap,
    /// `Null` if it is not JSON.
    pub body: Value,
}

impl Received {
    /// The names of the tools that a Chat Completions request offers.
    pub fn tools(&self) -> Vec<&str> {
        self.body["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|tool| tool["function"]["name"].as_str())
            .collect()
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }
}

type Responder = Box<dyn FnMut(&Received) -> Reply + Send>;

struct Script {
    replies: VecDeque<Reply>,
    otherwise: Responder,
    received: Vec<Received>,
}

pub struct Mock {
    /// `127.0.0.1:PORT`.
    pub host: String,
    script: Arc<Mutex<Script>>,
    _server: AbortOnDropHandle<()>,
}

impl Mock {
    /// With nothing scripted, it says "done".
    pub async fn start() -> Self {
        let script = Arc::new(Mutex::new(Script {
            replies: VecDeque::new(),
            otherwise: Box::new(|_| say("done")),
            received: vec![],
        }));
        let shared = script.clone();
        let answer = async move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let received =
                Received { uri: uri.to_string(), headers, body: serde_json::from_slice(&body).unwrap_or_default() };
            let script = &mut *shared.lock().unwrap();
            let reply = script.replies.pop_front().unwrap_or_else(|| (script.otherwise)(&received));
            script.received.push(received);
            respond(reply)
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let listener = axum::serve::ListenerExt::tap_io(listener, |connection| drop(connection.set_nodelay(true)));
        let router = axum::Router::new().fallback(answer).layer(DefaultBodyLimit::disable());
        let server = tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { host, script, _server: AbortOnDropHandle::new(server) }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    /// The next requests get these, in order.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.script.lock().unwrap().replies.extend(replies);
    }

    /// Answers whenever the script is empty.
    pub fn otherwise(&self, responder: impl FnMut(&Received) -> Reply + Send + 'static) {
        self.script.lock().unwrap().otherwise = Box::new(responder);
    }

    pub fn requests(&self) -> Vec<Received> {
        self.script.lock().unwrap().received.clone()
    }

    pub fn last_request(&self) -> Received {
        self.script.lock().unwrap().received.last().expect("a request").clone()
    }

    /// Waits until it has had `count` requests in all.
    pub async fn asked(&self, count: usize) {
        super::until("a request to the mock", async || {
            (self.script.lock().unwrap().received.len() >= count).then_some(())
        })
        .await;
    }
}

fn respond(reply: Reply) -> Response {
    let body = futures::stream::iter(reply.steps).filter_map(async |step| {
        match step {
            Step::Send(bytes) => return Some(Ok(bytes)),
            Step::Sleep(time) => tokio::time::sleep(time).await,
            Step::Gate(gate) => gate.cancelled().await,
            Step::Drop => {
                // What came before has to be flushed first.
                tokio::time::sleep(Duration::from_millis(50)).await;
                return Some(Err(std::io::Error::other("dropped")));
            }
        }
        None
    });
    let response =
        reply.headers.iter().fold(Response::builder(), |response, (name, value)| response.header(name, value));
    response.status(reply.status).body(Body::from_stream(body)).unwrap()
}
