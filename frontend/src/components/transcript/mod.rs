//! The open session's entries, the reply that is streaming, and the calls that are running.

mod scroll;

use ambit_shared::api::RunningCall;
use ambit_shared::view::{EntryView, Icon, LiveReplyView, RunningCallView};
use leptos::html::Div;
use leptos::prelude::*;
use scroll::Scroll;

use super::{button, each, route_link, when};
use crate::state::{App, Direction, Route, Row};

#[component]
pub fn Transcript() -> impl IntoView {
    let app = App::get();
    let (transcript, port, rows) = (&app.transcript, NodeRef::<Div>::new(), NodeRef::<Div>::new());
    Effect::new(move || {
        if let Some((port, rows)) = port.get().zip(rows.get()) {
            Scroll::attach(app, port.into(), rows.into());
        }
    });
    let calls = || if transcript.has_more(Direction::Newer) { Vec::new() } else { transcript.calls.get() };
    let latest = move || button("small to-latest", Icon::ArrowDown, "Latest", || app.follow_latest());
    view! {
        <div class="transcript" class:following=move || transcript.following.get()>
            <div class="transcript-port" node_ref=port role="region" aria-label="Transcript" tabindex="0">
                <div class="transcript-rows" node_ref=rows>
                    {each(|| transcript.rows(), |row| row.key.clone(), move |row| row_view(app, row))}
                    {each(calls, |call| call.read_untracked().id.clone(), call_view)}
                </div>
            </div>
            {when(|| !transcript.following.get(), latest)}
            {when(|| app.chat.state.read().is_none(), move || absence(app))}
        </div>
    }
}

fn row_view(app: &'static App, Row { key, entry, live }: Row) -> AnyView {
    let seq = entry.as_ref().map(|entry| entry.seq);
    let body = match (live, entry) {
        (Some(reply), _) => view! { <LiveReplyView reply /> }.into_any(),
        (None, entry) => entry.map(|entry| view! { <EntryView entry=(*entry).clone() /> }).into_any(),
    };
    view! { <div id=key class:target=move || seq.is_some() && app.transcript.target.get() == seq>{body}</div> }
        .into_any()
}

fn call_view(call: ArcRwSignal<RunningCall>) -> AnyView {
    let RunningCall { name, subject, .. } = call.get_untracked();
    view! { <RunningCallView name subject output=Signal::derive(move || call.read().output.clone()) /> }.into_any()
}

fn absence(app: &'static App) -> AnyView {
    let words = || match (app.chat.gone.get(), app.connection.offline.get()) {
        (true, _) => "There is no such session. It may have been deleted.",
        (false, true) => "This session appears when the server is back. What you type here is kept.",
        (false, false) => "Loading…",
    };
    let way_out = || route_link("", Route::default(), "Start another".into_any());
    let stuck = || app.chat.gone.get() || app.connection.offline.get();
    view! { <div class="absence"><p>{words}</p>{when(stuck, way_out)}</div> }.into_any()
}
