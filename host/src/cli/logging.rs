//! Logs go to standard error, filtered by `WASMADA_LOG`.

use std::io::{IsTerminal, stderr};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

const VARIABLE: &str = "WASMADA_LOG";

pub(super) fn start(format: Format, default_level: LevelFilter) {
    // The host tells of a watch that fails in its own words, where that matters.
    let usual = |_| format!("{default_level},kube_runtime::watcher=error");
    let wanted = std::env::var(VARIABLE).unwrap_or_else(usual);
    let filter = EnvFilter::builder().with_default_directive(default_level.into());
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter.parse_lossy(wanted))
        .log_internal_errors(false)
        .with_writer(stderr);
    match format {
        Format::Text => logs.with_ansi(coloured()).with_target(false).init(),
        Format::Json => (logs.json().flatten_event(true))
            .with_current_span(false)
            .init(),
    }
}

/// For a command that someone is watching: warnings, and whatever a plugin says.
pub(super) fn start_briefly() {
    let filter = std::env::var(VARIABLE).unwrap_or_else(|_| "warn,plugin=info,kube=off".into());
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::builder().parse_lossy(filter))
        .log_internal_errors(false)
        .with_writer(stderr)
        .with_ansi(coloured())
        .with_target(false)
        .without_time()
        .init();
}

fn coloured() -> bool {
    stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none()
}
