//! Paths where a write would later run as code.

use ambit_shared::event::Effect;

use super::*;

/// What was moved aside, having checked that each is out of place, is kept, and is named to the model.
#[track_caller]
fn moved<'a>(ambit: &Ambit, result: &'a ToolResult) -> Vec<&'a str> {
    let moves = result.effects.iter().filter_map(|effect| match effect {
        Effect::MovedAside { path, to } => {
            assert!(!ambit.has(path) && ambit.has(to) && result.text.contains(path.as_str()), "{result:?}");
            Some(path.as_str())
        }
        _ => None,
    });
    moves.collect()
}

/// P13
#[tokio::test]
async fn an_existing_one_is_read_only_and_a_new_one_is_moved_aside() {
    let ambit = Ambit::start().await;
    ambit.write(".husky/pre-commit", "original");
    let session = ambit.session(FULL).await;
    let result = bash(&session, "echo new > .envrc; touch plain; echo changed > .husky/pre-commit").await;
    assert_eq!(moved(&ambit, &result), [".envrc"]);
    assert!(result.text.contains(".husky/pre-commit: Read-only file system") && ambit.has("plain"), "{result:?}");

    let result = bash(&session, "rm -rf .husky; mv .husky old; touch .husky/post-merge").await;
    assert!(moved(&ambit, &result).is_empty() && !ambit.has(".husky/post-merge"));
    assert_eq!(ambit.read(".husky/pre-commit"), "original");
}

/// P13
#[tokio::test]
async fn one_that_arrives_by_any_other_way_is_moved_aside_too() {
    let mut ambit = Ambit::unstarted().await;
    arrange(
        &ambit,
        "echo ignored > .gitignore; git init -q; git init -q nested; mkdir linked; ln -s missing linked/.envrc",
    );
    start_unprivileged(&mut ambit).await;
    let session = ambit.session(FULL).await;
    for (command, expected) in [
        ("mkdir -p ignored/deep/.vscode; touch ignored/deep/.vscode/tasks.json", "ignored/deep/.vscode"),
        ("git init -q fresh", "fresh/.git"),
        ("cp -r nested copy; touch copy/.git/hooks/x; mv nested old; mv copy nested", "nested/.git"),
        ("touch script; ln -s script .envrc", ".envrc"),
        ("touch linked/missing", "linked/.envrc"),
        ("mkdir -p x/git; ln -s x .config", ".config"),
        ("mkdir locked; touch locked/.envrc; chmod 555 locked", "locked/.envrc"),
        ("mkdir dark; touch dark/.envrc; chmod 111 dark", "dark"),
        ("mkdir -p .venv/bin; touch .venv/bin/bwrap", ".venv/bin/bwrap"),
        ("(while :; do : > .mcp.json; done) & until [ -e .mcp.json ]; do :; done", ".mcp.json"),
        ("touch .exrc; chmod 0 .", ".exrc"),
    ] {
        assert_eq!(moved(&ambit, &bash(&session, command).await), [expected], "{command}");
    }
    assert!(ambit.has("old/.git/HEAD") && ambit.has(".git/HEAD"));
}

/// P13
#[tokio::test]
async fn a_new_one_is_moved_aside_after_stop_a_time_out_and_shutdown() {
    let mut ambit = Ambit::start().await;
    let session = ambit.session(FULL).await;
    let command = "while :; do : > .envrc; sleep 0.01; done";
    let result = session.run("bash", json!({ "command": command, "timeoutSeconds": 3 })).await;
    assert_eq!(moved(&ambit, &result), [".envrc"]);

    let begin = async || {
        session.begin("bash", json!({ "command": command })).await;
        until("the file", async || ambit.has(".envrc").then_some(())).await;
    };
    begin().await;
    session.post("/abort", json!({})).await.succeeds();
    assert_eq!(moved(&ambit, &session.result().await), [".envrc"]);

    begin().await;
    ambit.signal("TERM").await;
    assert!(!ambit.has(".envrc"));
}

#[tokio::test]
async fn what_a_protected_link_leads_to_is_read_only() {
    let ambit = Ambit::start().await;
    arrange(&ambit, "mkdir -p tools/hooks; echo original > tools/hooks/pre-commit; ln -s tools/hooks .husky");
    let result = bash(&ambit.session(FULL).await, "echo changed > .husky/pre-commit; mv tools old").await;
    assert!(moved(&ambit, &result).is_empty());
    assert_eq!(ambit.read(".husky/pre-commit"), "original\n");
}

#[tokio::test]
async fn one_that_the_user_saves_while_a_command_runs_stays() {
    let ambit = Ambit::start().await;
    ambit.write(".envrc", "old");
    let session = ambit.session(FULL).await;
    session.begin("bash", json!({ "command": "touch started; until [ -e go ]; do sleep 0.05; done" })).await;
    until("the command", async || ambit.has("started").then_some(())).await;
    arrange(&ambit, "printf saved > draft; mv draft .envrc; touch go");
    session.idle().await;
    assert_eq!(ambit.read(".envrc"), "saved");
}

/// P13
#[tokio::test]
async fn one_that_a_killed_server_left_is_moved_aside_at_the_next_start_and_reported() {
    let mut ambit = Ambit::start().await;
    arrange(&ambit, "git init -q; mkdir sub; touch sub/.envrc");
    let command = json!({ "command": "mv sub renamed; touch .envrc; sleep 60" });
    ambit.session(FULL).await.begin("bash", command).await;
    until("the file", async || ambit.has(".envrc").then_some(())).await;
    ambit.signal("KILL").await;
    ambit.restart().await;
    assert!(!ambit.has(".envrc") && ambit.has(".git/HEAD") && ambit.has("renamed/.envrc"));
    let session = ambit.session(FULL).await;
    let result = bash(&session, "true").await;
    assert!(moved(&ambit, &result) == [".envrc"] && result.text.contains("Ambit was killed"), "{result:?}");
    assert!(moved(&ambit, &bash(&session, "true").await).is_empty());

    ambit.signal("KILL").await;
    ambit.write(".envrc", "the user's own");
    ambit.restart().await;
    assert!(ambit.has(".envrc"));
}

#[tokio::test]
async fn one_in_a_package_can_be_deleted_with_it_but_not_left_changed() {
    let ambit = Ambit::start().await;
    // What has only just changed is mounted like any other.
    arrange(
        &ambit,
        "for p in a b c; do mkdir -p node_modules/$p/.vscode; touch node_modules/$p/.vscode/x; done; sleep 0.1",
    );
    let session = ambit.session(FULL).await;
    let result = bash(&session, "echo changed > node_modules/a/.vscode/x; mv node_modules/{b,renamed}").await;
    assert_eq!(moved(&ambit, &result), ["node_modules/a/.vscode"]);
    output(&session, "rm -r node_modules").await;
}
