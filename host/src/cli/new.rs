//! `wasmada new`

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Start a plugin project
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) async fn run(_: Args) -> Result<ExitCode> {
    bail!("this command is not written yet")
}
