//! One provider: its endpoint, and the models that the config names or the endpoint lists.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::ModelError;
use super::endpoint::Endpoint;
use super::listing::Listed;
use crate::config::ProviderConfig;

const LISTING_KEPT: Duration = Duration::from_secs(300);
/// Short, so that a local server that has just been started is soon found.
const FAILURE_KEPT: Duration = Duration::from_secs(3);

type Listing = Result<Arc<[Listed]>, ModelError>;

pub struct Provider {
    pub endpoint: Endpoint,
    pub config: ProviderConfig,
    listing: Mutex<Option<(Instant, Listing)>>,
    /// Held while the endpoint is asked, so that many callers make one request.
    asking: tokio::sync::Mutex<()>,
}

impl Provider {
    pub fn new(endpoint: Endpoint, config: ProviderConfig) -> Arc<Self> {
        Arc::new(Self { endpoint, config, listing: Mutex::default(), asking: tokio::sync::Mutex::default() })
    }

    /// The request goes on when the caller stops waiting, so that a slow endpoint's answer is there the next time.
    pub async fn model_names(self: &Arc<Self>) -> Result<Vec<String>, ModelError> {
        if !self.config.models.is_empty() {
            return Ok(self.config.models.iter().map(|model| model.id.clone()).collect());
        }
        let provider = self.clone();
        let listing = tokio::spawn(async move { provider.listing().await }).await;
        let listing = listing.map_err(|_| self.endpoint.not_an_api())??;
        Ok(listing.iter().map(|model| model.name.clone()).collect())
    }

    /// What the last listing said, without asking.
    pub fn listed_context_window(&self, model: &str) -> Option<u64> {
        let listing = self.listing.lock();
        listing.as_ref()?.1.as_ref().ok()?.iter().find(|listed| listed.name == model)?.context_window
    }

    async fn listing(&self) -> Listing {
        let _asking = self.asking.lock().await;
        if let Some((until, listing)) = &*self.listing.lock()
            && Instant::now() < *until
        {
            return listing.clone();
        }
        let listing = self.endpoint.list().await.map(Arc::from);
        let kept = if listing.is_ok() { LISTING_KEPT } else { FAILURE_KEPT };
        *self.listing.lock() = Some((Instant::now() + kept, listing.clone()));
        listing
    }
}
