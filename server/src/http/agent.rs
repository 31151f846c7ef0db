//! Routes that command a session.

use std::sync::Arc;

use ambit_shared::api::{
    Accepted, Bare, Continue, Created, Decide, Empty, Fork, NewSession, Prompt, Queued, SessionState, SetTools, Undo,
    Withdraw,
};
use ambit_shared::event::Undone;
use axum::Json;
use axum::extract::{Path, State};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use super::once::Once;
use crate::app::App;
use crate::problem::Problem;

type Answer<T> = Result<Json<T>, Problem>;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(new_session))
        .routes(routes!(prompt))
        .routes(routes!(resume))
        .routes(routes!(abort))
        .routes(routes!(compact))
        .routes(routes!(take_back))
        .routes(routes!(set_tools))
        .routes(routes!(fork))
        .routes(routes!(decide))
        .routes(routes!(withdraw))
        .routes(routes!(undo))
}

/// The `{id}` of a route, for its description.
#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SessionPath {
    /// The session's id.
    #[expect(dead_code, reason = "only its name and doc comment are read")]
    id: String,
}

/// Makes a session that holds exactly `toolNames`, and sends its first message if there is one.
#[utoipa::path(post, path = "/api/agent/new", request_body = NewSession, responses((status = OK, body = Created)))]
async fn new_session(State(app): State<Arc<App>>, once: Once<NewSession>) -> Answer<Created> {
    once.run(&app, |request, ticket| app.sessions.create(request, ticket)).await
}

/// Sends a message, and answers once it is stored. During a run it is queued.
#[utoipa::path(post, path = "/api/agent/{id}/prompt", params(SessionPath), request_body = Prompt, responses((status = OK, body = Accepted)))]
async fn prompt(State(app): State<Arc<App>>, Path(id): Path<String>, once: Once<Prompt>) -> Answer<Accepted> {
    let session = app.sessions.get(&id).await?;
    once.run(&app, |request, ticket| session.prompt(request, ticket)).await
}

/// Asks the model again with no new message: after a failure, a stop, a crash or a fork.
#[utoipa::path(post, path = "/api/agent/{id}/continue", params(SessionPath), request_body = Continue, responses((status = OK, body = Empty)))]
async fn resume(State(app): State<Arc<App>>, Path(id): Path<String>, once: Once<Continue>) -> Answer<Empty> {
    let session = app.sessions.get(&id).await?;
    once.run(&app, |request, ticket| session.resume(request, ticket)).await.map(empty)
}

/// Stops the run, and answers once it has ended.
#[utoipa::path(post, path = "/api/agent/{id}/abort", params(SessionPath), request_body = Bare, responses((status = OK, body = Empty)))]
async fn abort(State(app): State<Arc<App>>, Path(id): Path<String>, once: Once<Bare>) -> Answer<Empty> {
    let session = app.sessions.get(&id).await?;
    once.run(&app, |_, ticket| session.abort(ticket)).await.map(empty)
}

/// Starts a run that replaces the older messages, for the model, with a summary.
#[utoipa::path(post, path = "/api/agent/{id}/compact", params(SessionPath), request_body = Bare, responses((status = OK, body = Empty)))]
async fn compact(State(app): State<Arc<App>>, Path(id): Path<String>, once: Once<Bare>) -> Answer<Empty> {
    let session = app.sessions.get(&id).await?;
    once.run(&app, |_, ticket| session.compact(ticket)).await.map(empty)
}

/// Takes a waiting message back.
#[utoipa::path(delete, path = "/api/agent/{id}/queue/{queued}", params(SessionPath, ("queued" = String, Path)), responses((status = OK, body = Queued)))]
async fn take_back(State(app): State<Arc<App>>, Path((id, queued)): Path<(String, String)>) -> Answer<Queued> {
    app.sessions.get(&id).await?.take_back(&queued).await.map(Json)
}

/// Switches on exactly these of the granted tools, from the next call onwards.
#[utoipa::path(put, path = "/api/agent/{id}/tools", params(SessionPath), request_body = SetTools, responses((status = OK, body = SessionState)))]
async fn set_tools(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Body(request): Body<SetTools>,
) -> Answer<SessionState> {
    app.sessions.get(&id).await?.set_tools(request.tool_names).await.map(Json)
}

/// Makes a new session with this one's history. Only `toolNames` can give it more tools.
#[utoipa::path(post, path = "/api/agent/{id}/fork", params(SessionPath), request_body = Fork, responses((status = OK, body = Created)))]
async fn fork(State(app): State<Arc<App>>, Path(id): Path<String>, once: Once<Fork>) -> Answer<Created> {
    once.run(&app, |request, ticket| app.sessions.fork(&id, request, ticket)).await
}

/// Answers a pending approval.
#[utoipa::path(post, path = "/api/agent/{id}/approvals/{approval}", params(SessionPath, ("approval" = String, Path)), request_body = Decide, responses((status = OK, body = Empty)))]
async fn decide(
    State(app): State<Arc<App>>,
    Path((id, approval)): Path<(String, String)>,
    once: Once<Decide>,
) -> Answer<Empty> {
    let session = app.sessions.get(&id).await?;
    once.run(&app, |request, ticket| session.decide(&approval, request, ticket)).await.map(empty)
}

/// Ends an approval that was given for the whole session.
#[utoipa::path(post, path = "/api/agent/{id}/withdraw", params(SessionPath), request_body = Withdraw, responses((status = OK, body = Empty)))]
async fn withdraw(State(app): State<Arc<App>>, Path(id): Path<String>, once: Once<Withdraw>) -> Answer<Empty> {
    let session = app.sessions.get(&id).await?;
    once.run(&app, |request, ticket| session.withdraw(request.scope, ticket)).await.map(empty)
}

/// Restores what the file tools changed in a turn, and names the files that have been changed again since.
#[utoipa::path(post, path = "/api/agent/{id}/undo", params(SessionPath), request_body = Undo, responses((status = OK, body = Undone)))]
async fn undo(State(app): State<Arc<App>>, Path(id): Path<String>, once: Once<Undo>) -> Answer<Undone> {
    let session = app.sessions.get(&id).await?;
    once.run(&app, |request, ticket| session.undo(request, ticket)).await
}

fn empty(_: Json<()>) -> Json<Empty> {
    Json(Empty {})
}
