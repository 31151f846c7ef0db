//! The command line.

mod args;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod memory;
mod places;
mod serve;
mod token;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::{CommandFactory, Parser};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use args::{Args, Command, Import};

pub fn run() -> anyhow::Result<ExitCode> {
    let args = Args::parse();
    start_logging()?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let outcome = runtime.block_on(dispatch(args));
    runtime.shutdown_timeout(Duration::from_secs(1));
    outcome
}

async fn dispatch(args: Args) -> anyhow::Result<ExitCode> {
    match args.command {
        None => serve::run(args.serve).await?,
        Some(Command::Check(places)) => {
            if !crate::check::run(&places.config_file()?.load()?).await? {
                return Ok(ExitCode::FAILURE);
            }
        }
        Some(Command::Import(Import::Pi { dir, places })) => {
            let source = dir.or_else(|| Some(std::env::home_dir()?.join(".pi").join("agent")));
            let source = source.context("there is no home folder; give pi's agent folder")?;
            crate::import::pi(&source, &places.config_file()?, &places.data_dir()?).await?;
        }
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Args::command(), "ambit", &mut std::io::stdout());
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Libraries are silent at every level, because some of them log requests, with their keys and messages.
fn start_logging() -> anyhow::Result<()> {
    let level = match std::env::var("AMBIT_LOG") {
        Ok(level) => level.parse().context("AMBIT_LOG is not a log level")?,
        Err(_) => LevelFilter::INFO,
    };
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("ambit", level)).init();
    Ok(())
}
