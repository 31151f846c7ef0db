//! Routes that change the plugins. A plugin runs any command, so a ceiling refuses them all.

use std::sync::Arc;

use ambit_shared::api::{Empty, PluginDefinition, PluginInfo};
use axum::Json;
use axum::extract::{Path, State};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use crate::app::App;
use crate::mcp;
use crate::problem::Problem;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new().routes(routes!(set_plugin, remove_plugin)).routes(routes!(restart_plugin))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct PluginPath {
    /// The plugin's name.
    name: String,
}

/// Saves a plugin in the config and starts it, in place of any of that name. It answers before the plugin is ready.
#[utoipa::path(put, path = "/api/plugins/{name}", params(PluginPath), request_body = PluginDefinition, responses((status = OK, body = PluginInfo)))]
async fn set_plugin(
    State(app): State<Arc<App>>,
    Path(PluginPath { name }): Path<PluginPath>,
    Body(definition): Body<PluginDefinition>,
) -> Result<Json<PluginInfo>, Problem> {
    app.registry.ceiling.permit_setup()?;
    mcp::validate(&name, &definition).map_err(|error| Problem::invalid(error.to_string()))?;
    save(&app, &name, Some(&definition)).await?;
    Ok(Json(app.registry.plugins.set(&name, definition)))
}

/// Stops a plugin, and takes it out of the config.
#[utoipa::path(delete, path = "/api/plugins/{name}", params(PluginPath), responses((status = OK, body = Empty)))]
async fn remove_plugin(
    State(app): State<Arc<App>>,
    Path(PluginPath { name }): Path<PluginPath>,
) -> Result<Json<Empty>, Problem> {
    changeable(&app, &name)?;
    save(&app, &name, None).await?;
    app.registry.plugins.remove(&name);
    Ok(Json(Empty {}))
}

/// Stops a plugin and starts it again. It answers before the plugin is ready.
#[utoipa::path(post, path = "/api/plugins/{name}/restart", params(PluginPath), responses((status = OK, body = PluginInfo)))]
async fn restart_plugin(
    State(app): State<Arc<App>>,
    Path(PluginPath { name }): Path<PluginPath>,
) -> Result<Json<PluginInfo>, Problem> {
    Ok(Json(app.registry.plugins.set(&name, changeable(&app, &name)?)))
}

fn changeable(app: &App, name: &str) -> Result<PluginDefinition, Problem> {
    app.registry.ceiling.permit_setup()?;
    let missing = || Problem::not_found(format!("There is no plugin named {name:?}. GET /api/tools lists them."));
    app.registry.plugins.definition(name).ok_or_else(missing)
}

async fn save(app: &App, name: &str, definition: Option<&PluginDefinition>) -> Result<(), Problem> {
    let (file, name, definition) = (app.config_file.clone(), name.to_owned(), definition.cloned());
    let saved = tokio::task::spawn_blocking(move || file.set_plugin(&name, definition.as_ref())).await?;
    saved.map_err(|error| Problem::conflict(format!("The config could not be saved, so nothing changed: {error:#}")))
}
