//! A link and a QR code that sign another device in.

use ambit_shared::api::{QrCode, SignInLink};
use ambit_shared::view::{Icon, Tone, callout};
use leptos::prelude::*;
use web_sys::Url;

use crate::browser::location;
use crate::components::button;
use crate::components::panel::{hint, problem_in, text_field};
use crate::components::{swap, when};
use crate::state::App;

const LOOPBACK_ADVICE: &str = "A phone cannot reach this address: it only works on this computer.\n\
    Start Ambit with “--hostname 0.0.0.0”, and put this computer’s address on your network above, such as \
    http://192.168.1.20:7317. Plain http is not encrypted, so use a network that you trust, or an HTTPS proxy.";

pub(super) fn phone() -> AnyView {
    let (app, address) = (App::get(), RwSignal::new(location::root()));
    let url = move || web_address(address.read().trim());
    let link = move || {
        let url = url().filter(|url| !is_loopback(&url.hostname()))?;
        let token = location::encode(&app.client.token.get()?);
        Some(format!("{}{}/#token={token}", url.origin(), url.pathname().trim_end_matches('/')))
    };
    let advice = || callout(Tone::Warning, Icon::Phone, LOOPBACK_ADVICE.into_any(), None);
    view! {
        <div class="panel-form">
            {text_field("Address that the phone will open", "url", address)}
            {when(move || url().is_none(), || hint("Give an address that starts with http:// or https://."))}
            {when(move || url().is_some_and(|url| is_loopback(&url.hostname())), advice)}
            {swap(link, String::clone, sign_in)}
        </div>
    }
    .into_any()
}

fn web_address(text: &str) -> Option<Url> {
    Url::new(text).ok().filter(|url| matches!(url.protocol().as_str(), "http:" | "https:"))
}

fn is_loopback(host: &str) -> bool {
    matches!(host, "localhost" | "[::1]" | "[::]" | "0.0.0.0")
        || host.starts_with("127.")
        || host.ends_with(".localhost")
}

fn sign_in(link: String) -> AnyView {
    let (app, code, error) = (App::get(), RwSignal::new(None::<QrCode>), RwSignal::new(None));
    let request = SignInLink { link: link.clone() };
    app.attempt(async move {
        match app.client.send("POST", "sign-in-code", &request).await {
            Ok(answer) => drop(code.try_set(Some(answer))),
            Err(failure) => drop(error.try_set(Some(failure.message))),
        }
        Ok(())
    });
    // A scanner needs four light modules around the code.
    let picture = |QrCode { size, path }| {
        let frame = format!("-4 -4 {0} {0}", size + 8);
        view! { <svg viewBox=frame role="img" aria-label="QR code of the sign-in link"><path d=path /></svg> }
    };
    view! {
        {problem_in(error)}
        <div class="sign-in-code">
            <div class="qr">{move || code.get().map(picture)}</div>
            <div class="panel-form">
                <p>"Point the phone’s camera at the code, and open the link."</p>
                {hint("Whoever has the code or the link can do all that you can here, so keep both private.")}
                {hint("A host name, unlike an IP address, must be listed in the config’s allowed_hosts.")}
                <div>{button("", Some(Icon::Copy), "Copy link", move || app.copy(&link))}</div>
            </div>
        </div>
    }
    .into_any()
}
