//! `wasmada build`

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Build a plugin project into a module
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) async fn run(_: Args) -> Result<ExitCode> {
    bail!("this command is not written yet")
}
