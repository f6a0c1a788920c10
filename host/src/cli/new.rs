//! `wasmada new`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::authoring::{self, Language};
use crate::target::Target;

/// Start a plugin project
///
/// The project has two working hooks, test cases for them, a manifest and a README.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wasmada new widget --lang go --target example.io/v1/Widget
  wasmada new plugins/service --lang rust --target v1/Service")]
pub(super) struct Args {
    /// The folder to make, whose name is the plugin's
    name: PathBuf,

    /// The language to write it in
    #[arg(long, ignore_case = true)]
    lang: Language,

    /// The kind of object that it interprets
    #[arg(long, value_name = "GROUP/VERSION/KIND", value_parser = authoring::parse_target)]
    target: Target,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    authoring::scaffold(&args.name, args.lang, &args.target)?;
    anstream::println!(
        "Created {}, with its hooks in {}. In that folder, run:\n\n    wasmada build\n    wasmada test -f plugin.yaml cases",
        args.name.display(),
        args.lang.source()
    );
    Ok(ExitCode::SUCCESS)
}
