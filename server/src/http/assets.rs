//! The page's files, which the build script embeds.

use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};

use super::door::text;
use crate::problem::Problem;

struct Asset {
    path: &'static str,
    etag: &'static str,
    /// Content encodings and their bytes, smallest first. The last is `identity`.
    variants: &'static [(&'static str, &'static [u8])],
}

const ASSETS: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));
const INDEX: &str = include_str!("../../../frontend/index.html");

/// Everything is revalidated at each load, so a new build runs at the next reload.
pub async fn serve(method: Method, uri: Uri, headers: HeaderMap) -> Result<Response, Problem> {
    let missing = || Problem::not_found("There is no such page or file. Ambit's page is at /.");
    if method != Method::GET && method != Method::HEAD {
        return Err(missing());
    }
    let revalidate = [(header::CACHE_CONTROL, "no-cache")];
    let path = uri.path().strip_prefix('/').ok_or_else(missing)?;
    if let Some(base) = base_of_page(path) {
        return Ok((revalidate, Html(INDEX.replacen("<base href=\"./\"", &format!("<base href=\"{base}\""), 1)))
            .into_response());
    }
    let asset = ASSETS.iter().find(|asset| asset.path == path).ok_or_else(missing)?;
    let validator = [(header::ETAG, asset.etag), (header::VARY, "accept-encoding")];
    if text(&headers, header::IF_NONE_MATCH) == asset.etag {
        return Ok((StatusCode::NOT_MODIFIED, revalidate, validator).into_response());
    }
    let accepted =
        |encoding: &str| text(&headers, header::ACCEPT_ENCODING).split(',').any(|offer| offer.trim() == encoding);
    let &(encoding, bytes) = asset
        .variants
        .iter()
        .find(|(encoding, _)| *encoding == "identity" || accepted(encoding))
        .ok_or_else(missing)?;
    let encoding = (encoding != "identity").then_some([(header::CONTENT_ENCODING, encoding)]);
    Ok((revalidate, validator, encoding, [(header::CONTENT_TYPE, media_type(path))], bytes).into_response())
}

/// The way from a page to the root. It is relative, so that it holds behind a proxy at any sub-path.
fn base_of_page(path: &str) -> Option<&'static str> {
    match path.strip_prefix("s/") {
        Some(id) => (!id.is_empty() && !id.contains(['/', '.'])).then_some("../"),
        None => path.is_empty().then_some("./"),
    }
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("png") => "image/png",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        Some("webmanifest") => "application/manifest+json",
        _ => "application/octet-stream",
    }
}
