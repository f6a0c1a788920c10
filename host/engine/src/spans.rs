//! What a log line is about. The spans have the highest level, so that a line of any level has them.

use tracing::{Span, error_span};
use wasmada_core::call::Call;

/// One of Karmada's calls.
pub(crate) fn call(call: &Call, name: &str) -> Span {
    error_span!(
        "call",
        operation = call.question.operation().name(),
        api_version = call.kind.api_version,
        kind = call.kind.kind,
        namespace = call.namespace,
        object = name,
    )
}

/// One plugin's part in a call.
pub(crate) fn run(plugin: &str) -> Span {
    error_span!("run", plugin)
}

/// An attempt to fetch and load a plugin.
pub fn load(plugin: &str, origin: &str) -> Span {
    error_span!("load", plugin, origin)
}
