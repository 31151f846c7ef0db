//! Where a prompt is written, beside the label that bounds it.

mod footer;
mod mention;
mod picker;

use ambit_shared::event::Scope;
use ambit_shared::limits::IMAGE_TYPES;
use ambit_shared::view::{Icon, preset_class};
use leptos::ev::{ClipboardEvent, KeyboardEvent};
use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use mention::Mention;
pub use picker::{PICKER_ID, summary};

use super::commands::shortcut;
use super::{button, each, when};
use crate::browser::{dom, files};
use crate::state::{App, Attachment, Overlay};

pub const MESSAGE_ID: &str = "composer";

#[component]
pub fn Composer() -> impl IntoView {
    let app = App::get();
    let standing = || app.chat.with(|state| state.standing.clone());
    let switches = || button("icon", Icon::Sliders, "Tool switches", || app.show(Overlay::Switches));
    view! {
        <div class=move || ["composer ", preset_class(app.label().and_then(|label| label.preset()))].concat()>
            <div class="attachments">
                {each(|| app.draft.images.get(), |image| image.id.clone(), move |image| thumbnail(app, image))}
            </div>
            {field(app)}
            <div class="composer-bar">
                <div class="composer-label">
                    {picker::view(app)}
                    {when(|| app.chat.state.read().is_some(), switches)}
                    {each(standing, Scope::describe, move |scope| standing_approval(app, scope))}
                </div>
                <div class="composer-buttons">{attach_button(app)}{run_buttons(app)}</div>
            </div>
        </div>
        {footer::view(app)}
    }
}

fn field(app: &'static App) -> AnyView {
    let field = NodeRef::<Textarea>::new();
    let mention = Mention::new(app, field);
    // Writing the same text back would disturb an input method.
    Effect::new(move || {
        let text = app.draft.text.read();
        if let Some(field) = field.get().filter(|field| field.value() != *text) {
            field.set_value(&text);
            mention.close();
        }
    });
    let session = Memo::new(|_| app.route.read().session.clone());
    Effect::new(move || {
        session.track();
        dom::focus_unless_touch(MESSAGE_ID);
    });
    let on_key = move |event: KeyboardEvent| {
        if !dom::is_composing(&event) && !mention.takes(&event) && event.key() == "Enter" && !event.shift_key() {
            event.prevent_default();
            app.send(event.ctrl_key() || event.meta_key());
        }
    };
    let on_input = move |event| {
        app.draft.set_text(event_target_value(&event));
        mention.suggest();
    };
    let on_paste = move |event: ClipboardEvent| {
        // A spreadsheet's cells come as text and as a picture, and the text is what is meant.
        let data = event.clipboard_data().filter(|data| data.get_data("text/plain").unwrap_or_default().is_empty());
        app.attach(files::list(data.and_then(|data| data.files())));
    };
    let placeholder = || match app.chat.is_busy() {
        true if dom::is_touch() => "Queue a follow-up, or steer the run.".to_owned(),
        true => format!("Queue a follow-up, or steer with {}", shortcut("Enter")),
        false => "Ask anything. Type @ to name a file.".to_owned(),
    };
    view! {
        {mention.view()}
        <textarea
            id=MESSAGE_ID
            node_ref=field
            rows="2"
            aria-label="Message"
            aria-autocomplete="list"
            aria-controls=mention.list.id
            aria-activedescendant=move || mention.list.active_id()
            enterkeyhint="send"
            placeholder=placeholder
            on:keydown=on_key
            on:input=on_input
            on:paste=on_paste
            on:blur=move |_| mention.close()
        ></textarea>
    }
    .into_any()
}

fn thumbnail(app: &'static App, Attachment { id, data_url }: Attachment) -> AnyView {
    let remove = move || app.draft.images.write().retain(|image| image.id != id);
    view! { <div><img alt="Image to send" src=data_url.to_string() />{button("icon", Icon::Close, "Remove image", remove)}</div> }
        .into_any()
}

fn standing_approval(app: &'static App, scope: Scope) -> AnyView {
    let label = ["Withdraw the approval for ", &scope.describe()].concat();
    let words = match &scope {
        Scope::Fetch { host } => host.clone(),
        Scope::ShellNetwork => "Network access".to_owned(),
        Scope::ShellHost => "No sandbox".to_owned(),
    };
    let withdraw = move || {
        app.withdraw(scope.clone());
        dom::focus_unless_touch(MESSAGE_ID);
    };
    view! {
        <span class="tag warning standing">
            {Icon::Check.view()}
            <span class="clip">{words}</span>
            {button("icon", Icon::Close, &label, withdraw)}
        </span>
    }
    .into_any()
}

fn attach_button(app: &'static App) -> AnyView {
    let input = NodeRef::<Input>::new();
    let chosen = move |_| {
        if let Some(input) = input.get_untracked() {
            app.attach(files::list(input.files()));
            input.set_value("");
        }
    };
    view! {
        <input type="file" node_ref=input accept=IMAGE_TYPES.join(",") multiple hidden on:change=chosen />
        {button("icon", Icon::Image, "Attach images", move || input.get_untracked().iter().for_each(|input| input.click()))}
    }
    .into_any()
}

fn run_buttons(app: &'static App) -> AnyView {
    let then_type = move |act: fn(&'static App)| {
        move || {
            act(app);
            dom::focus_unless_touch(MESSAGE_ID);
        }
    };
    let (send, steer, stop) = (then_type(|app| app.send(false)), then_type(|app| app.send(true)), then_type(App::stop));
    view! {
        {when(|| app.chat.is_busy() && !app.draft.is_empty(), move || button("small", None, "Steer", steer))}
        {when(|| app.chat.is_busy(), move || button("icon stop", Icon::Stop, "Stop", stop))}
        <button class="icon primary send" aria-label="Send" title="Send" disabled=move || app.draft.is_empty() on:click=move |_| send()>
            {Icon::ArrowUp.view()}
        </button>
    }
    .into_any()
}
