//! The QR code of a sign-in link. The link holds the token, so it comes in a body and is never logged or quoted.

use std::sync::Arc;

use ambit_shared::api::{QrCode, SignInLink};
use axum::Json;
use qrcode::Color;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use crate::app::App;
use crate::problem::Problem;

/// A longer link makes a code too fine to scan from a screen.
const LINK_BYTES: usize = 1024;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new().routes(routes!(sign_in_code))
}

/// Draws a link as a QR code.
#[utoipa::path(post, path = "/api/sign-in-code", request_body = SignInLink, responses((status = OK, body = QrCode)))]
async fn sign_in_code(Body(SignInLink { link }): Body<SignInLink>) -> Result<Json<QrCode>, Problem> {
    if link.len() > LINK_BYTES {
        return Err(Problem::invalid(format!(
            "A QR code's link is at most {LINK_BYTES} bytes. Use a shorter address."
        )));
    }
    let code = qrcode::QrCode::new(link).map_err(Problem::internal)?;
    let size = code.width();
    let dark = code.into_colors().into_iter().enumerate().filter(|(_, colour)| *colour == Color::Dark);
    let path = dark.map(|(index, _)| format!("M{} {}h1v1h-1z", index % size, index / size)).collect();
    Ok(Json(QrCode { size: size as u32, path }))
}
