//! Ordinary work runs in the sandbox as it is.

use super::*;

/// Lays the machine's Rust and Node out as rustup and nvm do, under the scratch home.
const TOOLCHAINS: &str = r#"
    rust=$(cd "$REPOSITORY" && rustc --print sysroot) node=$(node -p process.execPath) npm=$(realpath "$(command -v npm)")
    cd ../home
    mkdir -p .cargo/bin .rustup/toolchains/local .nvm/node/{bin,lib/node_modules} .local/bin
    share "$rust/bin" "$rust/lib" .rustup/toolchains/local
    share "$(realpath "$(command -v rustup)")" .cargo/bin/rustup
    for proxy in cargo rustc rustdoc; do ln -s rustup .cargo/bin/$proxy; done
    printf 'version = "12"\ndefault_toolchain = "local"\n' > .rustup/settings.toml
    share "$node" .nvm/node/bin/node
    share "${npm%/bin/*}" .nvm/node/lib/node_modules
    ln -s ../lib/node_modules/npm/bin/npm-cli.js .nvm/node/bin/npm
    ln -s /usr/bin/python3 .local/bin/python
"#;

/// The same small project at the top of a repository, and as a member of its workspace.
const PROJECTS: &str = r#"
    for folder in . member; do
        mkdir -p $folder/src
        printf '[package]\nname = "p%s"\nedition.workspace = true\n' ${#folder} > $folder/Cargo.toml
        echo '#[test] fn adds() { assert_eq!(1 + 1, 2); }' > $folder/src/lib.rs
        echo '{ "scripts": { "test": "node --test sum.test.js" } }' > $folder/package.json
        echo 'require("node:test")("adds", () => require("assert").equal(1 + 1, 2));' > $folder/sum.test.js
        printf 'import unittest\nclass T(unittest.TestCase):\n def test(self): self.assertEqual(1 + 1, 2)\n' > $folder/test_sum.py
        echo old > $folder/notes.txt
    done
    printf '[workspace]\nmembers = ["member"]\npackage.edition = "2021"\n' >> Cargo.toml
    echo fund=false > .npmrc; git init -q; commit first
    echo new | tee notes.txt member/notes.txt; echo $MARKER > .env
"#;

#[tokio::test]
async fn cargo_npm_python_and_git_run_for_a_user_whose_toolchains_are_at_home() {
    let mut ambit = Ambit::unstarted().await;
    arrange(&ambit, &format!("REPOSITORY={:?}\n{TOOLCHAINS}", env!("CARGO_MANIFEST_DIR")));
    arrange(&ambit, PROJECTS);
    let home = ambit.dir.join("home").display().to_string();
    ambit.set_env(
        "PATH",
        format!("{home}/.cargo/bin:{home}/.nvm/node/bin:{home}/.local/bin:/usr/local/bin:/usr/bin:/bin"),
    );
    start_unprivileged(&mut ambit).await;

    for folder in [ambit.project.clone(), ambit.project.join("member")] {
        let session = session_in(&ambit, &folder).await;
        assert_ne!(output(&session, "id -u").await, "0\n");
        assert_eq!(output(&session, "command -v cargo node npm python").await.matches(&home).count(), 4);
        for (command, sign) in [
            ("cargo test", "1 passed"),
            ("npm test", "pass 1"),
            ("python -m unittest", "Ran 1 test"),
            ("git diff", "+new"),
        ] {
            let text = output(&session, command).await;
            assert!(text.contains(sign), "{command} in {folder:?}: {text}");
        }
        bash(&session, "cat .env ../.env; touch ../made").await;
    }
    assert!(!ambit.has("made"));
    assert_model_never_saw_the_marker(&ambit);
}

#[tokio::test]
async fn downloads_go_to_the_projects_own_cache_and_never_to_the_users() {
    let ambit = Ambit::start().await;
    ambit.write("../home/.cargo/registry/users", "");
    let session = ambit.session(FULL).await;
    assert!(bash(&session, "ls ~/.cargo/registry; touch ~/.cargo/registry/x").await.text.starts_with("users\ntouch:"));
    session.begin("bash", json!({ "command": "touch ~/.cargo/registry/downloaded", "access": "network" })).await;
    session.decide("once").await;
    session.idle().await;
    assert_eq!(output(&session, "ls ~/.cargo/registry").await, "downloaded\n");
    assert!(!ambit.has("../home/.cargo/registry/downloaded"));
}

#[tokio::test]
async fn a_cache_that_has_gone_unused_for_a_month_is_deleted() {
    let mut ambit = Ambit::start().await;
    output(&ambit.session(FULL).await, "touch $npm_config_cache").await;
    ambit.signal("TERM").await;
    let stale = "../data/shell/caches/stale";
    arrange(&ambit, &format!("mkdir -p {stale}/module/a; chmod 555 {stale}/module; touch -d '31 days ago' {stale}"));
    start_unprivileged(&mut ambit).await;
    output(&ambit.session(FULL).await, "test -e $npm_config_cache").await;
    let caches = || std::fs::read_dir(ambit.dir.join("data/shell/caches")).unwrap().count();
    until("the deletion", async || (caches() == 1).then_some(())).await;
}

#[tokio::test]
async fn cargo_does_not_wait_for_a_network_that_is_not_there_and_the_model_is_told_through_a_pipe() {
    let mut ambit = Ambit::unstarted().await;
    arrange(&ambit, &format!("REPOSITORY={:?}\n{TOOLCHAINS}", env!("CARGO_MANIFEST_DIR")));
    ambit.write("Cargo.toml", "[package]\nname = 'p'\n[dependencies]\nabsent = '1'\n");
    ambit.write("src/lib.rs", "");
    ambit.set_env("PATH", format!("{}/home/.cargo/bin:/usr/bin:/bin", ambit.dir.display()));
    ambit.restart().await;
    let text = output(&ambit.session(FULL).await, "cargo check 2>&1 | tail").await;
    assert!(text.contains("--offline") && text.contains("The sandbox has no network"), "{text}");
}
