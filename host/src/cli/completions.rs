//! `wasmada completions`

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, screen};

/// Print a shell's completions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(wasmada completions bash)
  wasmada completions zsh > ~/.zfunc/_wasmada
  wasmada completions fish > ~/.config/fish/completions/wasmada.fish")]
pub(super) struct Args {
    /// The shell
    shell: Shell,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "wasmada", &mut script);
    screen::data(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
