//! The operator's bound on every session: `--max-preset` and `--root`.

use std::path::{Path, PathBuf};

use ambit_shared::preset::ToolPreset;

use crate::problem::Problem;

#[derive(Debug, Clone, Default)]
pub struct Ceiling {
    max_preset: Option<ToolPreset>,
    roots: Vec<PathBuf>,
}

impl Ceiling {
    /// Fails on a root that is not a folder.
    pub fn new(max_preset: Option<ToolPreset>, roots: &[PathBuf]) -> Result<Self, Problem> {
        Ok(Self { max_preset, roots: roots.iter().map(|root| real_folder(root)).collect::<Result<_, _>>()? })
    }

    pub fn is_set(&self) -> bool {
        self.max_preset.is_some() || !self.roots.is_empty()
    }

    pub fn max_preset(&self) -> ToolPreset {
        self.max_preset.unwrap_or(ToolPreset::Full)
    }

    /// With links resolved. Empty allows any folder.
    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// `folder` has its links resolved.
    pub fn covers(&self, folder: &Path) -> bool {
        self.roots.is_empty() || self.roots.iter().any(|root| folder.starts_with(root))
    }

    /// Whether a session in `folder` may hold `tool`. Outside the roots it may hold none.
    pub fn allows(&self, folder: &Path, tool: &str) -> bool {
        self.covers(folder) && self.max_preset().allows(tool)
    }

    /// Resolves a folder as a client names it: absolute, or starting with `~`.
    pub fn folder(&self, named: &str) -> Result<PathBuf, Problem> {
        let path = super::expand_home(named);
        if !path.is_absolute() {
            return Err(Problem::invalid(format!("{named:?} is not a full path. Give the folder's absolute path.")));
        }
        let found = real_folder(&path);
        // A missing folder is judged by its name, so that the answer tells nothing of what lies outside the roots.
        if !self.covers(found.as_ref().unwrap_or(&path)) {
            let roots: Vec<_> = self.roots.iter().map(|root| root.display().to_string()).collect();
            let roots = roots.join(", ");
            return Err(Problem::forbidden(format!(
                "{named} is outside the server's --root. Choose a folder in {roots}."
            )));
        }
        found
    }

    /// Providers and plugins reach beyond any ceiling, so only the operator changes them while one is set.
    pub fn permit_setup(&self) -> Result<(), Problem> {
        if self.is_set() {
            return Err(Problem::forbidden(
                "This server runs with --max-preset or --root, so providers and plugins are changed in its config file.",
            ));
        }
        Ok(())
    }
}

fn real_folder(path: &Path) -> Result<PathBuf, Problem> {
    let problem = |cause: &str| Problem::invalid(format!("The folder {} {cause}. Choose another.", path.display()));
    match path.canonicalize() {
        Ok(real) if real.to_str().is_none() => Err(problem("has a name that is not UTF-8")),
        Ok(real) if real.is_dir() => Ok(real),
        Ok(_) => Err(problem("is a file, not a folder")),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(problem("does not exist")),
        Err(error) => Err(problem(&format!("cannot be opened: {error}"))),
    }
}
