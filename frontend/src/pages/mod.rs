//! The screens.

mod overlays;
mod shell;
mod sign_in;

use leptos::prelude::*;

use crate::components::{listen_for_shortcuts, provide_hooks, when};
use crate::state::App;

#[component]
pub fn Root() -> impl IntoView {
    let app = App::start();
    provide_hooks(app);
    listen_for_shortcuts(app);
    view! {
        {when(|| !app.client.signed_out.get(), move || shell::view(app))}
        {when(|| app.client.signed_out.get(), move || sign_in::view(app))}
    }
}
