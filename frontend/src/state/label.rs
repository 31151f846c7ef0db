//! The label on the screen, and the moves that change it. What is sent as `toolNames` comes from here alone.

use ambit_shared::api::SetTools;
use ambit_shared::choice::{Choice, switched, within};
use ambit_shared::preset::ToolPreset;
use ambit_shared::tool;
use leptos::prelude::*;

use super::App;
use crate::client::Failure;

#[derive(Clone, PartialEq, Eq)]
pub struct Label {
    /// `None` when no preset has exactly these tools.
    pub choice: Option<Choice>,
    pub tools: Vec<String>,
}

impl Label {
    pub fn name(&self) -> &str {
        self.choice.as_ref().map_or("Custom", Choice::label)
    }

    pub fn preset(&self) -> Option<ToolPreset> {
        self.choice.as_ref().and_then(Choice::built_in)
    }
}

impl App {
    /// In a session it is what the server confirmed, and `None` until the server has.
    pub fn label(&self) -> Option<Label> {
        let book = self.presets.book.read();
        if !self.in_session() {
            let choice = book.chosen(&self.catalog.folder()).under(self.catalog.ceiling());
            return Some(Label { tools: choice.tool_names(), choice: Some(choice) });
        }
        self.chat.with(|state| {
            let custom = || book.custom_matching(&state.active_tools).map(Choice::Custom);
            Some(Label { choice: state.preset.map(Choice::BuiltIn).or_else(custom), tools: state.active_tools.clone() })
        })
    }

    /// The `toolNames` of a request: the label's, less any whose switch is on its way to off.
    pub(super) fn shown_tools(&self) -> Vec<String> {
        let mut tools = untrack(|| self.label()).map_or_default(|label| label.tools);
        if let Some(wanted) = &*self.chat.wanted_tools.read_untracked() {
            tools.retain(|name| wanted.contains(name));
        }
        tools
    }

    /// For a new chat the pick is stored. In a session it moves the switches or, beyond the grant, offers a fork.
    pub fn pick(&'static self, choice: Choice) {
        if self.session_id().is_none() {
            let edit = self.presets.book.read_untracked().pick(&self.catalog.folder(), &choice);
            return self.presets.save(edit);
        }
        let tools = self.tools_in_session(&choice);
        if within(&tools, &self.chat.granted()) {
            self.chat.offer.set(None);
            self.switch_to(tools);
        } else {
            self.chat.offer.set(Some(choice));
        }
    }

    /// The tools that `choice` stands for in the open session. A grant holds no wildcard, so where Full was
    /// granted and then narrowed, Full is the whole grant again.
    pub fn tools_in_session(&self, choice: &Choice) -> Vec<String> {
        let granted = self.chat.granted();
        let was_full = tool::BUILT_IN.iter().all(|name| tool::covers(&granted, name));
        let is_narrowed = self.chat.with(|state| !within(&granted, &state.active_tools));
        if choice.built_in() == Some(ToolPreset::Full) && was_full && is_narrowed {
            granted
        } else {
            choice.tool_names()
        }
    }

    pub fn switch_tools(&'static self, names: &[String], on: bool) {
        self.switch_to(switched(self.chat.switches(), names, on));
    }

    /// One request is in flight at a time, so that quick clicks reach the server in order.
    fn switch_to(&'static self, tools: Vec<String>) {
        let wanted = self.chat.wanted_tools;
        let in_flight = wanted.read_untracked().is_some();
        wanted.set(Some(tools));
        if in_flight {
            return;
        }
        let (session, path) = (self.session_id(), self.session_path("/tools"));
        self.attempt(async move {
            while let Some(tool_names) = wanted.get_untracked().filter(|_| self.session_id() == session) {
                let body = SetTools { tool_names };
                let outcome = self.change_state("PUT", &path, crate::client::json(&body)).await;
                if self.session_id() == session && (outcome.is_err() || wanted.get_untracked() == Some(body.tool_names))
                {
                    wanted.set(None);
                }
                outcome.map_err(|failure| Failure {
                    message: format!("The tools were not changed. {}", failure.message),
                })?;
            }
            Ok(())
        });
    }
}
