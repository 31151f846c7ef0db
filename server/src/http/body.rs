//! Reading a request's JSON.

use ambit_shared::limits::REQUEST_BYTES;
use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;

use crate::problem::Problem;

/// Unlike axum's `Json`, any mistake in it is a 400, no body stands for `{}`, and the content type is not
/// looked at: it is the token that keeps other sites' forms out.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        parse(&read(request, state).await?).map(Self)
    }
}

pub async fn read(request: Request, state: &(impl Send + Sync)) -> Result<Bytes, Problem> {
    // Ignoring `?toolNames=` would grant the usual tools to someone who asked for fewer.
    if request.uri().query().is_some_and(|query| !query.is_empty()) {
        return Err(Problem::invalid("This route takes no query parameters. Put them in the JSON body."));
    }
    Bytes::from_request(request, state).await.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Problem::too_large(format!("The request is over {} MiB. Send less at a time.", REQUEST_BYTES >> 20))
        }
        _ => Problem::invalid(format!("The request's body did not arrive whole. Send it again. {rejection}")),
    })
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    let json = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_end() {
        [] => b"{}",
        json if json.trim_ascii_start().starts_with(b"{") => json,
        _ => return Err(Problem::invalid("The request's body has to be a JSON object.")),
    };
    axum::Json::from_bytes(json).map(|axum::Json(body)| body).map_err(|rejection| {
        let cause = std::error::Error::source(&rejection).map_or_else(|| rejection.to_string(), ToString::to_string);
        Problem::invalid(format!("The request's JSON is wrong: {cause}. Fix that and send it again."))
    })
}
