//! What a browser sees without the token.

use ambit_shared::view::Icon;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::browser::location;
use crate::components::when;
use crate::state::App;

pub fn view(app: &'static App) -> AnyView {
    let typed = StoredValue::new(String::new());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let typed = typed.get_value();
        let typed = typed.trim();
        app.client.sign_in(
            typed.split_once("#token=").map_or_else(|| typed.to_owned(), |(_, token)| location::decode(token)),
        );
    };
    let refusal = || {
        view! { <p class="callout danger" role="alert">"The server refused that token. Use the link that it printed last."</p> }.into_any()
    };
    view! {
        <main class="sign-in">
            {Icon::Logo.view()}
            <h1>"Sign in to Ambit"</h1>
            <p class="muted">"Open the link that Ambit printed when it started, or paste that link or its token here."</p>
            <form class="field-row" on:submit=submit>
                <input
                    type="password"
                    required
                    autocomplete="off"
                    autofocus
                    aria-label="Link or token"
                    placeholder="Link or token"
                    on:input=move |event| typed.set_value(event_target_value(&event))
                />
                <button class="primary">"Sign in"</button>
            </form>
            {when(|| app.client.token.read().is_some(), refusal)}
        </main>
    }
    .into_any()
}
