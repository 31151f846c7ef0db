//! The arguments as they are typed.

use std::path::PathBuf;

use ambit_shared::preset::ToolPreset;
use clap::{Parser, Subcommand, ValueHint};

const EXAMPLES: &str = "Examples:
  ambit                          Chat about the current folder
  ambit ~/src/app --no-open      Start in another folder, and only print the link
  ambit --max-preset read-only --root ~/src
                                 Allow no session to change anything, or to leave ~/src
  ambit check                    See each preset hold on this machine
  ambit import pi                Bring in pi's sessions and providers

Environment:
  AMBIT_TOKEN   The sign-in token, in place of the one kept in the data folder
  AMBIT_LOG     off, error, warn, info (the default) or debug
  ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, OPENROUTER_API_KEY
                Any one of these is enough to use that provider";

/// A browser chat for a coding agent that can never do more than the label on your screen says.
#[derive(Parser)]
#[command(name = "ambit", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub serve: ServeArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Try each preset's limits on scratch files, and show what was allowed and refused
    Check(PlaceArgs),
    /// Bring in another agent's sessions and providers
    #[command(subcommand)]
    Import(Import),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum Import {
    /// From pi or pi-web. Their files are only read, and it is safe to repeat
    Pi {
        /// pi's agent folder [default: ~/.pi/agent]
        #[arg(value_hint = ValueHint::DirPath)]
        dir: Option<PathBuf>,
        #[command(flatten)]
        places: PlaceArgs,
    },
}

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Where a new chat starts [default: the working directory]
    #[arg(value_hint = ValueHint::DirPath)]
    pub folder: Option<PathBuf>,
    /// The port to listen on; 0 takes a free one
    #[arg(short, long, default_value_t = 7317)]
    pub port: u16,
    /// The address to listen on
    #[arg(short = 'H', long, default_value = "127.0.0.1")]
    pub hostname: String,
    /// Print the link without opening a browser
    #[arg(long)]
    pub no_open: bool,
    #[command(flatten)]
    pub places: PlaceArgs,
    /// The most that any session may do: none, read-only, default or full
    #[arg(long, value_name = "PRESET")]
    pub max_preset: Option<ToolPreset>,
    /// Keep every session inside this folder; may be given more than once
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub root: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct PlaceArgs {
    /// The config file [default: ~/.config/ambit/config.toml]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub config: Option<PathBuf>,
    /// Where sessions and the token are kept [default: ~/.local/share/ambit]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub data_dir: Option<PathBuf>,
}
