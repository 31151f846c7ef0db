//! Routes for the page's views of a project folder.

use std::sync::Arc;

use ambit_shared::api::{Completions, FileView, FolderList, GitChanges, Tree};
use ambit_shared::event::FileChange;
use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::host::Folder;
use crate::problem::Problem;
use crate::project;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(list_folders))
        .routes(routes!(project_tree))
        .routes(routes!(project_file))
        .routes(routes!(complete_path))
        .routes(routes!(git_changes))
        .routes(routes!(git_diff))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct FolderParams {
    /// Absolute, or starting with `~`. By default, the folder in which a new chat starts.
    path: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct ProjectParams {
    /// The project's folder.
    cwd: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct PathParams {
    /// The project's folder.
    cwd: String,
    /// Relative to `cwd`.
    #[serde(default)]
    path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct CompleteParams {
    /// The project's folder.
    cwd: String,
    /// Letters that a path has to hold, in this order.
    #[serde(default)]
    q: String,
}

/// The folders inside one, for choosing a project.
#[utoipa::path(get, path = "/api/folders", params(FolderParams), responses((status = OK, body = FolderList)))]
async fn list_folders(
    State(app): State<Arc<App>>,
    Query(params): Query<FolderParams>,
) -> Result<Json<FolderList>, Problem> {
    let path = params.path.filter(|path| !path.is_empty()).unwrap_or_else(|| app.default_cwd.display().to_string());
    project::folders(&open(&app, &path)?, &app.registry.ceiling).await.map(Json)
}

/// One level of a project's file tree.
#[utoipa::path(get, path = "/api/project/tree", params(PathParams), responses((status = OK, body = Tree)))]
async fn project_tree(State(app): State<Arc<App>>, Query(params): Query<PathParams>) -> Result<Json<Tree>, Problem> {
    project::tree(&open(&app, &params.cwd)?, params.path).await.map(Json)
}

/// A file's text.
#[utoipa::path(get, path = "/api/project/file", params(PathParams), responses((status = OK, body = FileView)))]
async fn project_file(
    State(app): State<Arc<App>>,
    Query(params): Query<PathParams>,
) -> Result<Json<FileView>, Problem> {
    project::file(&open(&app, &params.cwd)?, params.path).await.map(Json)
}

/// The paths that best match a few letters.
#[utoipa::path(get, path = "/api/project/complete", params(CompleteParams), responses((status = OK, body = Completions)))]
async fn complete_path(
    State(app): State<Arc<App>>,
    Query(params): Query<CompleteParams>,
) -> Result<Json<Completions>, Problem> {
    project::complete(&open(&app, &params.cwd)?, params.q).await.map(Json)
}

/// The files that differ from git's `HEAD`.
#[utoipa::path(get, path = "/api/project/changes", params(ProjectParams), responses((status = OK, body = GitChanges)))]
async fn git_changes(
    State(app): State<Arc<App>>,
    Query(params): Query<ProjectParams>,
) -> Result<Json<GitChanges>, Problem> {
    project::changes(&open(&app, &params.cwd)?).await.map(Json)
}

/// How one file differs from git's `HEAD`.
#[utoipa::path(get, path = "/api/project/diff", params(PathParams), responses((status = OK, body = FileChange)))]
async fn git_diff(State(app): State<Arc<App>>, Query(params): Query<PathParams>) -> Result<Json<FileChange>, Problem> {
    project::diff(&open(&app, &params.cwd)?, params.path).await.map(Json)
}

fn open(app: &App, cwd: &str) -> Result<Folder, Problem> {
    project::open(cwd, &app.registry.ceiling, &app.registry.rules)
}
