//! Checks DNS answers where the connection takes them, so a name cannot change between check and use.

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use crate::policy::address::is_public;

pub struct PublicOnly;

#[derive(Debug, thiserror::Error)]
#[error("the name has an address that is not public")]
pub struct NotPublic;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let addresses: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if addresses.iter().all(|address| is_public(address.ip())) {
                Ok(Box::new(addresses.into_iter()) as Addrs)
            } else {
                Err(NotPublic.into())
            }
        })
    }
}
