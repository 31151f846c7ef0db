//! Routes about the server itself.

use std::sync::Arc;

use ambit_shared::api::{Empty, ServerInfo, ToolList};
use axum::Json;
use axum::extract::State;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::problem::Problem;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new().routes(routes!(info)).routes(routes!(tools)).routes(routes!(openapi))
}

/// Those that need no token.
pub fn open_routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new().routes(routes!(health))
}

/// Answers while the server is up.
#[utoipa::path(get, path = "/api/health", security(()), responses((status = OK, body = Empty)))]
async fn health() -> Json<Empty> {
    Json(Empty {})
}

/// The server's version, ceiling and folders.
#[utoipa::path(get, path = "/api/info", responses((status = OK, body = ServerInfo)))]
async fn info(State(app): State<Arc<App>>) -> Result<Json<ServerInfo>, Problem> {
    let ceiling = &app.registry.ceiling;
    let mut recent_folders = app.store.recent_folders().await?;
    recent_folders.retain(|folder| ceiling.covers(folder.as_ref()));
    Ok(Json(ServerInfo {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        default_cwd: app.default_cwd.display().to_string(),
        max_preset: ceiling.max_preset(),
        roots: ceiling.roots().iter().map(|root| root.display().to_string()).collect(),
        locked: ceiling.is_set(),
        recent_folders,
    }))
}

/// Every tool that a new session could name, the plugins, and the sandbox in force.
#[utoipa::path(get, path = "/api/tools", responses((status = OK, body = ToolList)))]
async fn tools(State(app): State<Arc<App>>) -> Json<ToolList> {
    let sandbox = app.registry.shell.sandbox().await;
    Json(ToolList { tools: app.registry.describe(), plugins: app.registry.plugins.infos(), sandbox })
}

/// This description.
#[utoipa::path(get, path = "/api/openapi.json", responses((status = OK, body = Object)))]
async fn openapi() -> Json<utoipa::openapi::OpenApi> {
    Json(super::openapi::document())
}
