//! What the shared transcript views may ask of the page.

use std::sync::Arc;

use ambit_shared::event::ImageRef;
use ambit_shared::view::{Action, Hooks};
use leptos::prelude::*;
use web_sys::Url;

use super::composer::MESSAGE_ID;
use crate::browser::{dom, time};
use crate::state::App;

pub fn provide_hooks(app: &'static App) {
    provide_context(Hooks {
        act: Some(Arc::new(move |action| act(app, action))),
        offers: Some(Arc::new(move |action| offers(app, action))),
        highlight: Some(Arc::new(move |request, element| app.highlight(request, element))),
        image: Some(Arc::new(move |image| image_url(app, image))),
        time: Some(|at| format!("{}, {}", time::day(at), time::clock(at))),
    });
}

fn act(app: &'static App, action: Action) {
    // These take their own button away, and the focus would go with it.
    if matches!(action, Action::Undo { .. } | Action::SwitchOn { .. } | Action::Retry { .. }) {
        dom::focus_unless_touch(MESSAGE_ID);
    }
    match action {
        Action::Copy(text) => app.copy(&text),
        Action::Fork { before } => app.fork(Some(before)),
        Action::Edit { seq, message } => app.edit(seq, message),
        Action::Undo { turn, path } => app.undo(Some(turn), path),
        Action::MoreTools { tool } => app.continue_with_tool(&tool),
        Action::SwitchOn { tool } => app.switch_tools(&[tool], true),
        Action::Retry { .. } => app.resume(),
    }
}

fn offers(app: &App, action: &Action) -> bool {
    match action {
        Action::Copy(_) | Action::Fork { .. } | Action::Edit { .. } => true,
        Action::Undo { turn, path } => !app.transcript.is_undone(*turn, path.as_deref()),
        Action::MoreTools { tool } => {
            app.catalog.ceiling().allows(tool)
                && app.catalog.tool_names().contains(tool)
                && app.chat.with(|state| !state.granted_tools.contains(tool))
        }
        Action::SwitchOn { tool } => {
            app.chat.with(|state| state.granted_tools.contains(tool) && !state.active_tools.contains(tool))
        }
        Action::Retry { seq } => !app.chat.is_busy() && app.transcript.final_halt() == Some(*seq),
    }
}

/// An `<img>` cannot send the token, so the page fetches the bytes, and frees them with the row.
fn image_url(app: &'static App, image: &ImageRef) -> ArcRwSignal<Option<String>> {
    let (url, path, shown) = (ArcRwSignal::new(None::<String>), app.image_path(&image.id), StoredValue::new(true));
    let (filled, freed) = (url.clone(), url.clone());
    app.attempt(async move {
        let blob = app.client.blob(&path).await?;
        if !shown.is_disposed() {
            filled.set(Some(Url::create_object_url_with_blob(&blob)?));
        }
        Ok(())
    });
    Owner::on_cleanup(move || drop(freed.get_untracked().map(|url| Url::revoke_object_url(&url))));
    url
}
