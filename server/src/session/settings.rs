//! A session's switches, and the other things about it that a user sets.

use ambit_shared::api::{SessionState, Update};
use ambit_shared::event::Event;
use ambit_shared::limits::TITLE_CHARS;
use ambit_shared::tool::EVERY_TOOL;

use super::{Session, message};
use crate::problem::Problem;

impl Session {
    /// Binds every call that starts after this returns.
    pub async fn set_tools(&self, names: Vec<String>) -> Result<SessionState, Problem> {
        let outside = names.iter().find(|name| *name != EVERY_TOOL && !self.grant.holds(name)).cloned();
        let wants_all = names.iter().any(|name| name == EVERY_TOOL);
        let tools = self.narrowed(Some(names))?.unwrap_or_default();
        let full = self.grant.is_everything(&tools);
        if let Some(name) = outside.or_else(|| (wants_all && !full).then(|| EVERY_TOOL.to_owned())) {
            return Err(Problem::forbidden(format!(
                "{name:?} is outside this session's grant, which never widens. Fork the session with the tools that you want."
            )));
        }
        let mut edit = self.edit().await?;
        if edit.record().active != tools {
            edit.record().full = full;
            edit.append(Event::Switched { tools });
            edit.commit().await?;
            self.store().sync().await?;
        }
        Ok(self.state())
    }

    pub(super) async fn update(&self, update: Update) -> Result<SessionState, Problem> {
        let title = update.title.map(|title| title.split_whitespace().collect::<Vec<_>>().join(" "));
        if title.as_ref().is_some_and(|title| !(1..=TITLE_CHARS).contains(&title.chars().count())) {
            return Err(Problem::invalid(format!("A title has from 1 to {TITLE_CHARS} characters.")));
        }
        let model = match update.model {
            Some(id) => Some(message::known_model(&self.services.models, id).await?),
            None => None,
        };
        let mut edit = self.edit().await?;
        if let Some(model) = model.filter(|model| *model != edit.record().progress.model) {
            edit.append(Event::Notice { text: format!("The model is now {model}.") });
            edit.record().progress.model = model;
        }
        let record = edit.record();
        record.title = title.unwrap_or(std::mem::take(&mut record.title));
        record.pinned = update.pinned.unwrap_or(record.pinned);
        record.unread = update.unread.unwrap_or(record.unread);
        record.progress.reasoning = update.reasoning.unwrap_or(record.progress.reasoning);
        edit.commit().await?;
        Ok(self.state())
    }
}
