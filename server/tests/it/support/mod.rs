//! The real binary in a scratch home, a scripted model, and clients for both.

mod ambit;
mod model;
#[cfg(target_os = "linux")]
mod processes;
mod session;
mod tab;

pub use std::assert_matches;
use std::time::{Duration, Instant};

pub use ambit::{Ambit, Answer, TOKEN};
pub use model::{Mock, Received, Reply, Step, call, calls, say};
#[cfg(target_os = "linux")]
pub use processes::Stubborn;
pub use serde_json::{Value, json};
pub use session::Session;
pub use tab::Tab;

pub const NONE: &[&str] = &[];
pub const READ_ONLY: &[&str] = &["readFile", "listFiles", "searchFiles"];
pub const DEFAULT: &[&str] = &["readFile", "listFiles", "searchFiles", "writeFile", "editFile", "httpFetch"];
pub const FULL: &[&str] = &["*"];

/// Long enough for a loaded machine. It only ever ends a test that has failed.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `check` gives something.
pub async fn until<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = check().await {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
