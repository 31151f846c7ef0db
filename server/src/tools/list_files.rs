//! `listFiles`.

use std::sync::{Arc, LazyLock};

use ambit_shared::tool::LIST_FILES;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Output, Tool, ToolSpec};
use crate::host::{Kind, Reader, Shortlist, Supervisor, Walk, blocking};
use crate::policy::Failure;

static SPEC: LazyLock<ToolSpec> = LazyLock::new(|| ToolSpec::of::<Input>(LIST_FILES));

const LISTING_BYTES: usize = 32 << 10;

/// List the files in a folder and all its subfolders, or find files by name. Paths are relative to the project folder,
/// and a folder's ends in a slash. It leaves out secret files and what .gitignore names, unless `path` is itself such an
/// ignored folder. Of a large tree it shows the top levels.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    /// The folder to list. By default, the project folder.
    path: Option<String>,
    /// Only files that match, such as *.rs (at any depth) or src/**/*.{ts,tsx}.
    glob: Option<String>,
}

pub struct ListFiles(Reader);

impl ListFiles {
    pub fn new(reader: Reader) -> Self {
        Self(reader)
    }
}

impl Tool for ListFiles {
    fn spec(&self) -> &ToolSpec {
        &SPEC
    }

    fn run(&self, arguments: Value, session: Arc<dyn Supervisor>) -> BoxFuture<'_, Result<Output, Failure>> {
        let reader = self.0.clone();
        Box::pin(blocking(move || {
            let Input { path, glob } = SPEC.parse(arguments)?;
            let glob = glob.filter(|glob| !glob.is_empty());
            let walk = reader.walk(&path.unwrap_or_default(), session.cancel())?.matching(glob.as_deref())?;
            list(&walk, glob.is_none()).map(Output::from)
        }))
    }
}

/// Shallow paths are kept first, so a listing that is cut still shows the whole project's shape.
fn list(walk: &Walk, with_folders: bool) -> Result<String, Failure> {
    let found = Shortlist::<(usize, String), ()>::new(LISTING_BYTES);
    let depth = |path: &str| path.matches('/').count();
    let has_room = |depth: usize, path: &str| found.has_room(|cut| (depth, path) < (cut.0, cut.1.as_str()));
    walk.run(
        |folder| has_room(depth(folder) + 1, folder),
        |entries| {
            for entry in entries.iter().filter(|entry| with_folders || entry.kind != Kind::Folder) {
                let line = [entry.path(), if entry.kind == Kind::Folder { "/\n" } else { "\n" }].concat();
                let cost = line.len();
                found.offer((depth(entry.path()), line), (), cost);
            }
        },
    )?;
    let (found, more) = found.finish();
    let mut lines: Vec<_> = found.into_iter().map(|((_, line), ())| line).collect();
    lines.sort_unstable();
    if more {
        lines.push("[There are more: the deepest paths are cut. List a subfolder, or narrow the glob.]".to_owned());
    }
    Ok(if lines.is_empty() { "No files found.".to_owned() } else { lines.concat() })
}
