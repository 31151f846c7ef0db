//! A session's options, its receipt, and its export.

use ambit_shared::api::Update;
use ambit_shared::limits::TITLE_CHARS;
use ambit_shared::receipt::Receipt;
use ambit_shared::view::{Icon, ReceiptView, Tone, callout};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::components::panel::fetched;
use crate::components::{Dialog, button, when};
use crate::state::{App, Overlay};

/// The API's name for it, its extension, ours, and what it is for.
const FORMATS: [(&str, &str, &str, &str); 3] = [
    ("html", "html", "HTML", "One page with the transcript and the receipt. It has no script, and opens anywhere."),
    ("markdown", "md", "Markdown", "The transcript as plain text, for an issue or for your notes."),
    ("json", "json", "JSON", "Every message, for scripts."),
];

#[component]
pub fn SessionDialog(id: String, title: String, pinned: bool) -> impl IntoView {
    let app = App::get();
    let is_open = app.session_id().as_ref() == Some(&id);
    let (id, title, deleting) = (StoredValue::new(id), StoredValue::new(title), RwSignal::new(false));
    let update = move |update| {
        app.update_session(&id.get_value(), &update);
        app.close_overlay();
    };
    let rename = move |event: SubmitEvent| {
        event.prevent_default();
        update(Update { title: Some(title.get_value()), ..Update::default() });
    };
    let pin = move || update(Update { pinned: Some(!pinned), ..Update::default() });
    let delete = move || {
        app.delete_session(id.get_value());
        app.close_overlay();
    };
    let confirm = move || {
        let words = "This removes the transcript and its undo history. Files in the folder stay as they are.";
        callout(
            Tone::Danger,
            Icon::Alert,
            words.into_any(),
            Some(button("small danger", None, "Delete for good", delete)),
        )
    };
    view! {
        <Dialog title="Session" class="narrow">
            <form class="field-row" on:submit=rename>
                <input
                    aria-label="Title"
                    required
                    maxlength=TITLE_CHARS.to_string()
                    value=title.get_value()
                    on:input=move |event| title.set_value(event_target_value(&event))
                />
                <button class="primary">"Rename"</button>
            </form>
            <div class="menu">
                {button("quiet", Icon::Pin, if pinned { "Unpin" } else { "Pin" }, pin)}
                {is_open.then(|| button("quiet", Icon::Branch, "Fork", || app.fork(None)))}
                {is_open.then(|| button("quiet", Icon::Download, "Export", || app.show(Overlay::Export)))}
                {button("quiet danger", Icon::Trash, "Delete", move || deleting.set(true))}
            </div>
            {when(move || deleting.get(), confirm)}
        </Dialog>
    }
}

#[component]
pub fn ReceiptDialog() -> impl IntoView {
    let app = App::get();
    view! {
        <Dialog title="Receipt" class="wide">
            <div tabindex="0" role="group" aria-label="Receipt">
                {fetched(|| app.session_path("/receipt"), |receipt: Receipt| view! { <ReceiptView receipt /> }.into_any())}
            </div>
        </Dialog>
    }
}

#[component]
pub fn ExportDialog() -> impl IntoView {
    let app = App::get();
    let format = move |(format, extension, name, words): (&'static str, &'static str, &'static str, &'static str)| {
        let export = move |_| {
            app.export(format, extension);
            app.close_overlay();
        };
        view! {
            <button class="format" on:click=export>
                <span><strong>{name}</strong><span class="muted">{words}</span></span>
                {Icon::Download.view()}
            </button>
        }
    };
    view! { <Dialog title="Export" class="narrow">{FORMATS.into_iter().map(format).collect_view()}</Dialog> }
}
