//! Routes that find and read sessions, and keep the list in order.

use std::sync::Arc;

use ambit_shared::api::{Empty, EntryPage, SessionList, SessionState, Update};
use ambit_shared::limits::{ENTRIES_PER_PAGE, SEARCH_BYTES, SESSIONS_PER_PAGE};
use ambit_shared::receipt::Receipt;
use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::agent::SessionPath;
use super::body::Body;
use crate::app::App;
use crate::problem::Problem;
use crate::store::{ListQuery, Span};

const USUAL_PAGE: u32 = 100;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(list_sessions))
        .routes(routes!(get_session, update_session, delete_session))
        .routes(routes!(entries))
        .routes(routes!(image))
        .routes(routes!(receipt))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct ListParams {
    /// Words that one message, tool result or title has to hold.
    q: Option<String>,
    /// Only the pinned sessions.
    pinned: Option<bool>,
    offset: Option<u32>,
    #[param(minimum = 1, maximum = 5000, default = 100)]
    limit: Option<u32>,
}

/// Lists or searches the sessions, newest first.
#[utoipa::path(get, path = "/api/sessions", params(ListParams), responses((status = OK, body = SessionList)))]
async fn list_sessions(
    State(app): State<Arc<App>>,
    Query(params): Query<ListParams>,
) -> Result<Json<SessionList>, Problem> {
    let words = params.q.unwrap_or_default();
    if words.len() > SEARCH_BYTES {
        return Err(Problem::invalid(format!("A search is {SEARCH_BYTES} bytes at most. Use fewer words.")));
    }
    let (limit, offset) = (page_size(params.limit, SESSIONS_PER_PAGE)?, params.offset.unwrap_or(0));
    app.sessions.list(ListQuery { words, pinned_only: params.pinned == Some(true), offset, limit }).await.map(Json)
}

/// A session's status, tools and pending approvals.
#[utoipa::path(get, path = "/api/agent/{id}", params(SessionPath), responses((status = OK, body = SessionState)))]
async fn get_session(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<Json<SessionState>, Problem> {
    Ok(Json(app.sessions.get(&id).await?.state()))
}

/// Renames, pins or marks a session, or changes its model.
#[utoipa::path(patch, path = "/api/agent/{id}", params(SessionPath), request_body = Update, responses((status = OK, body = SessionState)))]
async fn update_session(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Body(update): Body<Update>,
) -> Result<Json<SessionState>, Problem> {
    app.sessions.update(&id, update).await.map(Json)
}

/// Stops and deletes a session. Its forks stay.
#[utoipa::path(delete, path = "/api/agent/{id}", params(SessionPath), responses((status = OK, body = Empty)))]
async fn delete_session(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<Json<Empty>, Problem> {
    app.sessions.delete(&id).await.map(|()| Json(Empty {}))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct EntryParams {
    /// The entries just before this `seq`.
    before: Option<u32>,
    /// The entries just after this `seq`.
    after: Option<u32>,
    #[param(minimum = 1, maximum = 500, default = 100)]
    limit: Option<u32>,
}

/// A page of a session's log: the last one, unless `before` or `after` is given.
#[utoipa::path(get, path = "/api/agent/{id}/entries", params(SessionPath, EntryParams), responses((status = OK, body = EntryPage)))]
async fn entries(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Query(params): Query<EntryParams>,
) -> Result<Json<EntryPage>, Problem> {
    let limit = page_size(params.limit, ENTRIES_PER_PAGE)?;
    let session = app.sessions.get(&id).await?;
    let last = session.last_seq().min(params.before.map_or(u32::MAX, |before| before.saturating_sub(1)));
    let after = params.after.unwrap_or(last.saturating_sub(limit));
    Ok(Json(EntryPage {
        entries: session.entries(Span { after, through: last.min(after.saturating_add(limit)) }).await?,
    }))
}

/// An image that an entry names.
#[utoipa::path(get, path = "/api/agent/{id}/images/{image}", params(SessionPath, ("image" = String, Path)), responses((status = OK, content_type = "image/*")))]
async fn image(
    State(app): State<Arc<App>>,
    Path((id, image)): Path<(String, String)>,
) -> Result<impl IntoResponse, Problem> {
    let image = app.sessions.get(&id).await?.image(&image).await?;
    let image = image
        .ok_or_else(|| Problem::not_found("The session has no such image. Its entries name the ones that it has."))?;
    Ok(([(header::CONTENT_TYPE, image.reference.media_type)], image.bytes))
}

/// What the session was granted, each decision, and all that it did.
#[utoipa::path(get, path = "/api/agent/{id}/receipt", params(SessionPath), responses((status = OK, body = Receipt)))]
async fn receipt(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<Json<Receipt>, Problem> {
    Ok(Json(app.sessions.get(&id).await?.account().await?.1))
}

fn page_size(limit: Option<u32>, most: u32) -> Result<u32, Problem> {
    let limit = Some(limit.unwrap_or(USUAL_PAGE)).filter(|limit| (1..=most).contains(limit));
    limit.ok_or_else(|| Problem::invalid(format!("`limit` has to be from 1 to {most}. Ask for more a page at a time.")))
}
