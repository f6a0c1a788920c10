//! Logs go to standard error, filtered by `WASMADA_LOG`.

use std::io::{IsTerminal, stderr};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

pub(super) fn start(format: Format, default_level: LevelFilter) {
    let filter = EnvFilter::builder().with_default_directive(default_level.into());
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter.with_env_var("WASMADA_LOG").from_env_lossy())
        .with_writer(stderr);
    let coloured = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    match format {
        Format::Text => logs.with_ansi(coloured).with_target(false).init(),
        Format::Json => logs.json().flatten_event(true).init(),
    }
}
