//! `listFiles` and `searchFiles`.

use super::*;

async fn list(session: &Session<'_>, arguments: Value) -> String {
    done(session.run("listFiles", arguments).await).trim_end().replace('\n', " ")
}

#[tokio::test]
async fn ignored_files_are_left_out_unless_their_folder_is_named() {
    let ambit = Ambit::start().await;
    ambit.write(".gitignore", "\u{feff}*.log\r\n/app/build/\r\n");
    ambit.write(".git/info/exclude", "mine");
    ambit.write("app/.gitignore", "!keep.log");
    for path in
        ["a.log", "app/b.log", "app/keep.log", "app/mine", "app/build/c.log", "app/vendor/.git", "app/vendor/d.log"]
    {
        ambit.write(path, "needle");
    }
    let session = ambit.session(READ_ONLY).await;
    assert_eq!(
        list(&session, json!({})).await,
        ".gitignore app/ app/.gitignore app/keep.log app/vendor/ app/vendor/d.log"
    );
    assert_eq!(search(&session, "needle").await, "app/keep.log:1:needle\napp/vendor/d.log:1:needle\n");
    assert_eq!(list(&session, json!({ "path": "app/build" })).await, "app/build/c.log");
    assert_eq!(done(session.run("searchFiles", json!({ "pattern": "n", "path": "a.log" })).await), "a.log:1:needle\n");

    let below = ambit.opened(ambit.post("/api/agent/new", json!({ "cwd": ambit.project.join("app") })).await);
    assert_eq!(list(&below, json!({})).await, ".gitignore keep.log vendor/ vendor/d.log");
}

#[tokio::test]
async fn a_glob_is_taken_from_the_named_folder_or_the_projects() {
    let ambit = Ambit::start().await;
    for path in ["a.rs", "src/b.rs", "src/c.ts", "src/deep/d.rs"] {
        ambit.write(path, "");
    }
    let session = ambit.session(READ_ONLY).await;
    for (path, glob, expected) in [
        (".", "*.rs", "a.rs src/b.rs src/deep/d.rs"),
        ("", "./src/*.{rs,ts}", "src/b.rs src/c.ts"),
        ("src", "deep/*", "src/deep/d.rs"),
        ("src/", "src/**/*.rs", "src/b.rs src/deep/d.rs"),
        ("src", "!*.rs", "src/c.ts"),
        ("src", "*.py", "No files found."),
    ] {
        assert_eq!(list(&session, json!({ "path": path, "glob": glob })).await, expected, "{path} {glob}");
    }
    fails(session.run("listFiles", json!({ "glob": "{a" })).await, "Wrong glob");
    fails(session.run("listFiles", json!({ "path": "gone" })).await, "does not exist");
}

#[tokio::test]
async fn patterns_work_as_in_ripgrep_and_a_wrong_one_is_explained() {
    let ambit = Ambit::start().await;
    ambit.write("f", "one\r\n  Two(x)\r\ntwo");
    let session = ambit.session(READ_ONLY).await;
    assert_eq!(search(&session, "^one$").await, "f:1:one\n");
    assert_eq!(search(&session, "(?i)two").await, "f:2:  Two(x)\nf:3:two\n");
    fails(session.run("searchFiles", json!({ "pattern": "Two(" })).await, "backslash");
}

#[tokio::test]
async fn long_results_are_cut_at_the_same_place_every_time() {
    let ambit = Ambit::start().await;
    let paths: Vec<_> = (0..1500).map(|n| format!("folder-{:02}/a-rather-long-name-{n:04}", n / 100)).collect();
    paths.iter().for_each(|path| ambit.write(path, "needle"));
    ambit.write("z.txt", "");
    let session = ambit.session(READ_ONLY).await;

    let found = search(&session, "needle").await;
    let (lines, note) = found.rsplit_once('\n').unwrap();
    assert!(lines.lines().eq(paths.iter().take(762).map(|path| format!("{path}:1:needle"))) && note.contains("Narrow"));
    let listing = list(&session, json!({})).await;
    assert!(listing.contains("folder-14/ z.txt [There are more") && listing.contains(&paths[900]), "{listing}");
    assert_eq!((search(&session, "needle").await, list(&session, json!({})).await), (found, listing));
}

#[tokio::test]
async fn a_folder_of_thousands_is_searched_whole_under_its_gitignore() {
    let ambit = Ambit::start().await;
    (0..5000).for_each(|n| ambit.write(format!("{n}.{}", if n % 100 == 0 { "d/f" } else { "log" }), "needle"));
    ambit.write(".gitignore", "*.log");
    let found = search(&ambit.session(READ_ONLY).await, "needle").await;
    assert_eq!((found.lines().count(), found.matches(".d/f:1:needle").count()), (50, 50));
}
