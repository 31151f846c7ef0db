//! The screens.

use leptos::prelude::*;

use crate::state::App;

#[component]
pub fn Root() -> impl IntoView {
    App::start();
    "Ambit"
}
