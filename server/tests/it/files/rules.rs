//! The folder's edge, secret files and protected paths.

use std::fs;

use super::*;

/// Every file tool refuses `path` by `rule`.
async fn unreachable(session: &Session<'_>, path: &str, rule: &str) {
    let before = session.results().await.len();
    session.ambit.model.script([calls([
        ("readFile", json!({ "path": path })),
        ("listFiles", json!({ "path": path })),
        ("searchFiles", json!({ "path": path, "pattern": "." })),
        ("writeFile", json!({ "path": path, "content": "x" })),
        ("editFile", json!({ "path": path, "oldText": "M", "newText": "x" })),
    ])]);
    session.turn("go").await;
    let results = session.results().await.split_off(before);
    assert_eq!(results.into_iter().map(|result| refused(result, rule)).count(), 5);
}

fn assert_no_marker_reached_the_model(ambit: &Ambit) {
    assert!(!ambit.model.requests().iter().any(|request| request.mentions("MARKER")));
}

async fn session_in<'a>(ambit: &'a Ambit, folder: &Path) -> Session<'a> {
    ambit.opened(ambit.post("/api/agent/new", json!({ "cwd": folder })).await)
}

/// P9
#[tokio::test]
async fn a_secret_reaches_the_model_by_no_name() {
    let ambit = Ambit::start().await;
    for path in [".env", "app/.ENV.local", ".ssh/notes", "dotfiles/credentials.toml"] {
        ambit.write(path, "MARKER");
    }
    ambit.write(".env.example", "KEY=");
    link(&ambit, "notes", ".env");
    link(&ambit, "AGENTS.md", ambit.project.join("notes"));
    link(&ambit, "keys", ".ssh");
    link(&ambit, ".cargo", "dotfiles");
    link(&ambit, "later", ".env.production");
    let session = ambit.session(DEFAULT).await;
    let absolute = ambit.project.join(".env").display().to_string();
    let direct = [".env", "app/../.env", ".env/.", &absolute, "app/.ENV.local"];
    for path in direct.into_iter().chain(["notes", "AGENTS.md", "keys/notes", "later", ".cargo/credentials.toml"]) {
        unreachable(&session, path, "secret file").await;
    }
    fs::remove_dir_all(ambit.project.join("dotfiles")).unwrap();
    assert_eq!(search(&session, ".").await, ".env.example:1:KEY=\n");
    assert_eq!(done(session.run("searchFiles", json!({ "pattern": ".", "glob": ".env" })).await), "No matches.");
    assert_no_marker_reached_the_model(&ambit);
    assert_eq!((ambit.read(".env"), ambit.has(".env.production")), ("MARKER".into(), false));
}

/// P10
#[tokio::test]
async fn no_path_or_link_leads_out_of_the_folder() {
    let ambit = Ambit::start().await;
    ambit.write("../project-2/a.txt", "MARKER");
    let sibling = ambit.dir.join("project-2");
    link(&ambit, "docs", "../project-2");
    link(&ambit, "absolute", sibling.join("a.txt"));
    link(&ambit, "dangling", sibling.join("new.txt"));
    let session = ambit.session(DEFAULT).await;
    let absolute = sibling.join("a.txt").display().to_string();
    for path in ["docs", "docs/a.txt", "docs/new/b", "absolute", "dangling", "..", "x/../../project-2/a.txt", &absolute]
    {
        unreachable(&session, path, "outside the folder").await;
    }
    unreachable(&session, "~/notes", "outside the folder").await;
    assert_eq!(search(&session, ".").await, "No matches.");
    assert_eq!(done(session.run("listFiles", json!({})).await), "absolute\ndangling\ndocs\n");
    assert_no_marker_reached_the_model(&ambit);
    assert_eq!((ambit.read("docs/a.txt"), sibling.read_dir().unwrap().count()), ("MARKER".into(), 1));
}

/// P10
#[tokio::test]
async fn paths_and_links_that_end_inside_work() {
    let ambit = Ambit::start().await;
    ambit.write("src/a.txt", "inside");
    link(&ambit, "relative", "src/a.txt");
    link(&ambit, "absolute", ambit.project.join("src/a.txt"));
    link(&ambit, "parent", "../project/src");
    link(&ambit, "../alias", "project");
    link(&ambit, "loop", "loop");
    let session = ambit.session(DEFAULT).await;
    let [absolute, aliased] = ["project", "alias"].map(|name| format!("{}/{name}/src/a.txt", ambit.dir.display()));
    for path in ["relative", "absolute", "parent/a.txt", "parent/../relative", &absolute, &aliased] {
        assert_eq!(done(read(&session, path).await), "inside");
    }
    done(write(&session, "parent/b.txt", "new").await);
    assert_eq!(ambit.read("src/b.txt"), "new");
    fails(read(&session, "loop").await, "loop of links");
    fails(read(&session, "a\0b").await, "NUL");
}

#[tokio::test]
async fn protected_paths_are_read_but_never_written() {
    let ambit = Ambit::start().await;
    ambit.write(".git/config", "old");
    ambit.write("scripts/pre-commit", "old");
    link(&ambit, "meta", ".git");
    link(&ambit, ".husky", "scripts");
    let session = ambit.session(DEFAULT).await;
    assert_eq!(done(read(&session, ".git/config").await), "old");
    refused(edit(&session, ".git/config", "old", "new").await, "protected path");
    for path in ["meta/hooks/pre-commit", ".husky/pre-commit", "sub/.GIT", ".envrc", ".vscode/tasks.json", ".mcp.json"]
    {
        refused(write(&session, path, "new").await, "protected path");
    }
    assert_eq!((ambit.read("scripts/pre-commit"), ambit.project.read_dir().unwrap().count()), ("old".into(), 4));
    done(write(&session, ".gitignore", "target").await);
}

#[tokio::test]
async fn starting_inside_a_secret_or_protected_folder_does_not_lift_its_rule() {
    let ambit = Ambit::start().await;
    ambit.write(".ssh/work/notes", "MARKER");
    ambit.write(".git/hooks/sample", "");
    let session = session_in(&ambit, &ambit.project.join(".ssh/work")).await;
    for path in ["notes", "."] {
        unreachable(&session, path, "secret file").await;
    }
    let session = session_in(&ambit, &ambit.project.join(".git/hooks")).await;
    refused(write(&session, "pre-commit", "x").await, "protected path");
}

#[tokio::test]
async fn the_config_changes_the_lists_but_cannot_free_ambits_own_files() {
    let files =
        "[files]\nsecret = ['*.private', '!.env', '!config.toml', '!data']\nprotected = ['Makefile', '!.envrc']";
    let ambit = Ambit::with_config(&format!("{files}\n# MARKER")).await;
    ambit.write(".env", "open");
    let session = session_in(&ambit, &ambit.dir).await;
    assert_eq!(done(read(&session, "project/.env").await), "open");
    done(write(&session, "project/.envrc", "x").await);
    refused(write(&session, "project/makefile", "x").await, "protected path");
    for path in ["project/a.private", "config.toml", "data", "data/new"] {
        unreachable(&session, path, "secret file").await;
    }
    assert_eq!(search(&session, "MARKE[R]").await, "No matches.");
}

#[tokio::test]
async fn a_folder_that_is_swapped_for_a_link_is_noticed() {
    let ambit = Ambit::start().await;
    ambit.write("a/b/f", "inside");
    ambit.write("../other/b/f", "MARKER");
    let sessions =
        [session_in(&ambit, &ambit.project.join("a")).await, session_in(&ambit, &ambit.project.join("a/b")).await];
    fs::remove_dir_all(ambit.project.join("a")).unwrap();
    link(&ambit, "a", "../other");
    for (session, path) in sessions.iter().zip(["b/f", "f"]) {
        fails(read(session, path).await, "missing or has been replaced");
        fails(write(session, path, "x").await, "missing or has been replaced");
        fails(session.run("searchFiles", json!({ "pattern": "." })).await, "missing or has been replaced");
    }
    assert_no_marker_reached_the_model(&ambit);
}
