//! The HTTP API and the page's files. Only this module names axum.

mod agent;
mod assets;
mod body;
mod door;
mod error;
mod export;
mod highlight;
mod live;
mod once;
mod openapi;
mod plugins;
mod project;
mod providers;
mod server;
mod sessions;
mod sign_in;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request};
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Router, routing};
use tokio::net::TcpListener;
use tower_http::compression::predicate::{DefaultPredicate, Predicate, SizeAbove};
use tower_http::compression::{CompressionLayer, CompressionLevel};
use utoipa_axum::router::OpenApiRouter;

pub use door::Door;

use crate::app::App;
use crate::problem::Problem;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self' blob: data:; connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'self'; \
    form-action 'none'; frame-ancestors 'none'";

/// Serves until the app shuts down and its requests have ended.
pub async fn serve(listener: TcpListener, app: Arc<App>, door: Door) {
    let shutdown = app.shutdown.clone().cancelled_owned();
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    // Errors of single connections are handled inside, so this only ever ends well.
    let _ = axum::serve(listener, router(app, Arc::new(door))).with_graceful_shutdown(shutdown).await;
}

/// Every route that needs the token.
fn api() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .merge(agent::routes())
        .merge(live::routes())
        .merge(plugins::routes())
        .merge(project::routes())
        .merge(providers::routes())
        .merge(server::routes())
        .merge(sessions::routes())
        .merge(export::routes())
        .merge(highlight::routes())
        .merge(sign_in::routes())
}

fn router(app: Arc<App>, door: Arc<Door>) -> Router {
    let no_route = async || Problem::not_found("There is no such route. GET /api/openapi.json lists them.");
    let compression = CompressionLayer::new()
        .quality(CompressionLevel::Fastest)
        .compress_when(DefaultPredicate::new().and(SizeAbove::new(8 << 10)));
    Router::from(api())
        .route("/api/{*rest}", routing::any(no_route))
        .layer(middleware::from_fn(see_through))
        .layer(DefaultBodyLimit::max(ambit_shared::limits::REQUEST_BYTES))
        .layer(compression)
        .layer(middleware::from_fn_with_state(door.clone(), door::require_token))
        .merge(server::open_routes())
        .layer(middleware::map_response(error::as_json))
        .fallback(assets::serve)
        .layer(middleware::from_fn_with_state(door, door::require_own_site))
        .layer(middleware::map_response(harden))
        .with_state(app)
}

/// A request that changes something runs to its end even if its client goes away, so none is left half done.
async fn see_through(request: Request, next: Next) -> Response {
    if request.method().is_safe() {
        return next.run(request).await;
    }
    tokio::spawn(next.run(request)).await.map_err(Problem::from).into_response()
}

async fn harden(mut response: Response) -> Response {
    let defaults = [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_DNS_PREFETCH_CONTROL, "off"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in defaults {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
