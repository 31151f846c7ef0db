//! The body of a command that its `requestId` makes safe to repeat.

use axum::Json;
use axum::extract::{FromRequest, Request};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::body;
use crate::app::App;
use crate::problem::Problem;
use crate::session::Ticket;

pub struct Once<T> {
    request: T,
    path: String,
    /// The `requestId`, and what makes a request with that id the same one.
    repeat: Option<(String, String)>,
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Once<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let path = request.uri().path().to_owned();
        let json = body::read(request, state).await?;
        let (request, mut fields): (T, Map<String, Value>) = (body::parse(&json)?, body::parse(&json)?);
        // A tab sends a prompt again with the tools that it shows by then, and it is still the same prompt.
        if path.ends_with("/prompt") {
            fields.retain(|name, _| name != "toolNames" && name != "steer");
        }
        fields.sort_keys();
        let repeat = fields
            .remove("requestId")
            .and_then(|id| Some((id.as_str()?.to_owned(), Value::Object(fields).to_string())));
        Ok(Self { request, path, repeat })
    }
}

impl<T> Once<T> {
    pub async fn run<A: DeserializeOwned, F: Future<Output = Result<A, Problem>>>(
        self,
        app: &App,
        command: impl FnOnce(T, Ticket) -> F,
    ) -> Result<Json<A>, Problem> {
        let answer = match self.repeat {
            Some((id, gist)) => {
                app.sessions.once(&format!("{} {id}", self.path), &gist, |ticket| command(self.request, ticket)).await
            }
            None => command(self.request, Ticket::default()).await,
        };
        answer.map(Json)
    }
}
