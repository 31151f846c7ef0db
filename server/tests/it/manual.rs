//! The manual says what the program does.

use std::process::Command;

use crate::support::*;

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");

#[tokio::test]
async fn the_committed_openapi_description_is_the_servers() {
    let served = Ambit::start().await.get("/api/openapi.json").await.body;
    let path = format!("{DOCS}/openapi.json");
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(&path, format!("{served:#}\n")).unwrap();
    }
    let committed: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(served == committed, "docs/openapi.json is out of date: run the tests with UPDATE_OPENAPI=1");

    let text = served.to_string();
    for name in text.split("#/components/schemas/").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(served["components"]["schemas"][name].is_object(), "{name} is used and not described");
    }
}

#[tokio::test]
async fn the_curl_walk_through_prints_what_it_says() {
    let mut ambit = Ambit::unstarted().await;
    std::fs::remove_file(ambit.config_path()).unwrap();
    ambit.restart().await;
    let page = std::fs::read_to_string(format!("{DOCS}/api.md")).unwrap();
    let block = |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", block("sh")]).env_clear().envs(ambit.env.clone());
    let output =
        shell.env("AMBIT_URL", format!("http://{}", ambit.host)).env("TMPDIR", &ambit.project).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), block("text"), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_command_line_explains_itself() {
    let run = |args: &[&str]| {
        String::from_utf8(Command::new(env!("CARGO_BIN_EXE_ambit")).args(args).output().unwrap().stdout).unwrap()
    };
    assert_eq!(run(&["--version"]), concat!("ambit ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(run(&["--help"]).contains("Examples:"));
    for shell in ["bash", "fish", "zsh"] {
        assert!(run(&["completions", shell]).contains("max-preset"));
    }
}

#[tokio::test]
async fn config_and_data_are_in_the_xdg_folders() {
    let mut ambit = Ambit::unstarted().await;
    std::fs::create_dir_all(ambit.dir.join("home/.config/ambit")).unwrap();
    std::fs::rename(ambit.config_path(), ambit.dir.join("home/.config/ambit/config.toml")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ambit"));
    command
        .args(["-p", "0", "--no-open"])
        .env_clear()
        .envs(ambit.env.clone())
        .env("XDG_DATA_HOME", ambit.dir.join("share"));
    ambit.launch(command).await;
    assert_eq!(ambit.session(NONE).await.turn("hello").await.model, "mock/m");
    assert!(ambit.dir.join("share/ambit/ambit.db").exists());
}
