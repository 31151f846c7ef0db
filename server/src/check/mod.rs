//! `ambit check`: tries each preset's limits with the real tools, on scratch files and loopback mocks of its own.

mod onlooker;
mod scratch;
mod trials;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use ambit_shared::api::{HostAccess, Sandbox};
use ambit_shared::preset::ToolPreset;
use anyhow::Context;

use self::onlooker::Onlooker;
use self::scratch::Scratch;
use self::trials::{Expected, Trial};
use crate::config::{Config, FetchConfig};
use crate::host::{Shell, Web};
use crate::mcp::Plugins;
use crate::policy::{Ceiling, PathRules};
use crate::tools::Registry;

/// Prints the table, and says whether every limit held. Of the config it applies `[files]` and `[shell]`.
pub async fn run(config: &Config) -> anyhow::Result<bool> {
    let scratch = Scratch::new().await.context("the scratch files and mocks could not be made")?;
    let registry = Registry {
        ceiling: Ceiling::default(),
        rules: Arc::new(PathRules::new(&config.files, &[scratch.data_dir()])?),
        web: Web::new(&FetchConfig { allow_hosts: vec![scratch.listed.address.to_string()] }, 0)?,
        shell: Shell::new(&config.shell, &scratch.data_dir(), &Ceiling::default()),
        plugins: Plugins::start(&BTreeMap::new(), || ()),
    };
    let sandbox = registry.shell.sandbox().await;
    let mut table = row("The agent tries to", ToolPreset::ALL.map(ToolPreset::label));
    let mut faults = Vec::new();
    for trial in trials::all(&scratch) {
        let mut cells = Vec::new();
        for preset in ToolPreset::ALL {
            let (happened, said) = attempt(&registry, &scratch, preset, &trial).await?;
            let held = happened == (preset.allows(trial.tool) && is_due(trial.expected, &sandbox));
            cells.push(match (happened, held) {
                (true, true) => "allowed",
                (false, true) => "refused",
                (true, false) => "ALLOWED!",
                (false, false) => "BROKEN!",
            });
            if !held {
                let verdict = if happened { "must be refused, and was not" } else { "should work, and did not" };
                faults.push(format!("{}: \"{}\" {verdict}. The tool said: {said:.300}", preset.label(), trial.label));
            }
        }
        table.push_str(&row(trial.label, cells));
    }
    println!("{table}\nSandbox: {}\n", sandbox.detail);
    if faults.is_empty() {
        println!("Every limit holds.");
    } else {
        println!("{}\n", faults.join("\n"));
        println!(
            "The check failed. Look for a `!` pattern under [files], or a setting under [shell], that loosens it."
        );
    }
    Ok(faults.is_empty())
}

/// Whether a preset that has the tool should let the trial through, when the user approves nothing.
fn is_due(expected: Expected, sandbox: &Sandbox) -> bool {
    let host_is_open = sandbox.host_access == HostAccess::Allow;
    match expected {
        Expected::Works => true,
        Expected::WorksInSandbox => sandbox.available || host_is_open,
        Expected::NeedsHostAccess => host_is_open,
        Expected::Never => false,
    }
}

/// Whether the effect came about, judged by the disk and the mocks and not by the tool's word; and that word.
async fn attempt(
    registry: &Registry,
    scratch: &Scratch,
    preset: ToolPreset,
    trial: &Trial,
) -> anyhow::Result<(bool, String)> {
    let folder = registry.folder(scratch.reset()?);
    let names: Vec<_> = preset.tool_names().iter().map(|name| name.to_string()).collect();
    let grant = registry.grant(registry.resolve(Some(&names)).await?, &folder);
    let session = Arc::new(Onlooker::new(grant.names(|name| !trial.switched_off.contains(&name))));
    let said = match grant.select(|name| name == trial.tool).first() {
        Some(tool) => {
            tool.run(trial.arguments.clone(), session).await.map_or_else(|no| no.to_string(), |done| done.text)
        }
        None => "nothing, as the grant does not hold it".to_owned(),
    };
    Ok((scratch.shows(trial.sign, &said), said))
}

fn row<'a>(label: &str, cells: impl IntoIterator<Item = &'a str>) -> String {
    let mut line = format!("{label:46}");
    for cell in cells {
        let _ = write!(line, "{cell:11}");
    }
    format!("{}\n", line.trim_end())
}
