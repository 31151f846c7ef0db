//! `writeFile` and `editFile`.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use ambit_shared::event::{Effect, Undone};

use super::*;

/// F1, F2, F3, F4
#[tokio::test]
async fn an_edit_changes_only_the_matched_bytes() {
    let ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    let cases: [(&[u8], &str, &str, &[u8]); 5] = [
        (b"a\r\nb\r\n", "a\nb", "a\nx\nb", b"a\r\nx\r\nb\r\n"),
        (b"\xEF\xBB\xBFk=1", "k=1", "k=2", b"\xEF\xBB\xBFk=2"),
        (b"k=1", "k=1", "k=2", b"k=2"),
        (b"n=1\n\xE9", "n=1", "n=2", b"n=2\n\xE9"),
        (&utf16("名=1\r\n"), "名=1", "名=2\n😀", &utf16("名=2\r\n😀\r\n")),
    ];
    for (before, old, new, after) in cases {
        ambit.write("f", before);
        assert_eq!(done(edit(&session, "f", old, new).await), "Edited f at line 1.");
        assert_eq!(fs::read(ambit.project.join("f")).unwrap(), after);
    }
}

#[tokio::test]
async fn an_edit_needs_one_match_unless_it_asks_for_all() {
    let ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    ambit.write("f", "a\nb\na\n");
    fails(edit(&session, "f", "a", "c").await, "lines 1 and 3");
    fails(edit(&session, "f", "z", "c").await, "not found");
    fails(edit(&session, "new/g", "a", "c").await, "does not exist");
    assert_eq!((ambit.read("f"), ambit.has("new")), ("a\nb\na\n".into(), false));
    let all =
        session.run("editFile", json!({ "path": "./f", "oldText": "a", "newText": "c", "replaceAll": true })).await;
    let [Effect::FileChanged(change)] = &all.effects[..] else { panic!("{all:?}") };
    assert_eq!((change.path.as_str(), change.diff.as_str()), ("f", "@@ -1,3 +1,3 @@\n-a\n+c\n b\n-a\n+c\n"));
}

/// F2
#[tokio::test]
async fn a_write_makes_folders_keeps_a_mark_and_leaves_nothing_else_behind() {
    let ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    assert_eq!(done(write(&session, "a/b/é.txt", "new").await), "Created a/b/é.txt (3 bytes).");
    assert_eq!((ambit.read("a/b/é.txt"), ambit.project.join("a/b").read_dir().unwrap().count()), ("new".into(), 1));
    ambit.write("marked", "\u{feff}old");
    done(write(&session, "marked", "new").await);
    assert_eq!(ambit.read("marked"), "\u{feff}new");
    for (path, words) in [("a", "is a folder"), ("", "is a folder"), ("c/", "is a folder"), ("marked/x", "is a file")] {
        fails(write(&session, path, "x").await, words);
    }
}

/// F6
#[tokio::test]
async fn modes_and_links_outlast_an_edit_and_its_undo() {
    let ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    let at = |path| ambit.project.join(path);
    for path in ["run.sh", "real", "one", "locked"] {
        ambit.write(path, "old");
    }
    fs::set_permissions(at("run.sh"), Permissions::from_mode(0o750)).unwrap();
    fs::set_permissions(at("locked"), Permissions::from_mode(0o444)).unwrap();
    link(&ambit, "link", "real");
    fs::hard_link(at("one"), at("two")).unwrap();
    fails(edit(&session, "one", "old", "new").await, "hard links");
    fails(edit(&session, "locked", "old", "new").await, "read-only");
    let check = |text: &str| {
        assert_eq!([ambit.read("run.sh"), ambit.read("real"), ambit.read("two")], [text, text, "old"]);
        assert_eq!(at("run.sh").metadata().unwrap().mode() & 0o7777, 0o750);
        assert!(at("link").is_symlink() && at("one").metadata().unwrap().nlink() == 2);
    };

    let change = |path| ("editFile", json!({ "path": path, "oldText": "old", "newText": "new" }));
    ambit.model.script([calls([change("run.sh"), change("link")])]);
    session.turn("go").await;
    check("new");
    assert_eq!(session.post("/undo", json!({})).await.ok::<Undone>().restored, ["real", "run.sh"]);
    check("old");
}

#[tokio::test]
async fn undo_does_not_follow_a_link_that_has_taken_a_files_place() {
    let ambit = Ambit::start().await;
    let session = ambit.session(DEFAULT).await;
    done(write(&session, "made", "text").await);
    fs::rename(ambit.project.join("made"), ambit.project.join("moved")).unwrap();
    link(&ambit, "made", "moved");
    assert_eq!(session.post("/undo", json!({})).await.ok::<Undone>().conflicts, ["made"]);
    assert_eq!(ambit.read("made"), "text");
}

/// F7. The second session's folder is the first one's parent.
#[tokio::test]
async fn edits_of_one_file_at_the_same_time_are_all_kept() {
    let ambit = Ambit::start().await;
    let lines = |word: &str| (0..40).map(|n| format!("<{word} {n}>\n")).collect::<String>();
    ambit.write("sub/f.txt", lines("old"));
    let inner = ambit.opened(ambit.post("/api/agent/new", json!({ "cwd": ambit.project.join("sub") })).await);
    let outer = ambit.session(DEFAULT).await;
    let gate = tokio_util::sync::CancellationToken::new();
    for (asked, session, paths) in [(1, &inner, ["f.txt", "./f.txt"]), (2, &outer, ["sub/f.txt", "sub/../sub/f.txt"])] {
        let change = |n: usize| json!({ "path": paths[n % 2], "oldText": format!("<old {n}>"), "newText": format!("<new {n}>") });
        ambit.model.script([calls((asked * 20 - 20..asked * 20).map(|n| ("editFile", change(n)))).after(&gate)]);
        session.prompt("go").await;
        ambit.model.asked(asked).await;
    }
    gate.cancel();
    for session in [inner, outer] {
        session.idle().await;
        assert_eq!(session.results().await.into_iter().map(done).count(), 20);
    }
    assert_eq!(ambit.read("sub/f.txt"), lines("new"));
}

/// F8
#[tokio::test]
async fn a_whole_write_is_refused_until_a_change_by_someone_else_has_been_read() {
    let mut ambit = Ambit::start().await;
    ambit.write("f", "a=1 b=1");
    link(&ambit, "link", "f");
    let session = ambit.session(DEFAULT).await;
    done(read(&session, "link").await);
    let (id, path) = (session.id, ambit.project.join("f"));
    let modified = path.metadata().unwrap().modified().unwrap();
    ambit.write("f", "a=1 b=2");
    File::open(&path).unwrap().set_modified(modified).unwrap();
    ambit.restart().await;

    let session = ambit.resume(&id);
    let stale = write(&session, "f", "a=3 b=1").await;
    assert!(stale.text.contains("Read it again"));
    refused(stale, "changed since it was read");
    done(edit(&session, "f", "a=1", "a=2").await);
    refused(write(&session, "f", "a=3 b=1").await, "changed since it was read");
    assert_eq!(done(read(&session, "f").await), "a=2 b=2");
    for content in ["a=3 b=2", "a=4 b=2"] {
        done(write(&session, "f", content).await);
    }
    assert_eq!(ambit.read("f"), "a=4 b=2");
}
