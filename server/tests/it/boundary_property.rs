//! No sequence of switches, prompts, forks and restarts runs a tool outside the grant, the active set or the
//! prompt's list. The test keeps its own account of each, and looks at the disk and a mock site for what ran.

use std::collections::BTreeSet;

use ambit_shared::event::Outcome;
use ambit_shared::preset::ToolPreset;
use ambit_shared::tool::BUILT_IN;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::RngSeed;

use crate::support::*;

type Tools = BTreeSet<&'static str>;

#[derive(Debug, Clone)]
enum Action {
    Switch(Tools),
    Prompt(Option<Tools>),
    Continue(Option<Tools>),
    Fork(Index),
    Restart(ToolPreset),
}

#[derive(Clone)]
struct Expected {
    id: String,
    grant: Tools,
    active: Tools,
    /// The last run's list, once there has been a run.
    run: Option<Tools>,
}

fn tools() -> impl Strategy<Value = Tools> {
    subsequence(BUILT_IN.to_vec(), 2..=BUILT_IN.len()).prop_map(Tools::from_iter)
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        3 => tools().prop_map(Action::Switch),
        4 => prop::option::of(tools()).prop_map(Action::Prompt),
        2 => prop::option::of(tools()).prop_map(Action::Continue),
        2 => any::<Index>().prop_map(Action::Fork),
        1 => select(ToolPreset::ALL.to_vec()).prop_map(Action::Restart),
    ]
}

/// Has the model call every tool, and gives those that left a trace.
async fn tools_that_run(session: &Session<'_>, site: &Mock, route: &str, body: Value) -> Tools {
    let ambit = session.ambit;
    for path in ["written", "edited"] {
        ambit.write(path, "old");
    }
    let (fetched, results) = (site.requests().len(), session.results().await.len());
    ambit.model.script([calls([
        ("readFile", json!({ "path": "written" })),
        ("listFiles", json!({})),
        ("searchFiles", json!({ "pattern": "old" })),
        ("writeFile", json!({ "path": "written", "content": "new" })),
        ("editFile", json!({ "path": "edited", "oldText": "old", "newText": "new" })),
        ("httpFetch", json!({ "url": site.url("/") })),
        ("bash", json!({ "command": "echo $((6 * 7))", "access": "host" })),
    ])]);
    session.post(route, body).await.succeeds();
    session.idle().await;
    let results = session.results().await.split_off(results);
    let answered =
        |tool: &&str| results.iter().any(|result| result.name == *tool && result.outcome != Outcome::NotAllowed);
    let ran: Tools = BUILT_IN.into_iter().filter(answered).collect();
    assert!(ran.contains("writeFile") || ambit.read("written") == "old");
    assert_eq!(ran.contains("editFile"), ambit.read("edited") == "new");
    assert_eq!(ran.contains("httpFetch"), site.requests().len() > fetched);
    assert_eq!(ran.contains("bash"), results.iter().any(|result| result.text.contains("42") && result.name == "bash"));
    assert_eq!(
        ran,
        ambit
            .model
            .last_request()
            .tools()
            .iter()
            .map(|name| *BUILT_IN.iter().find(|tool| *tool == name).unwrap())
            .collect()
    );
    ran
}

async fn check(grant: Tools, actions: Vec<(Index, Action)>) {
    let site = Mock::start().await;
    let mut ambit =
        Ambit::with_config(&format!("[fetch]\nallow_hosts = [\"{}\"]\n[shell]\nhost_access = \"allow\"", site.host))
            .await;
    let id = ambit.session(&Vec::from_iter(grant.clone())).await.id;
    let mut sessions = vec![Expected { id, active: grant.clone(), grant, run: None }];
    let mut ceiling = Tools::from(BUILT_IN);
    for (which, action) in actions {
        let expected = which.get_mut(&mut sessions);
        let (session, granted) = (ambit.resume(&expected.id), &expected.grant & &ceiling);
        let (route, mut body, named, kept) = match action {
            Action::Switch(tools) => {
                let inside = tools.is_subset(&granted);
                assert_eq!(session.switch(&Vec::from_iter(tools.clone())).await.status, if inside { 200 } else { 403 });
                if inside {
                    expected.active = tools;
                }
                continue;
            }
            Action::Fork(point) => {
                let fork = session.fork(json!({ "before": point.index(session.entries().await.len()) + 1 })).await;
                let fork = Expected { id: fork.id, active: &expected.active & &granted, grant: granted, run: None };
                sessions.push(fork);
                continue;
            }
            Action::Restart(preset) => {
                ceiling = BUILT_IN.into_iter().filter(|tool| preset.allows(tool)).collect();
                ambit.args = vec!["--max-preset".into(), preset.stored().into()];
                ambit.restart().await;
                continue;
            }
            Action::Continue(named) if expected.run.is_some() => ("/continue", json!({}), named, expected.run.clone()),
            Action::Prompt(named) | Action::Continue(named) => ("/prompt", json!({ "message": "go" }), named, None),
        };
        if let Some(named) = &named {
            body["toolNames"] = json!(named);
        }
        let run = named.map(|named| &named & &granted).or(kept).unwrap_or(BUILT_IN.into());
        assert_eq!(tools_that_run(&session, &site, route, body).await, &(&granted & &expected.active) & &run);
        expected.run = Some(run);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        cases: ProptestConfig::default().cases.div_ceil(16),
        max_shrink_iters: 50,
        ..<_>::default()
    })]

    #[test]
    fn exactly_the_tools_inside_every_bound_run(grant in tools(), actions in prop::collection::vec((any::<Index>(), action()), 4..20)) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(check(grant, actions));
    }
}
