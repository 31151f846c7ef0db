//! The preset picker: a native `<select>`, laid over the label that it stands for.

use ambit_shared::choice::{Choice, within};
use ambit_shared::preset::ToolPreset;
use ambit_shared::view::{Icon, preset_class, tools_in_brief};
use leptos::prelude::*;
use web_sys::HtmlSelectElement;

use crate::components::each;
use crate::state::{App, Label};

pub const PICKER_ID: &str = "preset";
/// The values of the two options that are shown, and cannot be picked.
const CUSTOM: &str = "custom";
const UNKNOWN: &str = "unknown";

struct Item {
    value: String,
    preset: Option<ToolPreset>,
    name: String,
    words: String,
    disabled: bool,
}

pub fn view(app: &'static App) -> AnyView {
    let on_change = move |event| {
        let select: HtmlSelectElement = event_target(&event);
        let choice = app.presets.book.read_untracked().read(&select.value());
        // The label follows the state, and never a click alone.
        select.set_value(&value(app));
        if let Some(choice) = choice {
            app.pick(choice);
        }
    };
    let option = move |Item { value: own, preset, name, words, disabled }| {
        view! {
            <option class=preset_class(preset) value=own.clone() disabled=disabled prop:selected=move || value(app) == own>
                {Icon::of_preset(preset).view()}
                <b>{name}</b>
                <i>": "</i>
                <span>{words}</span>
            </option>
        }
        .into_any()
    };
    let icon = || app.label().map_or(Icon::Lock, |label| Icon::of_preset(label.preset())).view();
    view! {
        <div class="picker">
            <span class="picker-face" aria-hidden="true">
                {icon}
                <span class="clip">{move || app.label().as_ref().map_or("Unknown", Label::name).to_owned()}</span>
                {Icon::ChevronDown.view()}
            </span>
            <select id=PICKER_ID aria-label="Tool preset" disabled=move || app.label().is_none() on:change=on_change>
                {each(|| items(app), |item| [item.value.as_str(), &item.words].concat(), option)}
            </select>
        </div>
    }
    .into_any()
}

/// What these tools allow: a preset's own words, or else their names.
pub fn summary(preset: Option<ToolPreset>, tools: &[String]) -> String {
    match preset {
        Some(preset) => preset.summary().to_owned(),
        None if tools.is_empty() => "no tools".to_owned(),
        None => tools_in_brief(tools),
    }
}

fn value(app: &App) -> String {
    match app.label() {
        Some(Label { choice: Some(choice), .. }) => choice.stored(),
        Some(_) => CUSTOM.to_owned(),
        None => UNKNOWN.to_owned(),
    }
}

fn items(app: &App) -> Vec<Item> {
    let (ceiling, customs) = (app.catalog.ceiling(), app.presets.book.read().customs());
    let item = |choice: Choice| {
        let (preset, tools, disabled) = (choice.built_in(), choice.tool_names(), !choice.fits(ceiling));
        let mut words = summary(preset, &tools);
        if disabled {
            words += &format!(" (This server allows {} at most.)", ceiling.label());
        } else if app.chat.state.read().is_some()
            && !within(&app.tools_in_session(&choice), &app.chat.granted())
            && choice.stored() != value(app)
        {
            words += " (Continues in a new session.)";
        }
        let name = [if preset.is_some() { "" } else { "Custom · " }, choice.label()].concat();
        Item { value: choice.stored(), preset, name, words, disabled }
    };
    let mut items: Vec<_> = ToolPreset::ALL
        .into_iter()
        .map(Choice::BuiltIn)
        .chain(customs.into_iter().map(Choice::Custom))
        .map(item)
        .collect();
    let shown = |value: &str, name: &str, words| Item {
        value: value.to_owned(),
        preset: None,
        name: name.to_owned(),
        words,
        disabled: true,
    };
    match app.label() {
        Some(Label { choice: None, tools }) => items.push(shown(CUSTOM, "Custom", summary(None, &tools))),
        None => items.push(shown(UNKNOWN, "Unknown", "the server has not said yet".to_owned())),
        Some(_) => {}
    }
    items
}
