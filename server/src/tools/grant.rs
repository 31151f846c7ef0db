//! The tools that a session may ever use.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Tool;
use crate::mcp::Offer;

/// A grant as it is stored. The wildcard has been expanded, so nothing that appears later can match it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    pub built_in: Vec<String>,
    pub offers: Vec<Offer>,
    /// Whether these were all the tools that there were.
    pub everything: bool,
}

impl Terms {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.built_in.iter().chain(self.offers.iter().map(|offer| &offer.name)).map(String::as_str)
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.everything = self.everything && self.names().all(&keep);
        self.built_in.retain(|name| keep(name));
        self.offers.retain(|offer| keep(&offer.name));
    }
}

/// Built once, by [`super::Registry::grant`]; nothing can add to it. What the model is told of and what can run
/// both come from its one list.
pub struct Grant {
    tools: Vec<Arc<dyn Tool>>,
    terms: Terms,
}

impl Grant {
    pub(super) fn new(terms: Terms, tools: Vec<Arc<dyn Tool>>) -> Self {
        Self { tools, terms }
    }

    /// As cut to the ceiling in force.
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// The granted tools whose names pass `wanted`, always in the same order.
    pub fn select(&self, wanted: impl Fn(&str) -> bool) -> Vec<Arc<dyn Tool>> {
        self.tools.iter().filter(|tool| wanted(&tool.spec().name)).cloned().collect()
    }

    /// The names of [`Self::select`].
    pub fn names(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        self.tools.iter().map(|tool| &tool.spec().name).filter(|name| wanted(name)).cloned().collect()
    }

    /// Whether `active`, which lies inside the grant, is what Full meant when the session was made.
    pub fn is_everything(&self, active: &[String]) -> bool {
        self.terms.everything && active.len() == self.tools.len()
    }

    pub fn holds(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.spec().name == name)
    }
}
