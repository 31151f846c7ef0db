//! What the import says as it goes, on stderr, and when it is done, on stdout.

use std::io::{IsTerminal, stderr};
use std::path::Path;

#[derive(Default)]
pub struct Report {
    pub sessions: usize,
    pub branches: usize,
    pub already_there: usize,
    pub providers: usize,
    warnings: usize,
}

impl Report {
    /// Control characters in a file's name or text would otherwise reach the terminal.
    pub fn warn(&mut self, file: &Path, what: &str) {
        self.warnings += 1;
        let line = format!("{}: {what}", file.display()).replace(char::is_control, " ");
        eprintln!("{}{line}", if stderr().is_terminal() { "\r\x1b[K" } else { "" });
    }

    /// A terminal gets one line that is rewritten, and a log gets a line for each tenth.
    pub fn progress(&self, done: usize, total: usize) {
        let line = format!("Read {done} of {total} session files");
        if stderr().is_terminal() {
            eprint!("\r{line}{}", if done == total { "\n" } else { "" });
        } else if done == total || done.is_multiple_of((total / 10).max(100)) {
            eprintln!("{line}");
        }
    }

    pub fn finish(self) {
        let Self { sessions, branches, already_there, providers, warnings } = self;
        println!("Sessions imported: {sessions}");
        println!("Other branches imported as linked sessions: {branches}");
        println!("Sessions that were already there: {already_there}");
        println!("Providers added: {providers}");
        if warnings > 0 {
            println!("Warnings: {warnings}");
        }
    }
}
