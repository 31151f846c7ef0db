//! A turn against `@copilotkit/aimock`: a reading of the four formats that is not ours. `make test` installs it.

use std::process::Stdio;

use ambit_shared::event::Outcome;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::formats::{Format, providers};
use crate::support::*;

const AIMOCK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../e2e/node_modules/@copilotkit/aimock/dist/cli.js");

#[tokio::test]
async fn a_turn_with_reasoning_and_two_calls_passes_in_every_format() {
    let mut ambit = Ambit::unstarted().await;
    let calls = json!([
        {"name": "readFile", "arguments": {"path": "a.txt"}},
        {"name": "writeFile", "arguments": {"path": "b.txt", "content": "é \"quoted\"\n"}},
    ]);
    let fixtures = json!({"fixtures": [
        {"match": {"hasToolResult": true}, "response": {"content": "Both of those are done."}},
        {"match": {"toolName": "writeFile"}, "response": {"toolCalls": calls, "reasoning": "Two calls will do."}},
    ]});
    std::fs::write(ambit.dir.join("fixtures.json"), fixtures.to_string()).unwrap();
    let mut aimock = tokio::process::Command::new("node");
    aimock.args([AIMOCK, "--port", "0", "--chunk-size", "5", "--fixtures"]).arg(ambit.dir.join("fixtures.json"));
    let mut aimock = aimock.stdout(Stdio::piped()).kill_on_drop(true).spawn().expect("node runs");
    let mut lines = BufReader::new(aimock.stdout.take().unwrap()).lines();
    let url = loop {
        let line = lines.next_line().await.unwrap().expect("aimock starts, after `npm ci` in e2e");
        if let Some((_, url)) = line.split_once("listening on ") {
            break url.to_owned();
        }
    };
    ambit.configure(&providers(&url, ""));
    ambit.write("a.txt", "the text of a");
    ambit.restart().await;

    for format in Format::ALL {
        let session = format.session(&ambit, DEFAULT).await;
        let reply = session.turn("Read a and write b.").await;

        assert_eq!((reply.text.as_str(), reply.halt), ("Both of those are done.", None), "{format:?}");
        assert_eq!(session.replies().await[0].reasoning, "Two calls will do.", "{format:?}");
        let outcomes: Vec<_> = session.results().await.iter().map(|result| result.outcome).collect();
        assert_eq!(outcomes, [Outcome::Done; 2], "{format:?}");
        assert_eq!(ambit.read("b.txt"), "é \"quoted\"\n");
        std::fs::remove_file(ambit.project.join("b.txt")).unwrap();
    }
}
