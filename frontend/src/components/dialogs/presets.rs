//! Custom presets and folder defaults.

use ambit_shared::choice::{Choice, CustomPreset, PresetBook, switched};
use ambit_shared::preset::ToolPreset;
use ambit_shared::view::{Icon, preset_class};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::tools::tool_rows;
use crate::components::composer::summary;
use crate::components::controls::folder_name;
use crate::components::{Dialog, button, each, swap};
use crate::state::App;

#[component]
pub fn PresetsDialog() -> impl IntoView {
    let app = App::get();
    let (presets, book) = (app.presets, app.presets.book);
    let custom = move |custom: CustomPreset| {
        let (choice, label) = (Choice::Custom(custom.clone()), ["Delete ", &custom.name].concat());
        let delete =
            move || book.get_untracked().delete_custom(&custom).into_iter().for_each(|edit| presets.save(edit));
        line(&choice, summary(None, &choice.tool_names()), button("icon", Icon::Trash, &label, delete))
    };
    let default = move |(folder, choice): (String, Choice)| {
        let (label, path) = (["Remove the default of ", &folder_name(&folder)].concat(), folder.clone());
        line(
            &choice,
            path,
            button("icon", Icon::Trash, &label, move || presets.save(PresetBook::set_folder_default(&folder, None))),
        )
    };
    let candidate = move || {
        let folder = app.cwd();
        app.label()?.choice.filter(|_| !folder.is_empty() && book.read().folder_default(&folder).is_none())
    };
    let adopt = move |choice: Choice| {
        let label = format!("Use {} as this folder's default", choice.label());
        button("", Icon::Folder, &label, move || {
            presets.save(PresetBook::set_folder_default(&app.cwd(), Some(&choice)))
        })
    };
    view! {
        <Dialog title="Presets">
            <h3>"Folder defaults"</h3>
            <p class="muted">"A new chat in one of these folders starts with its default, and not with the shared choice."</p>
            {each(move || book.read().folder_defaults(), |(folder, choice)| choice.stored() + folder, default)}
            {swap(candidate, Choice::stored, adopt)}
            <h3>"Custom presets"</h3>
            <p class="muted">"Any tools, under a name of yours. They are kept in this browser."</p>
            {each(move || book.read().customs(), |custom| custom.tools.join(" ") + &custom.name, custom)}
            {editor(app)}
        </Dialog>
    }
}

fn line(choice: &Choice, detail: String, action: AnyView) -> AnyView {
    view! {
        <div class="preset-line">
            <span class=["badge ", preset_class(choice.built_in())].concat()>
                {Icon::of_preset(choice.built_in()).view()}
                {choice.label().to_owned()}
            </span>
            <span class="muted">{detail}</span>
            {action}
        </div>
    }
    .into_any()
}

fn offered(app: &App) -> Vec<String> {
    app.catalog.tool_names().into_iter().filter(|tool| app.catalog.ceiling().allows(tool)).collect()
}

fn editor(app: &'static App) -> AnyView {
    let name = RwSignal::new(String::new());
    let chosen = RwSignal::new(Choice::BuiltIn(ToolPreset::Default).tool_names());
    let set =
        Callback::new(move |(names, on): (Vec<String>, bool)| chosen.set(switched(chosen.get_untracked(), &names, on)));
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let tools: Vec<_> = offered(app).into_iter().filter(|tool| chosen.read().contains(tool)).collect();
        match app.presets.book.get_untracked().add_custom(&name.get_untracked(), &tools) {
            Ok(edit) => {
                app.presets.save(edit);
                app.tell("Saved. It is in the picker now.");
                name.set(String::new());
            }
            Err(problem) => app.fail(problem),
        }
    };
    view! {
        <form class="preset-editor" on:submit=save>
            <div class="field-row">
                <input
                    aria-label="Name"
                    placeholder="Name, such as “Edit, no web”"
                    prop:value=move || name.get()
                    on:input=move |event| name.set(event_target_value(&event))
                />
                <button class="primary">"Save preset"</button>
            </div>
            {tool_rows(offered, "checkbox", chosen.into(), set)}
        </form>
    }
    .into_any()
}
