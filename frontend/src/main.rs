//! Ambit's page. Dependencies run one way: pages → components → state → {client, browser}.
//! It exists for wasm32 alone, so that a build of the whole workspace never mixes leptos's `csr` and `ssr`.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(target_arch = "wasm32")]
mod client;
#[cfg(target_arch = "wasm32")]
mod components;
#[cfg(target_arch = "wasm32")]
mod pages;
#[cfg(target_arch = "wasm32")]
mod state;

fn main() {
    #[cfg(target_arch = "wasm32")]
    leptos::mount::mount_to_body(pages::Root);
}
