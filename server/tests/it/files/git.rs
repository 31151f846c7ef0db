//! Git's changed files and their diffs.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::SystemTime;

use ambit_shared::api::{GitChanges, GitDiff};

use super::*;

/// Runs a shell script in the project, as the user would.
fn shell(ambit: &Ambit, script: &str) {
    let mut command = std::process::Command::new("sh");
    let identity = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n";
    fs::write(ambit.dir.join("identity"), identity).unwrap();
    command.env_clear().envs(ambit.env.iter().cloned()).env("GIT_CONFIG_GLOBAL", ambit.dir.join("identity"));
    let output = command.args(["-ec", script]).current_dir(&ambit.project).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

async fn changes(ambit: &Ambit, folder: &str) -> String {
    let changes: GitChanges = view(ambit, "changes", &ambit.project.join(folder), &[]).await.ok();
    let files: Vec<_> = changes.files.iter().map(|file| format!("{:?} {}", file.status, file.path)).collect();
    format!("{}: {}", changes.branch.unwrap_or_default(), files.join(", "))
}

async fn diff(ambit: &Ambit, folder: &str, path: &str) -> Answer {
    view(ambit, "diff", &ambit.project.join(folder), &[("path", path)]).await
}

async fn hunks(ambit: &Ambit, folder: &str, path: &str) -> String {
    diff(ambit, folder, path).await.ok::<GitDiff>().diff
}

fn snapshot(folder: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().map(Result::unwrap);
    entries.map(|entry| (entry.path().to_owned(), entry.metadata().unwrap().modified().unwrap())).collect()
}

#[tokio::test]
async fn changes_and_diffs_are_against_head_also_from_a_subfolder() {
    let ambit = Ambit::start().await;
    assert!(!view(&ambit, "changes", &ambit.project, &[]).await.ok::<GitChanges>().is_repository);
    shell(&ambit, "git init -q; mkdir '[a]' a; for f in top a/f '[a]/é f' '[a]/gone'; do echo old > \"$f\"; done");
    assert_eq!(changes(&ambit, "a").await, "main: Added f");
    assert_eq!(hunks(&ambit, "a", "f").await, "@@ -0,0 +1 @@\n+old\n");

    shell(
        &ambit,
        "git add .; git commit -qm one; echo mine > .git/info/exclude; echo new > top; git add top; echo new > a/f
        cd '[a]'; echo new > 'é f'; rm gone; mkdir deep; echo new > deep/-n; echo > mine; ln -s ../top link",
    );
    assert_eq!(changes(&ambit, "[a]").await, "main: Added deep/-n, Deleted gone, Added link, Modified é f");
    assert!(changes(&ambit, "").await.ends_with("Modified a/f, Modified top"));
    assert_eq!(hunks(&ambit, "[a]", "é f").await, "@@ -1 +1 @@\n-old\n+new\n");
    assert_eq!(hunks(&ambit, "[a]", "gone").await, "@@ -1 +0,0 @@\n-old\n");
    assert!(diff(&ambit, "[a]", "deep/-n").await.ok::<GitDiff>().created);
    assert!(hunks(&ambit, "", "[a]/link").await.starts_with("\\ A link"));
    diff(&ambit, "[a]", "../top").await.fails(403, "outside the folder");
    diff(&ambit, "", "never").await.fails(404, "does not exist");
    diff(&ambit, "", "a").await.fails(400, "not a file");
}

#[tokio::test]
async fn a_secret_has_no_entry_and_no_diff() {
    let ambit = Ambit::start().await;
    shell(
        &ambit,
        "git init -q; mkdir .aws; echo MARKER | tee .env .aws/gone; git add .; git commit -qm one
        echo more >> .env; rm -r .aws; echo MARKER > new.pem; ln -s .env notes",
    );
    assert_eq!(changes(&ambit, "").await, "main: Added notes");
    for path in [".env", ".aws/gone", "new.pem", "notes", "x/../.env"] {
        diff(&ambit, "", path).await.fails(403, "secret");
    }
}

#[tokio::test]
async fn other_kinds_of_checkout_read_the_same() {
    let ambit = Ambit::start().await;
    let commit = "printf 'a\\nb\\n' | tee f same; git add .; git commit -qm one";
    for (folder, script, expected) in [
        ("sha", format!("git init -q --object-format=sha256 sha; cd sha; {commit}"), "main"),
        ("split", format!("git init -q split; cd split; {commit}; git update-index --split-index"), "main"),
        ("linked", "git -C sha worktree add -q ../linked; cd linked".into(), "linked"),
        (
            "detached",
            "git clone -q --depth 1 file://$PWD/sha detached; cd detached; git checkout -q --detach".into(),
            "",
        ),
        ("crlf", "git clone -q -c core.autocrlf=true sha crlf; cd crlf; touch same".into(), "main"),
    ] {
        shell(&ambit, &format!("{script}; echo c >> f"));
        assert_eq!(changes(&ambit, folder).await, format!("{expected}: Modified f"));
        assert_eq!(hunks(&ambit, folder, "f").await, "@@ -1,2 +1,3 @@\n a\n b\n+c\n", "{folder}");
    }
}

#[tokio::test]
async fn reading_a_repository_runs_nothing_that_it_configures_and_writes_nothing() {
    let ambit = Ambit::start().await;
    let (program, ran) = (ambit.dir.join("program"), ambit.dir.join("ran"));
    fs::write(&program, format!("#!/bin/sh\necho \"$0 $*\" >> {}\nexit 1\n", ran.display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(ambit.dir.join("home/.gitconfig"), format!("[filter \"user\"]\nclean = {}\n", program.display()))
        .unwrap();
    let script = r#"
        git init -q; git init -q sub; echo old | tee f g lazy sub/f; echo only > lazy
        git -C sub add .; git -C sub commit -qm one; git add . 2>/dev/null; git commit -qm one
        git update-index --split-index
        rm .git/objects/$(git rev-parse HEAD:lazy | sed 's|..|&/|'); echo new | tee f g lazy sub/f
        printf '* filter=x diff=x\ng filter=user\n' | tee .gitattributes sub/.gitattributes
        for git in .git sub/.git; do
            for key in core.fsmonitor core.pager pager.status core.sshCommand core.alternateRefsCommand diff.external \
                filter.x.clean filter.x.smudge filter.x.process diff.x.textconv diff.x.command remote.origin.uploadpack
            do git config -f $git/included $key "$PROGRAM"; done
            printf '[include]\npath = included\n[remote "origin"]\nurl = .\npromisor = true\n' >> $git/config
            mkdir -p $git/hooks; for hook in post-index-change reference-transaction; do cp "$PROGRAM" $git/hooks/$hook; done
        done"#;
    shell(&ambit, &format!("PROGRAM={}\n{script}", program.display()));
    let before = snapshot(&ambit.project);

    assert_eq!(changes(&ambit, "").await, "main: Added .gitattributes, Modified f, Modified g, Modified lazy");
    assert_eq!(changes(&ambit, "sub").await, "main: Added .gitattributes, Modified f");
    for (folder, path) in [("", "f"), ("", "g"), ("sub", "f")] {
        assert_eq!(hunks(&ambit, folder, path).await, "@@ -1 +1 @@\n-old\n+new\n");
    }
    diff(&ambit, "", "lazy").await.fails(400, "Git cannot read");
    assert_eq!(fs::read_to_string(&ran).ok(), None);
    assert_eq!(snapshot(&ambit.project), before);

    shell(&ambit, "git status || true");
    assert!(ran.exists(), "git itself does run the program");
}
