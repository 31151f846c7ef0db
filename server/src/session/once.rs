//! `requestId`: a request that is sent twice has one effect, and the same answer both times.

use std::hash::{BuildHasher, RandomState};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Sessions;
use crate::problem::Problem;
use crate::store::Answer;

/// A request's claim to be remembered. The command that it is given to stores it with its effect.
#[derive(Default)]
pub struct Ticket(Option<(String, String)>);

impl Ticket {
    pub(super) fn answer(self, answer: &impl Serialize) -> Option<Answer> {
        let (request, fingerprint) = self.0?;
        Some(Answer {
            request,
            fingerprint,
            body: serde_json::to_string(answer).expect("an answer has only string keys"),
        })
    }
}

impl Sessions {
    /// Runs `command`, unless `request` has been answered before. `gist` tells a repeat from an id used twice.
    pub async fn once<T: DeserializeOwned, F: Future<Output = Result<T, Problem>>>(
        &self,
        request: &str,
        gist: &str,
        command: impl FnOnce(Ticket) -> F,
    ) -> Result<T, Problem> {
        let digest = |text: &str| blake3::hash(text.as_bytes()).to_hex()[..32].to_owned();
        let (request, fingerprint) = (digest(request), digest(gist));
        let _alone = self.requests.lock(&request).await;
        match self.services.store.answer(&request).await? {
            None => command(Ticket(Some((request, fingerprint)))).await,
            Some(earlier) if earlier.fingerprint == fingerprint => {
                serde_json::from_str(&earlier.body).map_err(Problem::internal)
            }
            Some(_) => Err(Problem::conflict(
                "That requestId was used for a different request. Send this one with a new requestId.",
            )),
        }
    }
}

/// One lock for each name, near enough: names that share a stripe only wait for each other.
pub struct NamedLocks {
    stripes: Vec<tokio::sync::Mutex<()>>,
    hasher: RandomState,
}

impl Default for NamedLocks {
    fn default() -> Self {
        Self { stripes: std::iter::repeat_with(Default::default).take(256).collect(), hasher: RandomState::new() }
    }
}

impl NamedLocks {
    pub async fn lock(&self, name: &str) -> tokio::sync::MutexGuard<'_, ()> {
        self.stripes[self.hasher.hash_one(name) as usize % self.stripes.len()].lock().await
    }
}
