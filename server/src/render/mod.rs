//! What the server draws for the page: highlighting, whose grammars are too large for the client, and exports.

mod highlight;
mod html;
mod inert;
mod json;
mod markdown;

pub use highlight::highlight;
pub use html::html;
pub use json::{Export, json};
pub use markdown::markdown;

fn title_or_default(title: &str) -> &str {
    if title.is_empty() { "Untitled session" } else { title }
}

/// An export is read anywhere, so its times name their zone.
fn utc(at: u64) -> String {
    let time = i64::try_from(at).ok().and_then(|at| jiff::Timestamp::from_millisecond(at).ok());
    time.map_or_default(|time| time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string())
}
