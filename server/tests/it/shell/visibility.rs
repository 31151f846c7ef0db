//! What a sandboxed command can read.

use super::*;

/// P9
#[tokio::test]
async fn secrets_are_hidden_at_any_depth_and_whatever_git_thinks_of_them() {
    let ambit = Ambit::start().await;
    arrange(&ambit, "
        git init -q; mkdir -p ignored/deep .ssh .vscode conf; echo ignored > .gitignore; echo sample > .env.example
        for file in .env ignored/deep/.ENV.local .ssh/config .vscode/.env conf/real 'a b.key'; do echo $MARKER > \"$file\"; done
        ln -s .env link; ln -s conf/real .env.linked; git add .gitignore .env 'a b.key'
    ");
    let session = ambit.session(FULL).await;
    let reading = "cat .env link .env.linked .env.example; grep -rs marker .; git diff; ln .env hard; cat hard";
    assert!(bash(&session, reading).await.text.starts_with("sample\n"));
    bash(&session, "echo x > .env; rm .env; mv .env moved; mv .ssh moved; mv ignored renamed; touch .ssh/new").await;
    bash(&session, "grep -rs marker .").await;
    assert_model_never_saw_the_marker(&ambit);
    assert!(ambit.read(".env").contains(MARKER) && ambit.has("renamed/deep/.ENV.local") && !ambit.has(".ssh/new"));
}

/// P9
#[tokio::test]
async fn a_secret_that_appears_between_two_commands_is_hidden_from_the_second() {
    let ambit = Ambit::start().await;
    ambit.write("a/b/plain", "");
    let session = ambit.session(FULL).await;
    // By the end of this the folders are old enough for their listings to be remembered.
    output(&session, "sleep 0.2").await;
    arrange(&ambit, "touch -r a/b ../stamp; echo $MARKER > a/b/.env; touch -r ../stamp a/b");
    output(&session, "cat a/b/.env").await;
    assert_model_never_saw_the_marker(&ambit);
}

/// P9
#[tokio::test]
async fn a_secret_named_by_its_place_cannot_be_carried_out_of_it() {
    let ambit = Ambit::with_config("[files]\nsecret = [\"/conf/prod/db.yml\"]").await;
    ambit.write("conf/prod/db.yml", MARKER);
    ambit.write(".docker/config.json", MARKER);
    let session = ambit.session(FULL).await;
    bash(&session, "mv conf/prod conf/other; mv conf other; mv .docker docker; touch conf/prod/made").await;
    bash(&session, "grep -rs marker .").await;
    assert_model_never_saw_the_marker(&ambit);
    assert!(ambit.has("conf/prod/made"));
}

/// P10
#[tokio::test]
async fn nothing_beside_the_folder_is_there_and_home_shows_only_toolchains() {
    let mut ambit = Ambit::unstarted().await;
    arrange(
        &ambit,
        r#"
        mkdir ../sibling; echo $MARKER > ../sibling/a; ln -s ../sibling docs; cd ../home
        mkdir -p .cargo/bin .nvm .config/app notes sdk
        for file in .cargo/credentials.toml .nvm/.npmrc .config/app/login .bash_history notes/a sdk/.env; do echo $MARKER > $file; done
        printf '[registries.own]\nindex = "visible-index"\ntoken = "%s"\n' $MARKER > .cargo/config.toml
        echo visible-tool > .cargo/bin/tool; echo visible-sdk > sdk/tool
    "#,
    );
    ambit.configure("[shell]\nread_paths = [\"~/sdk\"]");
    ambit.restart().await;
    let session = ambit.session(FULL).await;
    let text = bash(&session, "cat docs/a ../config.toml; grep -rshE 'marker|visible' ..; touch ~/.cargo/bin/x ../x")
        .await
        .text;
    assert!(["visible-index", "visible-tool", "visible-sdk"].iter().all(|shown| text.contains(shown)), "{text}");
    assert!(!text.contains("providers") && !ambit.has("../home/.cargo/bin/x") && !ambit.has("../x"));
    assert_model_never_saw_the_marker(&ambit);
}

#[tokio::test]
async fn the_home_folder_as_a_project_keeps_its_dotfiles() {
    let ambit = Ambit::start().await;
    arrange(
        &ambit,
        "
        cd ../home; mkdir -p .config/app .cargo/bin; echo notes > notes.txt; echo tool > .cargo/bin/tool
        for file in .config/app/login .bash_history .cargo/credentials.toml; do echo $MARKER > $file; done
    ",
    );
    let session = session_in(&ambit, &ambit.dir.join("home")).await;
    let command = "cat notes.txt .cargo/bin/tool; grep -rs marker .; touch made .xinitrc .config/start .cargo/bin/made";
    assert!(bash(&session, command).await.text.starts_with("notes\ntool\n"));
    let made =
        ["made", ".xinitrc", ".config/start", ".cargo/bin/made"].map(|file| ambit.has(format!("../home/{file}")));
    assert_eq!(made, [true, false, false, false]);
    assert_model_never_saw_the_marker(&ambit);
}

#[tokio::test]
async fn a_folder_that_holds_ambits_own_files_does_not_give_them_away() {
    let ambit = Ambit::with_config(&format!("# {MARKER}")).await;
    std::fs::write(ambit.dir.join("data/note"), MARKER).unwrap();
    let session = session_in(&ambit, &ambit.dir).await;
    bash(&session, "mv data moved; mv config.toml moved; echo x >> config.toml; rm -rf data; touch made").await;
    let seen = output(&session, "grep -rs marker .; ls -A data; wc -c < config.toml").await;
    assert!(seen.starts_with("0\n[Secret files only look empty here"), "{seen}");
    assert!(ambit.has("../made") && ambit.has("../data/note") && ambit.read("../config.toml").ends_with(MARKER));
}

#[tokio::test]
async fn a_subfolder_gets_gits_data_but_not_the_rest_of_the_repository() {
    let ambit = Ambit::start().await;
    arrange(
        &ambit,
        "
        git init -q; mkdir sub; echo old > sub/a; echo $MARKER > other; commit first; echo new > sub/a
        git worktree add -q ../tree; echo newer > ../tree/sub/a
        mkdir ../impostor; echo \"gitdir: $PWD/.git/worktrees/tree\" > ../impostor/.git
    ",
    );
    for (folder, change) in [("project/sub", "+new\n"), ("tree/sub", "+newer\n"), ("tree", "+newer\n")] {
        let session = session_in(&ambit, &ambit.dir.join(folder)).await;
        assert!(output(&session, "git diff").await.ends_with(change), "{folder}");
        assert_eq!(bash(&session, "cat ../other || git branch made").await.outcome, Outcome::Failed, "{folder}");
    }
    let impostor = session_in(&ambit, &ambit.dir.join("impostor")).await;
    assert_eq!(bash(&impostor, "git show HEAD:other").await.outcome, Outcome::Failed);
    assert_model_never_saw_the_marker(&ambit);
}

#[tokio::test]
async fn nothing_of_a_repository_is_shown_beyond_the_servers_roots() {
    let mut ambit = Ambit::unstarted().await;
    arrange(&ambit, "git init -q; mkdir sub; echo $MARKER > package.json; commit first; git worktree add -q ../tree");
    ambit.args = ["--root", "sub", "--root", "../tree"].map(String::from).into();
    ambit.restart().await;
    for folder in ["project/sub", "tree"] {
        let session = session_in(&ambit, &ambit.dir.join(folder)).await;
        let text = bash(&session, "cat ../package.json; git show HEAD:package.json").await.text;
        assert!(text.contains("not a git repository"), "{text}");
    }
    assert_model_never_saw_the_marker(&ambit);
}

#[tokio::test]
async fn a_folder_that_cannot_be_sandboxed_is_refused_with_the_reason() {
    let ambit = Ambit::start().await;
    assert!(bash(&session_in(&ambit, "/".as_ref()).await, "true").await.text.contains("cannot be sandboxed"));
    let session = ambit.session(FULL).await;
    (0..2100).for_each(|index| ambit.write(format!("{index}.key"), ""));
    assert!(bash(&session, "true").await.text.contains("over 2000 secret or protected paths"));
}
