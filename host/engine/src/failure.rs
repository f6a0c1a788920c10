use std::sync::Arc;

use wasmada_core::operation::Operation;
use wasmada_core::target::Target;
use wasmada_sandbox::Fault;

use crate::routing::Unrouted;

/// Why a call has no answer. It reads as the message for Karmada.
#[derive(Debug, thiserror::Error)]
#[error("{operation} of {kind} failed: {}{cause}", .plugin.as_ref().map(|name| format!("plugin {name}: ")).unwrap_or_default())]
pub struct Failure {
    pub operation: Operation,
    pub kind: Target,
    pub plugin: Option<Arc<str>>,
    pub cause: Cause,
}

/// The cause of a [`Failure`].
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Unrouted(#[from] Unrouted),
    #[error(transparent)]
    Fault(#[from] Fault),
    /// The plugin answered, with something that Karmada must not be given.
    #[error("{0}")]
    Rejected(String),
}
