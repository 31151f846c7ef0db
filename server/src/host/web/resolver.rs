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

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;
    use tokio::time::Instant;

    use crate::config::FetchConfig;
    use crate::host::Web;
    use crate::policy::address::{Clearance, not_public};

    /// S5. `localhost` stands for any name with a private answer, so it is sent past the check of the URL's text.
    #[tokio::test]
    async fn a_name_that_resolves_to_a_private_address_is_refused() {
        let mock = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://localhost:{}/", mock.local_addr().unwrap().port()).parse().unwrap();
        let web = Web::new(&FetchConfig::default(), 1).unwrap();
        let clearance = Clearance { listed: false, may_be_private: false };
        let sent = web.send(&url, clearance, Instant::now() + crate::host::web::FETCH_TIME).await;
        assert_eq!(sent.err(), Some(not_public(&url)));
        assert!(futures::FutureExt::now_or_never(mock.accept()).is_none());
    }
}
