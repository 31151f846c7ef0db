//! The starting point of every outgoing HTTP client.

/// Building the client loads the system's certificates, so do it on first use and not at start-up.
pub fn client_builder() -> reqwest::ClientBuilder {
    reqwest::Client::builder().user_agent(concat!("ambit/", env!("CARGO_PKG_VERSION")))
}
