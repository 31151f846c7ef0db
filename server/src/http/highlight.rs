//! Colours for the page's code.

use std::sync::Arc;
use std::time::Duration;

use ambit_shared::api::{Highlight, Highlighted};
use axum::Json;
use tokio::sync::Semaphore;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use crate::app::App;
use crate::problem::Problem;
use crate::render;

const TIME: Duration = Duration::from_secs(1);

/// One request at a time, so that colouring never takes more than a core from the sessions.
static TURN: Semaphore = Semaphore::const_new(1);

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new().routes(routes!(highlight))
}

/// Splits code into runs of token classes. An unknown language, and whatever lies past a limit, is plain.
#[utoipa::path(post, path = "/api/highlight", request_body = Highlight, responses((status = OK, body = Highlighted)))]
async fn highlight(Body(Highlight { code, language }): Body<Highlight>) -> Result<Json<Highlighted>, Problem> {
    let _turn = TURN.acquire().await.map_err(Problem::internal)?;
    let runs = tokio::task::spawn_blocking(move || render::highlight(&code, &language, TIME)).await?;
    Ok(Json(Highlighted { runs }))
}
