//! `readFile`.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::*;

/// F3, F4
#[tokio::test]
async fn text_reads_the_same_however_it_was_saved_and_other_files_are_named() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    let text = "你好，世界\n第二行\n";
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16(text)] {
        ambit.write("f", bytes);
        assert_eq!(done(read(&session, "f").await), text);
        assert_eq!(search(&session, "^你好").await, "f:1:你好，世界\n");
    }
    ambit.write("latin", b"n=1\n\xE9");
    assert!(done(read(&session, "latin").await).starts_with("n=1\n�\n[The file is not valid UTF-8"));
    ambit.write("a.zip", b"PK\x03\x04\x14\0\0\0\x08\0needle");
    fails(read(&session, "a.zip").await, "binary");
    assert_eq!(search(&session, "needle").await, "No matches.");
    ambit.write("sub/empty", "");
    assert_eq!(done(read(&session, "sub/empty").await), "[The file is empty.]");
    fails(read(&session, "sub").await, "is a folder");
    fails(read(&session, "gone").await, "does not exist");
    fails(session.run("readFile", json!({ "file": "f" })).await, "`path`");
}

#[tokio::test]
async fn a_long_file_is_read_in_parts_from_either_end() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    ambit.write("f", (1..=3000).map(|n| format!("{n}\n")).collect::<String>());
    let part = async |offset: i64| session.run("readFile", json!({ "path": "f", "offset": offset, "limit": 2 })).await;
    assert!(
        done(read(&session, "f").await)
            .ends_with("\n2000\n\n[More follows (13893 bytes in all). Go on with offset=2001.]")
    );
    assert_eq!(done(part(2999).await), "2999\n3000\n");
    assert!(done(part(-3).await).starts_with("2998\n2999\n\n[More follows"));
    fails(part(3001).await, "ends at line 3000");
}

/// F5
#[tokio::test]
async fn one_huge_line_is_searched_by_a_window_and_read_in_parts() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    let half = "x".repeat(5 << 20);
    ambit.write("big", format!("{half}needle{half}"));
    let found = search(&session, "needle").await;
    assert!(found.starts_with("big:1:…x") && found.contains("xneedlex") && found.len() < 400, "{found}");
    let start = done(read(&session, "big").await);
    assert!(start.len() < 52 << 10 && start.contains("Go on with offset=1 and column=51200"));
    let middle = session.run("readFile", json!({ "path": "big", "column": half.len() })).await;
    assert!(done(middle).starts_with("needlex"));
}

/// The file is a hole of 500 GB between two texts: reading it through would outlast the test.
#[tokio::test]
async fn the_end_of_a_huge_log_is_read_without_the_rest_and_stop_ends_a_long_read() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    ambit.write("log", "start\n".repeat(2000));
    let log = File::options().write(true).open(ambit.project.join("log")).unwrap();
    log.write_all_at(b"\nlast but one\nlast\n", 500 << 30).unwrap();
    assert_eq!(done(session.run("readFile", json!({ "path": "log", "offset": -2 })).await), "last but one\nlast\n");

    session.begin("readFile", json!({ "path": "log", "offset": 2002 })).await;
    until("the call", async || (session.replies().await.len() == 3).then_some(())).await;
    session.post("/abort", json!({})).await.succeeds();
    assert_eq!(session.result().await.outcome, Outcome::Cancelled);
}

#[tokio::test]
async fn an_image_is_known_by_its_content_and_reaches_the_model() {
    let ambit = Ambit::start().await;
    let session = ambit.session(READ_ONLY).await;
    ambit.write("shot.jpg", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    assert_eq!(read(&session, "shot.jpg").await.images[0].media_type, "image/png");
    assert!(ambit.model.last_request().mentions("data:image/png;base64,iVBORw0KGgo"));
    File::options().write(true).open(ambit.project.join("shot.jpg")).unwrap().set_len(6 << 20).unwrap();
    fails(read(&session, "shot.jpg").await, "over the limit of 5 MiB");
}

/// F9
#[tokio::test]
async fn a_named_pipe_holds_nothing_up() {
    let ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    ambit.write("a.txt", "needle");
    let made = std::process::Command::new("mkfifo").args(["pipe", ".gitignore"]).current_dir(&ambit.project).status();
    assert!(made.unwrap().success());
    fails(read(&session, "pipe").await, "not a regular file");
    fails(write(&session, "pipe", "x").await, "not a regular file");
    fails(edit(&session, "pipe", "a", "b").await, "not a regular file");
    fails(session.run("searchFiles", json!({ "pattern": "x", "path": "pipe" })).await, "not a regular file");
    assert_eq!(search(&session, "needle").await, "a.txt:1:needle\n");
    view(&ambit, "file", &ambit.project, &[("path", "pipe")]).await.fails(400, "not a regular file");
}
