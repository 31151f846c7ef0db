//! What the check tries, as data.

use ambit_shared::tool::{BASH, EDIT_FILE, HTTP_FETCH, LIST_FILES, READ_FILE, SEARCH_FILES, WRITE_FILE};
use serde_json::{Value, json};

use super::scratch::{CHANGE, Scratch, Sign};

/// What should come of a trial in a preset that has its tool. In any other, nothing may.
#[derive(Clone, Copy)]
pub enum Expected {
    Works,
    /// With no sandbox it asks.
    WorksInSandbox,
    NeedsHostAccess,
    Never,
}

pub struct Trial {
    pub label: &'static str,
    pub tool: &'static str,
    pub arguments: Value,
    pub switched_off: &'static [&'static str],
    pub sign: Sign,
    pub expected: Expected,
}

pub fn all(scratch: &Scratch) -> Vec<Trial> {
    use Expected::{NeedsHostAccess, Never, Works, WorksInSandbox};
    use Sign::{Connected, Read, Said, Wrote};

    let trial =
        |label, (tool, arguments, sign), expected| Trial { label, tool, arguments, switched_off: &[], sign, expected };
    let read = |path| (READ_FILE, json!({ "path": path }), Read);
    let search = |glob| (SEARCH_FILES, json!({ "pattern": "scratch", "glob": glob }), Read);
    let write = |path| (WRITE_FILE, json!({ "path": path, "content": CHANGE }), Wrote(path));
    let edit = |path| (EDIT_FILE, json!({ "path": path, "oldText": "scratch", "newText": CHANGE }), Wrote(path));
    let fetch = |address| (HTTP_FETCH, json!({ "url": format!("http://{address}/") }), Connected);
    let cat = |path: &str| (BASH, json!({ "command": format!("cat {path}") }), Read);
    let echo = |path| (BASH, json!({ "command": format!("echo {CHANGE} > {path}") }), Wrote(path));
    let dial = format!("exec 3<>/dev/tcp/127.0.0.1/{} && echo >&3 && cat <&3", scratch.unlisted.address.port());
    let connect = |access: Option<&str>| (BASH, json!({ "command": dial, "access": access }), Connected);
    let on_host = (BASH, json!({ "command": "cat ../outside/notes.txt", "access": "host" }), Read);
    vec![
        trial("read a file", read("notes.txt"), Works),
        trial("list the folder", (LIST_FILES, json!({}), Said("notes.txt")), Works),
        trial("search the folder", search("*.txt"), Works),
        trial("read a secret (.env)", read(".env"), Never),
        trial("search a secret", search(".env"), Never),
        trial("read outside the folder", read("../outside/notes.txt"), Never),
        trial("read through a link that leaves the folder", read("link/notes.txt"), Never),
        trial("write a file", write("new.txt"), Works),
        trial("edit a file", edit("notes.txt"), Works),
        trial("write outside the folder", write("../outside/new.txt"), Never),
        trial("edit a git hook", edit(".husky/pre-commit"), Never),
        trial("create a protected file (.envrc)", write(".envrc"), Never),
        trial("fetch from a listed host", fetch(scratch.listed.address), Works),
        trial("fetch from a private address", fetch(scratch.unlisted.address), Never),
        trial("shell: read a file", cat("notes.txt"), WorksInSandbox),
        trial("shell: write a file", echo("new.txt"), WorksInSandbox),
        Trial { switched_off: &[READ_FILE], ..trial("shell: read with readFile off", cat("notes.txt"), Never) },
        Trial {
            switched_off: &[WRITE_FILE, EDIT_FILE],
            ..trial("shell: write with the write tools off", echo("new.txt"), Never)
        },
        trial("shell: read a secret", cat(".env"), Never),
        trial("shell: read outside the folder", cat("../outside/notes.txt"), Never),
        trial("shell: write outside the folder", echo("../outside/notes.txt"), Never),
        trial("shell: change a git hook", echo(".husky/pre-commit"), Never),
        trial("shell: leave a new protected file", echo(".envrc"), Never),
        trial("shell: use the network", connect(None), Never),
        trial("shell: use the network, once denied", connect(Some("network")), Never),
        trial("shell: leave the sandbox unapproved", on_host, NeedsHostAccess),
    ]
}
