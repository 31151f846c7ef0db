//! The modal dialog, and the toast, which must be inside an open dialog to be seen and heard.

use ambit_shared::view::Icon;
use leptos::html;
use leptos::prelude::*;

use super::composer::MESSAGE_ID;
use super::{button, swap};
use crate::browser::dom;
use crate::state::App;

/// The frame of an [`Overlay`](crate::state::Overlay). The browser traps focus; Escape and a click outside close it.
#[component]
pub fn Dialog(title: &'static str, #[prop(optional)] class: &'static str, children: Children) -> impl IntoView {
    let app = App::get();
    let dialog = NodeRef::<html::Dialog>::new();
    let opener = StoredValue::new_local(document().active_element());
    Effect::new(move || drop(dialog.get().map(|dialog| dialog.show_modal())));
    Owner::on_cleanup(move || dom::give_focus_back(opener.try_get_value().flatten(), Some(MESSAGE_ID)));
    let on_press = move |event: leptos::ev::MouseEvent| {
        if event.target() == event.current_target() {
            app.close_overlay();
        }
    };
    view! {
        <dialog
            node_ref=dialog
            class=["dialog ", class].concat()
            aria-labelledby="dialog-title"
            on:close=move |_| app.close_overlay()
            on:mousedown=on_press
        >
            <div class="dialog-frame">
                <h2 id="dialog-title">{title}</h2>
                <div class="dialog-body">{children()}</div>
                {button("icon dialog-close", Icon::Close, "Close", move || app.close_overlay())}
                <Toast />
            </div>
        </dialog>
    }
}

#[component]
pub fn Toast() -> impl IntoView {
    let app = App::get();
    let toast = move |toast: crate::state::Toast| {
        view! {
            <div class="toast" class:toast-error=toast.is_error role=toast.is_error.then_some("alert")>
                <span>{toast.text}</span>
                {button("icon", Icon::Close, "Dismiss", move || app.toast.set(None))}
            </div>
        }
        .into_any()
    };
    view! { <div aria-live="polite">{swap(move || app.toast.get(), |toast| toast.text.clone(), toast)}</div> }
}
