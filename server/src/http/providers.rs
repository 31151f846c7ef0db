//! Routes that list the models, and set up their providers. No answer holds a key.

use std::sync::Arc;

use ambit_shared::api::{Frame, ModelList, ProviderModels, ProviderSetup, ProviderTest};
use axum::Json;
use axum::extract::{Path, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use crate::app::App;
use crate::config::{ApiKey, ConfigFile, ModelConfig, check_base_url, check_provider_name};
use crate::problem::Problem;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(list_models))
        .routes(routes!(test_provider))
        .routes(routes!(save_provider, remove_provider))
}

/// The models of every provider. One that cannot list its models says why, and holds up no other for long.
#[utoipa::path(get, path = "/api/models", responses((status = OK, body = ModelList)))]
async fn list_models(State(app): State<Arc<App>>) -> Json<ModelList> {
    Json(app.models.list().await)
}

/// Asks an endpoint for its models, and saves nothing.
#[utoipa::path(post, path = "/api/provider-test", request_body = ProviderTest, responses((status = OK, body = ProviderModels)))]
async fn test_provider(
    State(app): State<Arc<App>>,
    Body(test): Body<ProviderTest>,
) -> Result<Json<ProviderModels>, Problem> {
    app.registry.ceiling.permit_setup()?;
    let base_url = test.base_url.trim();
    check_base_url(base_url).map_err(invalid)?;
    let models = app.models.test(test.api, base_url, key(test.api_key)?).await;
    Ok(Json(ProviderModels { models: models.map_err(|error| Problem::upstream(error.message))? }))
}

/// Adds or changes a provider, and makes one of its models the default. With no `apiKey` it keeps its key, unless
/// its base URL changes.
#[utoipa::path(put, path = "/api/providers/{name}", params(("name" = String, Path)), request_body = ProviderSetup, responses((status = OK, body = ModelList)))]
async fn save_provider(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    Body(setup): Body<ProviderSetup>,
) -> Result<Json<ModelList>, Problem> {
    app.registry.ceiling.permit_setup()?;
    let (base_url, model) = (setup.base_url.trim().to_owned(), ModelConfig::named(setup.model.trim()));
    check_provider_name(&name).and(check_base_url(&base_url)).and(model.check()).map_err(invalid)?;
    let key = key(setup.api_key)?;
    change(&app, move |file| file.set_provider(&name, (setup.api, &base_url), key, &model.id)).await?;
    Ok(Json(app.models.list().await))
}

/// Removes a provider from the config, with its stored key.
#[utoipa::path(delete, path = "/api/providers/{name}", params(("name" = String, Path)), responses((status = OK, body = ModelList)))]
async fn remove_provider(State(app): State<Arc<App>>, Path(name): Path<String>) -> Result<Json<ModelList>, Problem> {
    app.registry.ceiling.permit_setup()?;
    if !change(&app, move |file| file.remove_provider(&name)).await? {
        return Err(Problem::not_found(
            "The config has no such provider. If it comes from a key in the environment, unset that variable.",
        ));
    }
    Ok(Json(app.models.list().await))
}

/// Edits the config, puts the result in force, and tells every tab.
async fn change<T: Send + 'static>(
    app: &Arc<App>,
    edit: impl FnOnce(&ConfigFile) -> anyhow::Result<T> + Send + 'static,
) -> Result<T, Problem> {
    let (file, models) = (app.config_file.clone(), app.models.clone());
    let outcome =
        tokio::task::spawn_blocking(move || edit(&file).and_then(|outcome| models.reload().map(|()| outcome)));
    let outcome =
        outcome.await?.map_err(|error| Problem::conflict(format!("The change is not in force: {error:#}.")))?;
    app.feed.send(&Frame::Refresh);
    Ok(outcome)
}

/// An empty field on the form is no key.
fn key(text: Option<String>) -> Result<Option<ApiKey>, Problem> {
    text.filter(|text| !text.trim().is_empty()).map(ApiKey::try_from).transpose().map_err(invalid)
}

fn invalid(why: impl std::fmt::Display) -> Problem {
    Problem::invalid(format!("That cannot work: {why}."))
}
