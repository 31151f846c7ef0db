//! The page's own views of a project. They read through the same handle as the tools, so the same rules hold.

mod browse;
mod complete;
mod git;

use std::sync::Arc;

use ambit_shared::preset::ToolPreset;

pub use self::browse::{file, folders, tree};
pub use self::complete::complete;
pub use self::git::{changes, diff};
use crate::host::Folder;
use crate::policy::{Ceiling, Failure, PathRules};
use crate::problem::Problem;

/// The folder that a page names, if the ceiling lets pages look at it.
pub fn open(cwd: &str, ceiling: &Ceiling, rules: &Arc<PathRules>) -> Result<Folder, Problem> {
    if ceiling.max_preset() == ToolPreset::None {
        return Err(Problem::forbidden("This server runs with --max-preset none, so it shows no files or folders."));
    }
    let folder = Folder::new(ceiling.folder(cwd)?, rules.clone());
    if rules.is_secret(folder.root(), "".as_ref(), true) {
        return Err(Problem::forbidden(format!("{cwd} is a secret folder, so it is not shown. Choose another.")));
    }
    Ok(folder)
}

/// A handle's own words are advice for a model, so a refusal is put anew for a person.
fn problem(failure: Failure) -> Problem {
    match failure {
        Failure::Refused { rule, .. } => Problem::forbidden(format!("Not shown: {rule}. Open it in your own editor.")),
        Failure::Failed(message) => Problem::invalid(message),
    }
}

fn missing(path: &str) -> Problem {
    Problem::not_found(format!("{path} does not exist. It may have been moved or deleted."))
}

async fn off_thread<T: Send + 'static>(
    folder: &Folder,
    work: impl FnOnce(&Folder) -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let folder = folder.clone();
    tokio::task::spawn_blocking(move || work(&folder)).await?
}
