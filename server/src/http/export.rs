//! A session's transcript and receipt as a file.

use std::collections::HashMap;
use std::sync::Arc;

use ambit_shared::event::Entry;
use any_spawner::Executor;
use axum::Json;
use axum::extract::{Path, Query, Request, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use leptos::prelude::{AnyView, RenderHtml};
use serde::Deserialize;
use tokio::runtime::Handle;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::agent::SessionPath;
use crate::app::App;
use crate::problem::Problem;
use crate::render::{self, Export};
use crate::session::Session;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new().routes(routes!(export))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ExportQuery {
    /// `json` when omitted.
    #[serde(default)]
    #[param(inline, required = false)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Json,
    Markdown,
    Html,
}

/// The transcript and the receipt. Neither the HTML nor the Markdown runs or loads anything.
#[utoipa::path(
    get, path = "/api/agent/{id}/export", params(SessionPath, ExportQuery),
    responses((status = OK, content((Export = "application/json"), (String = "text/markdown"), (String = "text/html"))))
)]
async fn export(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Query(ExportQuery { format }): Query<ExportQuery>,
    request: Request,
) -> Result<impl IntoResponse, Problem> {
    let session = app.sessions.get(&id).await?;
    let ((entries, receipt), title) = (session.account().await?, session.state().title);
    let images = if format == Format::Html { images(&session, &entries).await? } else { HashMap::new() };
    let (extension, file) = tokio::task::spawn_blocking(move || match format {
        Format::Json => ("json", Json(render::json(&title, entries, receipt)).into_response()),
        Format::Markdown => {
            let text = render::markdown(&title, &entries, &receipt);
            ("md", ([(header::CONTENT_TYPE, "text/markdown; charset=utf-8")], text).into_response())
        }
        Format::Html => ("html", script_free(request, move || render::html(&title, entries, receipt, images))),
    })
    .await?;
    Ok(([(header::CONTENT_DISPOSITION, format!("attachment; filename=\"ambit-session.{extension}\""))], file))
}

async fn images(session: &Session, entries: &[Entry]) -> Result<HashMap<String, Vec<u8>>, Problem> {
    let mut images = HashMap::new();
    for reference in entries.iter().flat_map(|entry| entry.event.images()) {
        images.extend(session.image(&reference.id).await?.map(|image| (reference.id.clone(), image.bytes)));
    }
    Ok(images)
}

/// Blocks. leptos_axum's ready-made handlers append scripts for hydration, which this one leaves out.
fn script_free(request: Request, document: impl FnOnce() -> AnyView + Send + 'static) -> Response {
    // It fails only when an earlier export has already done it.
    let _ = Executor::init_tokio();
    let response = leptos_axum::handle_response_inner(
        || (),
        document,
        request,
        |document, _scripts, _| Box::pin(std::future::ready(stream::iter([document.to_html()]).boxed())),
    );
    Handle::current().block_on(response)
}
