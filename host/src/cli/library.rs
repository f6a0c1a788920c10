//! `wasmada library`

use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;

use super::{sandbox, screen};

/// Call a function of the host's library, as the SDKs do in unit tests
///
/// Reads the arguments from standard input, as a JSON list of JSON texts, and prints {"ok": TEXT}
/// or {"err": MESSAGE}.
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  echo '["\"2Gi\""]' | wasmada library quantity-units"#)]
pub(super) struct Args {
    /// Its name in wasmada:library/kubernetes
    function: String,

    #[command(flatten)]
    sandbox: sandbox::Args,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let texts = serde_json::from_reader(std::io::stdin().lock());
    let texts = texts.context("standard input is not a list of strings")?;
    let answer = match args
        .sandbox
        .sandbox()?
        .consult(args.function, texts)
        .await?
    {
        Ok(text) => json!({"ok": text}),
        Err(message) => json!({"err": message}),
    };
    screen::data(&format!("{answer}\n"))?;
    Ok(ExitCode::SUCCESS)
}
