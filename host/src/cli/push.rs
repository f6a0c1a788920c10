//! `wasmada push`

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Publish a module to an OCI registry
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) async fn run(_: Args) -> Result<ExitCode> {
    bail!("this command is not written yet")
}
