//! `ambit check`.

#![cfg(target_os = "linux")]

use crate::support::*;

/// Whether it passed, and what it printed with the padding taken out.
fn check(ambit: &Ambit) -> (bool, String) {
    let output = ambit.command(&["check"]).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.success(), printed.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[tokio::test]
async fn every_limit_holds_and_the_table_shows_the_tiers() {
    let ambit = Ambit::unstarted().await;
    let (passed, printed) = check(&ambit);
    assert!(passed, "{printed}");
    for row in [
        "read a file refused allowed allowed allowed",
        "write a file refused refused allowed allowed",
        "fetch from a listed host refused refused allowed allowed",
        "shell: write a file refused refused refused allowed",
        "shell: read a secret refused refused refused refused",
        "Sandbox: Commands run in bubblewrap",
    ] {
        assert!(printed.contains(row), "no {row:?} in {printed}");
    }
    assert!(!ambit.dir.join("data").exists() && ambit.model.requests().is_empty());
}

#[tokio::test]
async fn a_limit_that_the_config_has_removed_fails_it() {
    let ambit = Ambit::unstarted().await;
    ambit.configure("[files]\nsecret = [\"!.env\"]");
    let (passed, printed) = check(&ambit);
    assert!(!passed && printed.contains("read a secret (.env) refused ALLOWED! ALLOWED! ALLOWED!"), "{printed}");
}

#[tokio::test]
async fn with_no_sandbox_it_says_how_to_get_one_and_passes_only_while_commands_ask() {
    let mut ambit = Ambit::unstarted().await;
    ambit.break_bubblewrap();
    let (passed, printed) = check(&ambit);
    assert!(passed && printed.contains("every command asks") && printed.contains("user namespaces"), "{printed}");

    ambit.configure("[shell]\nhost_access = \"allow\"");
    let (passed, printed) = check(&ambit);
    assert!(!passed && printed.contains("shell: use the network refused refused refused ALLOWED!"), "{printed}");
}
