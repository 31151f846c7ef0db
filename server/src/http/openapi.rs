//! The API's description, made from the routes and their types.

use ambit_shared::api::{ErrorBody, Frame, Watch};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

#[derive(OpenApi)]
#[openapi(
    info(title = "Ambit", description = "Chat sessions for a coding agent, each built from an allow-list of tools."),
    components(schemas(ErrorBody, Frame, Watch)),
    security(("token" = []))
)]
struct Outline;

pub fn document() -> utoipa::openapi::OpenApi {
    let routes =
        OpenApiRouter::with_openapi(Outline::openapi()).merge(super::api()).merge(super::server::open_routes());
    let mut document = routes.into_openapi();
    let token = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", token);

    let error = ResponseBuilder::new()
        .description("What is wrong and what to do.")
        .content("application/json", Content::new(Some(Ref::from_schema_name("ErrorBody"))))
        .build();
    for path in document.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.put, &mut path.post, &mut path.patch, &mut path.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".to_owned(), error.clone().into());
        }
    }
    document
}
