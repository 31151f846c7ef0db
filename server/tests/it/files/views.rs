//! The folder picker, tree, viewer and completion.

use ambit_shared::api::{Completions, FileView, FolderList, Tree};

use super::*;

const ROUTES: [&str; 5] = ["tree", "file", "complete", "changes", "diff"];

async fn folders(ambit: &Ambit, path: &Path) -> Answer {
    ambit.get(&format!("/api/folders?path={}", path.display())).await
}

#[tokio::test]
async fn the_tree_lists_one_level_with_folders_first_and_no_secrets() {
    let ambit = Ambit::start().await;
    for path in ["B.txt", "a.txt", "src/main.rs", ".env", ".git/HEAD", ".ssh/key"] {
        ambit.write(path, "");
    }
    link(&ambit, "inside", "src");
    link(&ambit, "outside", "../home");
    let tree = async |path| view(&ambit, "tree", &ambit.project, &[("path", path)]).await;
    let entries = tree("").await.ok::<Tree>().entries;
    let entries: Vec<_> = entries.iter().map(|entry| (entry.name.as_str(), entry.is_folder)).collect();
    assert_eq!(entries, [("inside", true), ("src", true), ("a.txt", false), ("B.txt", false), ("outside", false)]);
    assert_eq!(tree("inside").await.ok::<Tree>().entries[0].name, "main.rs");
    tree("outside").await.fails(403, "outside the folder");
    tree(".ssh").await.fails(403, "secret");
    tree("gone").await.fails(404, "does not exist");
    tree("a.txt").await.fails(400, "not a folder");

    (0..2001).for_each(|n| ambit.write(format!("many/{n}"), ""));
    let many: Tree = tree("many").await.ok();
    assert_eq!((many.entries.len(), many.more), (2000, true));
}

#[tokio::test]
async fn the_viewer_shows_text_and_says_why_it_shows_less() {
    let ambit = Ambit::start().await;
    let file = async |path| view(&ambit, "file", &ambit.project, &[("path", path)]).await;
    ambit.write("é & b.txt", utf16("你好"));
    assert_eq!(file("é & b.txt").await.ok::<FileView>(), FileView { text: "你好".into(), notice: None });
    ambit.write("huge", "中".repeat(1 << 20));
    let huge: FileView = file("huge").await.ok();
    assert!(huge.text.ends_with('中') && huge.notice.unwrap().contains("first 512 KiB of 3072 KiB"));
    ambit.write("latin", b"\xE9");
    assert!(file("latin").await.ok::<FileView>().notice.unwrap().contains("not valid UTF-8"));
    ambit.write("binary", b"\0");
    ambit.write(".env", "MARKER");
    link(&ambit, "notes", ".env");
    file("binary").await.fails(400, "binary");
    file("gone").await.fails(404, "does not exist");
    file("notes").await.fails(403, "secret");
    file("../config.toml").await.fails(403, "outside the folder");
}

#[tokio::test]
async fn completion_is_fuzzy_and_follows_the_folder() {
    let ambit = Ambit::start().await;
    ambit.write(".gitignore", "target");
    for path in ["src/session/mod.rs", "src/main.rs", "target/main.rs", "main.pem"] {
        ambit.write(path, "");
    }
    let complete = async |q| view(&ambit, "complete", &ambit.project, &[("q", q)]).await.ok::<Completions>().paths;
    assert_eq!(complete("Main").await, ["src/main.rs"]);
    assert_eq!(complete("sesmod").await, ["src/session/mod.rs"]);
    assert_eq!(complete("").await[..2], [".gitignore", "src/"]);
    ambit.write("new.txt", "");
    until("the new file", async || (complete("new").await == ["new.txt"]).then_some(())).await;
}

#[tokio::test]
async fn the_picker_lists_folders_with_hidden_ones_last() {
    let ambit = Ambit::start().await;
    for path in ["b/f", ".hidden/f", ".aws/f", "file"] {
        ambit.write(path, "");
    }
    link(&ambit, "Away", "../home");
    let list: FolderList = ambit.get("/api/folders").await.ok();
    assert_eq!(list.folders, ["Away", "b", ".hidden"]);
    assert_eq!((Some(list.path.as_str()), list.parent.as_deref()), (ambit.project.to_str(), ambit.dir.to_str()));
    assert_eq!(folders(&ambit, "~".as_ref()).await.ok::<FolderList>().path, ambit.dir.join("home").to_str().unwrap());
    folders(&ambit, &ambit.project.join("gone")).await.fails(400, "does not exist");
    for secret in [ambit.project.join(".aws"), ambit.dir.join("data")] {
        folders(&ambit, &secret).await.fails(403, "secret");
        for route in ROUTES {
            view(&ambit, route, &secret, &[]).await.fails(403, "secret");
        }
    }
}

#[tokio::test]
async fn every_view_obeys_the_ceiling() {
    let mut ambit = Ambit::unstarted().await;
    link(&ambit, "away", "../home");
    let root = ambit.project.display().to_string();
    for (args, folder, words) in [
        (["--max-preset", "none"], ambit.project.clone(), "--max-preset"),
        (["--root", &root], ambit.project.join("away"), "--root"),
    ] {
        ambit.args = args.map(String::from).into();
        ambit.restart().await;
        folders(&ambit, &folder).await.fails(403, words);
        for route in ROUTES {
            view(&ambit, route, &folder, &[]).await.fails(403, words);
        }
    }
    let top: FolderList = folders(&ambit, &ambit.project).await.ok();
    assert_eq!((top.parent, top.folders), (None, vec![]));
}
