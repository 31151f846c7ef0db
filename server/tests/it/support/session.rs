//! One session, through the API.

use ambit_shared::api::{EntryPage, Frame, SessionState, Status};
use ambit_shared::event::{Approval, AssistantMessage, Entry, Event, ToolResult};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Ambit, Answer, call, until};

pub struct Session<'a> {
    pub ambit: &'a Ambit,
    pub id: String,
}

impl<'a> Session<'a> {
    /// `route` is what follows the id, such as `/receipt`.
    pub async fn get(&self, route: &str) -> Answer {
        self.ambit.get(&format!("/api/agent/{}{route}", self.id)).await
    }

    pub async fn send(&self, method: Method, route: &str, body: Value) -> Answer {
        self.ambit.send(method, &format!("/api/agent/{}{route}", self.id), body).await
    }

    pub async fn post(&self, route: &str, body: Value) -> Answer {
        self.send(Method::POST, route, body).await
    }

    pub async fn state(&self) -> SessionState {
        self.get("").await.ok()
    }

    pub async fn switch(&self, tools: &[&str]) -> Answer {
        self.send(Method::PUT, "/tools", json!({ "toolNames": tools })).await
    }

    pub async fn fork(&self, body: Value) -> Session<'a> {
        self.ambit.opened(self.post("/fork", body).await)
    }

    /// Returns once it is accepted.
    pub async fn prompt(&self, message: &str) {
        self.post("/prompt", json!({ "message": message })).await.succeeds();
    }

    pub async fn idle(&self) -> SessionState {
        until("the run to end", async || Some(self.state().await).filter(|state| state.status == Status::Idle)).await
    }

    /// Sends a message, waits for the run to end, and gives the last reply.
    pub async fn turn(&self, message: &str) -> AssistantMessage {
        self.prompt(message).await;
        self.idle().await;
        self.replies().await.pop().expect("a reply")
    }

    /// A turn in which the model makes this one call.
    pub async fn run(&self, tool: &str, arguments: Value) -> ToolResult {
        self.begin(tool, arguments).await;
        self.result().await
    }

    /// The first half of `run`, for a call that has to be approved or stopped.
    pub async fn begin(&self, tool: &str, arguments: Value) {
        self.ambit.model.script([call(tool, arguments)]);
        self.prompt("go").await;
    }

    /// Waits for the run to end, and gives the last result.
    pub async fn result(&self) -> ToolResult {
        self.idle().await;
        self.results().await.pop().expect("a tool result")
    }

    /// Waits for one.
    pub async fn approval(&self) -> Approval {
        until("an approval", async || self.state().await.approvals.into_iter().next()).await
    }

    /// Waits for an approval, and answers `once`, `session` or `deny`.
    pub async fn decide(&self, decision: &str) -> Approval {
        let approval = self.approval().await;
        self.post(&format!("/approvals/{}", approval.id), json!({ "decision": decision })).await.succeeds();
        approval
    }

    pub async fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        loop {
            let page: EntryPage = self.get(&format!("/entries?limit=500&after={}", entries.len())).await.ok();
            let last = page.entries.len() < 500;
            entries.extend(page.entries);
            if last {
                return entries;
            }
        }
    }

    pub async fn pick<T>(&self, pick: impl Fn(Event) -> Option<T>) -> Vec<T> {
        self.entries().await.into_iter().filter_map(|entry| pick(entry.event)).collect()
    }

    pub async fn results(&self) -> Vec<ToolResult> {
        self.pick(|event| if let Event::Tool(result) = event { Some(result) } else { None }).await
    }

    pub async fn replies(&self) -> Vec<AssistantMessage> {
        self.pick(|event| if let Event::Assistant(reply) = event { Some(reply) } else { None }).await
    }

    /// The user's.
    pub async fn messages(&self) -> Vec<String> {
        self.pick(|event| if let Event::User(message) = event { Some(message.text) } else { None }).await
    }

    /// Waits until the reply that is streaming holds `text`.
    pub async fn spoken(&self, text: &str) {
        let has_it = |frame| matches!(frame, Frame::Snapshot(snapshot) if snapshot.text.contains(text));
        until("the reply", async || has_it(self.events(None).await.next().await).then_some(())).await;
    }

    pub async fn events(&self, last_event_id: Option<&str>) -> Events {
        let request = self.ambit.request(Method::GET, &format!("/api/agent/{}/events", self.id));
        let request = last_event_id.iter().fold(request, |request, id| request.header("last-event-id", *id));
        Events { response: request.send().await.unwrap(), pending: Vec::new(), last_id: None, bytes: 0 }
    }
}

/// A session's SSE stream.
pub struct Events {
    response: reqwest::Response,
    pending: Vec<u8>,
    pub last_id: Option<String>,
    pub bytes: usize,
}

impl Events {
    pub async fn next(&mut self) -> Frame {
        loop {
            while let Some(end) = self.pending.iter().position(|byte| *byte == b'\n') {
                let line = String::from_utf8(self.pending.drain(..=end).collect()).unwrap();
                if let Some(id) = line.strip_prefix("id:") {
                    self.last_id = Some(id.trim().to_owned());
                } else if let Some(data) = line.strip_prefix("data:") {
                    return serde_json::from_str(data).unwrap();
                }
            }
            let chunk = self.response.chunk().await.unwrap().expect("the stream goes on");
            self.bytes += chunk.len();
            self.pending.extend(chunk);
        }
    }

    /// The frames up to the next change to `idle`.
    pub async fn until_idle(&mut self) -> Vec<Frame> {
        let mut frames = Vec::new();
        loop {
            match self.next().await {
                Frame::Status { status: Status::Idle } => return frames,
                frame => frames.push(frame),
            }
        }
    }
}
