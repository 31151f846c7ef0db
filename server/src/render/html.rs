//! The export as one HTML file, drawn by the page's own components. It holds no script and loads nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ambit_shared::api::Highlight;
use ambit_shared::event::{Entry, ImageRef};
use ambit_shared::receipt::Receipt;
use ambit_shared::view::{EntryView, Hooks, Icon, ReceiptView, Runs};
use base64::prelude::*;
use leptos::prelude::*;
use parking_lot::Mutex;

use super::{highlight, title_or_default, utc};

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
const STYLE: &str = concat!(
    include_str!("../../../style/tokens.css"),
    include_str!("../../../style/transcript.css"),
    include_str!("../../../style/export.css"),
);
/// For all of an export's code together. Later blocks stay plain.
const HIGHLIGHT_TIME: Duration = Duration::from_secs(1);

/// The document. `images` holds the bytes of each by its id. Call and render it under one reactive owner.
pub fn html(title: &str, entries: Vec<Entry>, receipt: Receipt, images: HashMap<String, Vec<u8>>) -> AnyView {
    provide_context(hooks(images));
    let title = title_or_default(title).to_owned();
    let started = entries.first().map(|entry| utc(entry.at));
    // Each entry's views are built as it is written out, and so are never all in memory.
    let entries = entries.into_iter().map(|entry| move || view! { <EntryView entry=entry.clone() /> });
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta http-equiv="Content-Security-Policy" content=POLICY />
                <meta http-equiv="X-DNS-Prefetch-Control" content="off" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{title.clone()}</title>
                <style inner_html=STYLE></style>
            </head>
            <body class="export">
                <header>
                    <p>{Icon::Logo.view()}<strong>"Ambit"</strong><span>{started}</span><a href="#receipt">"Receipt"</a></p>
                    <h1>{title}</h1>
                </header>
                <main>
                    {entries.collect_view()}
                    <h2 id="receipt">"Receipt"</h2>
                    <ReceiptView receipt />
                </main>
            </body>
        </html>
    }
    .into_any()
}

fn hooks(images: HashMap<String, Vec<u8>>) -> Hooks {
    let time_left = Mutex::new(HIGHLIGHT_TIME);
    let colour = move |Highlight { code, language }, _| {
        let (mut left, started) = (time_left.lock(), Instant::now());
        let runs = if left.is_zero() { Runs::new() } else { highlight(&code, &language, *left) };
        *left = left.saturating_sub(started.elapsed());
        ArcRwSignal::new(runs)
    };
    let data_url = move |ImageRef { id, media_type }: &ImageRef| {
        ArcRwSignal::new(
            images.get(id).map(|bytes| format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))),
        )
    };
    Hooks { highlight: Some(Arc::new(colour)), image: Some(Arc::new(data_url)), time: Some(utc), ..Hooks::default() }
}
