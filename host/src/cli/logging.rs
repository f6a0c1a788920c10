//! Logs go to standard error, filtered by `WASMADA_LOG`.

use std::io::{IsTerminal, stderr};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

use super::traces::Traces;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

const VARIABLE: &str = "WASMADA_LOG";

pub(super) fn start(format: Format, default_level: LevelFilter) -> Option<Traces> {
    let wanted = std::env::var(VARIABLE).unwrap_or_default();
    let filter = EnvFilter::builder().with_default_directive(default_level.into());
    let logs = fmt::layer().log_internal_errors(false).with_writer(stderr);
    let logs = match format {
        Format::Text => logs.with_ansi(coloured()).with_target(false).boxed(),
        Format::Json => (logs.json().flatten_event(true).with_current_span(false)).boxed(),
    };
    let logs = tracing_subscriber::registry()
        .with(logs)
        .with(only_our_own())
        .with(filter.parse_lossy(wanted));
    let traces = Traces::from_environment();
    match &traces {
        Ok(Some(traces)) => logs.with(traces.layer()).init(),
        _ => logs.init(),
    }
    // Whatever sets those variables for every pod must not stop this one.
    let warn = |error| tracing::warn!(cause = format!("{error:#}"), "no traces are exported");
    traces.map_err(warn).ok().flatten()
}

/// For a command that someone is watching: warnings, and whatever a plugin says.
pub(super) fn start_briefly() {
    let filter = std::env::var(VARIABLE).unwrap_or_else(|_| "warn,plugin=info".into());
    fmt()
        .with_env_filter(EnvFilter::builder().parse_lossy(filter))
        .log_internal_errors(false)
        .with_writer(stderr)
        .with_ansi(coloured())
        .with_target(false)
        .without_time()
        .finish()
        .with(only_our_own())
        .init();
}

/// No setting lets a library log. kube quotes each body that it cannot decode, those below it
/// quote what they send, and any may come to. What goes wrong in them, the host tells itself.
fn only_our_own() -> Targets {
    Targets::new()
        .with_targets(["wasmada", "plugin"].map(|own| (own, LevelFilter::TRACE)))
        // It tells of an export that fails, and is given nothing but our spans.
        .with_target("opentelemetry_sdk", LevelFilter::WARN)
}

fn coloured() -> bool {
    stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none()
}
