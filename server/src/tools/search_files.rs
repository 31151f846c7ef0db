//! `searchFiles`.

use std::io;
use std::sync::{Arc, LazyLock};

use ambit_shared::tool::SEARCH_FILES;
use futures::future::BoxFuture;
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, sinks};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{Output, Tool, ToolSpec};
use crate::host::text::char_start;
use crate::host::{Entry, Kind, Reader, Shortlist, Stoppable, Supervisor, blocking};
use crate::policy::Failure;

static SPEC: LazyLock<ToolSpec> = LazyLock::new(|| ToolSpec::of::<Input>(SEARCH_FILES));

const RESULT_BYTES: usize = 32 << 10;
/// Of a longer line, a window around the match is shown.
const WINDOW_BYTES: usize = 300;
const LINE_BYTES: usize = 64 << 20;
const REGEX_BYTES: usize = 10 << 20;

/// Search the text of files with a regular expression, as ripgrep does. Each matching line comes as path:line:text,
/// sorted by path. It passes over binary and secret files, links, and what .gitignore names, unless `path` is itself
/// such an ignored file or folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    /// A regular expression in Rust's syntax, matched within one line. Start it with (?i) to ignore case, and put a
    /// backslash before a literal ( [ { . * + ? or |.
    pattern: String,
    /// The folder or file to search. By default, the project folder.
    path: Option<String>,
    /// Only files that match, such as *.rs (at any depth) or src/**/*.{ts,tsx}.
    glob: Option<String>,
}

pub struct SearchFiles(Reader);

impl SearchFiles {
    pub fn new(reader: Reader) -> Self {
        Self(reader)
    }
}

impl Tool for SearchFiles {
    fn spec(&self) -> &ToolSpec {
        &SPEC
    }

    fn run(&self, arguments: Value, session: Arc<dyn Supervisor>) -> BoxFuture<'_, Result<Output, Failure>> {
        let reader = self.0.clone();
        Box::pin(blocking(move || {
            let Input { pattern, path, glob } = SPEC.parse(arguments)?;
            let cancel = session.cancel();
            let search = Search { matcher: compile(&pattern)?, found: Shortlist::new(RESULT_BYTES), cancel };
            let walk = reader.walk(&path.unwrap_or_default(), cancel)?.matching(glob.as_deref())?;
            walk.run(|folder| search.has_room(folder, 0), |entries| search.in_files(entries))?;
            Ok(search.report().into())
        }))
    }
}

fn compile(pattern: &str) -> Result<RegexMatcher, Failure> {
    let mut builder = RegexMatcherBuilder::new();
    builder.multi_line(true).crlf(true).line_terminator(Some(b'\n')).size_limit(REGEX_BYTES);
    builder.dfa_size_limit(REGEX_BYTES).build(pattern).map_err(|error| {
        let advice =
            "Put a backslash before a literal ( [ or {. Look-around and matches across lines are not supported.";
        Failure::Failed(format!("Wrong pattern: {error}\n{advice}"))
    })
}

struct Search<'a> {
    matcher: RegexMatcher,
    /// Lines of output, by path and line number.
    found: Shortlist<(String, u64), String>,
    cancel: &'a CancellationToken,
}

impl Search<'_> {
    fn has_room(&self, path: &str, line: u64) -> bool {
        self.found.has_room(|cut| (path, line) < (cut.0.as_str(), cut.1))
    }

    fn in_files(&self, entries: &[Entry]) {
        let mut searcher = None;
        for entry in entries.iter().filter(|entry| entry.kind == Kind::File && self.has_room(entry.path(), 0)) {
            if let Err(error) = self.in_file(searcher.get_or_insert_with(new_searcher), entry) {
                self.add(entry.path(), u64::MAX, format!("[{} was not fully searched: {error}]\n", entry.path()));
            }
        }
    }

    fn in_file(&self, searcher: &mut Searcher, entry: &Entry) -> io::Result<()> {
        let path = entry.path();
        let sink = sinks::Bytes(|number, line| {
            self.add(path, number, format!("{path}:{number}:{}\n", self.window(line)));
            Ok(self.has_room(path, number))
        });
        searcher.search_reader(&self.matcher, Stoppable(entry.open()?, self.cancel), sink)
    }

    fn add(&self, path: &str, number: u64, text: String) {
        let cost = text.len();
        self.found.offer((path.to_owned(), number), text, cost);
    }

    fn window(&self, line: &[u8]) -> String {
        let line = line.trim_ascii_end();
        if line.len() <= WINDOW_BYTES {
            return String::from_utf8_lossy(line).into_owned();
        }
        let at = self.matcher.find(line).ok().flatten().map_or(0, |found| found.start());
        let start = char_start(line, at.saturating_sub(WINDOW_BYTES / 3));
        let end = char_start(line, start + WINDOW_BYTES);
        let dots = |cut| if cut { "…" } else { "" };
        [dots(start > 0), &String::from_utf8_lossy(&line[start..end]), dots(end < line.len())].concat()
    }

    fn report(self) -> String {
        let (found, more) = self.found.finish();
        let mut text: String = found.into_iter().map(|(_, line)| line).collect();
        if more {
            text += "[There are more matches: the rest is cut. Narrow the pattern, path or glob.]";
        }
        if text.is_empty() { "No matches.".to_owned() } else { text }
    }
}

fn new_searcher() -> Searcher {
    SearcherBuilder::new().binary_detection(BinaryDetection::quit(0)).heap_limit(Some(LINE_BYTES)).build()
}
