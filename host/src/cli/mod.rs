//! The command line. Each command is a module with its `Args` and a `run`.

mod build;
mod logging;
mod new;
mod push;
mod sandbox;
mod serve;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Answers Karmada's resource-interpreter calls with sandboxed WebAssembly plugins.
#[derive(Parser)]
#[command(name = "wasmada", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(Box<serve::Args>),
    Push(push::Args),
    Build(build::Args),
    New(new::Args),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    _ = crate::server::tls::provider().install_default();
    run(cli.command).unwrap_or_else(|error| {
        anstream::eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(async {
        match command {
            Command::Serve(args) => serve::run(*args).await,
            Command::Push(args) => push::run(args).await,
            Command::Build(args) => build::run(args).await,
            Command::New(args) => new::run(args).await,
        }
    });
    // A compilation that is under way has no one left to serve.
    runtime.shutdown_background();
    result
}
