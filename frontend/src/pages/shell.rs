//! The frame around a new chat or a session. The composer stays the same element in both, so it keeps the focus.

use ambit_shared::view::Icon;
use leptos::ev::DragEvent;
use leptos::prelude::*;

use super::overlays;
use crate::browser::files;
use crate::components::project::ProjectPanel;
use crate::components::{Composer, Dock, Header, Sidebar, Toast, Transcript, Welcome, when};
use crate::state::App;

pub fn view(app: &'static App) -> AnyView {
    let has_files =
        |event: &DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
    let on_drag = move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
        }
    };
    let on_drop = move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            app.attach(files::list(event.data_transfer().and_then(|data| data.files())));
        }
    };
    let offline = move || {
        let words = move || match app.chat.state.read().is_some() {
            true => {
                "Offline: Ambit’s server does not answer, so this session and its label may be out of date. Your draft is kept."
            }
            false => {
                "Offline: Ambit’s server does not answer. Presets and drafts still work, and nothing is sent by itself."
            }
        };
        view! { <p class="banner">{Icon::Alert.view()}{words}</p> }.into_any()
    };
    let scrim = move || view! { <div class="scrim" on:click=move |_| app.drawer.set(false)></div> }.into_any();
    view! {
        <div class="shell" on:dragover=on_drag on:drop=on_drop>
            <Sidebar />
            {when(|| app.drawer.get(), scrim)}
            <main class="chat" inert=move || app.drawer.get()>
                <Header />
                <div role="status">{when(|| app.connection.offline.get(), offline)}</div>
                {when(|| !app.in_session(), || Welcome().into_any())}
                {when(|| app.in_session(), || Transcript().into_any())}
                <div class="chat-foot">
                    <Dock />
                    {when(|| app.overlay.read().is_none(), || Toast().into_any())}
                    <Composer />
                </div>
            </main>
            {when(|| app.project_panel.get(), || ProjectPanel().into_any())}
            {overlays::view(app)}
        </div>
    }
    .into_any()
}
