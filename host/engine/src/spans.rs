//! What a log line is about. The spans have the highest level, so that a line of any level has them.
//! They are exported as traces too, so they name an object and hold nothing else of it.

use tracing::field::Empty;
use tracing::{Span, error_span};
use wasmada_core::call::Call;

/// The target of these spans.
pub const TARGET: &str = module_path!();

/// One of Karmada's calls.
pub(crate) fn call(call: &Call, name: &str) -> Span {
    error_span!(
        "call",
        operation = call.question.operation().name(),
        api_version = call.kind.api_version,
        kind = call.kind.kind,
        namespace = call.namespace,
        object = name,
        outcome = Empty,
        otel.status_code = Empty,
    )
}

/// One plugin's part in a call.
pub(crate) fn run(plugin: &str) -> Span {
    error_span!("run", plugin)
}

/// An attempt to fetch and load a plugin.
pub fn load(plugin: &str, origin: &str) -> Span {
    error_span!(
        "load",
        plugin,
        origin,
        outcome = Empty,
        otel.status_code = Empty
    )
}

/// Marks a call or a load as failed, in one word, since a message may quote an object.
pub fn fail(span: &Span, outcome: &str) {
    span.record("outcome", outcome)
        .record("otel.status_code", "ERROR");
}
