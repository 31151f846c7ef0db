//! Pure rules: what may be touched, and why not.

pub mod address;
mod ceiling;
mod paths;

pub use ceiling::Ceiling;
pub use paths::{PathRules, expand_home};

/// Why an action did not happen. Both kinds are told to the model, and neither ends the run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// A rule, or the user, said no. `rule` is a few words for the receipt, such as "secret file".
    #[error("{message}")]
    Refused { rule: String, message: String },
    /// It was allowed, and went wrong.
    #[error("{0}")]
    Failed(String),
}

impl Failure {
    pub fn refused(rule: &str, message: impl Into<String>) -> Self {
        Self::Refused { rule: rule.to_owned(), message: message.into() }
    }
}
