use std::sync::Arc;

use wasmada_core::operation::Operation;
use wasmada_core::target::Target;
use wasmada_rules_config::NO_STATUS;
use wasmada_sandbox::Fault;

use crate::routing::Unrouted;

const WITHHELD: &str = "the message is withheld, since it may quote a Secret";

/// Why a call has no answer. It reads as a message for the plugin's author, whose own file it was about.
#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", self.opening())]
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

impl Failure {
    /// The message for Karmada's Events and for the log.
    pub fn public(&self) -> String {
        self.opening() + &self.cause.public(&self.kind)
    }

    fn opening(&self) -> String {
        let plugin = self.plugin.as_ref().map(|name| format!("plugin {name}: "));
        let (operation, kind) = (self.operation, &self.kind);
        format!(
            "{operation} of {kind} failed: {}",
            plugin.unwrap_or_default()
        )
    }
}

impl Cause {
    /// Whether nothing is wrong: only a failed call can tell Karmada that health is unknown.
    pub fn is_no_verdict(&self) -> bool {
        matches!(self, Self::Fault(Fault::Refused(message)) if message == NO_STATUS)
    }

    /// Without a plugin's own words, if they are about a Secret.
    pub fn public(&self, kind: &Target) -> String {
        match self {
            Self::Fault(Fault::Refused(_) | Fault::Trapped(_)) | Self::Rejected(_)
                if kind.is_secret() =>
            {
                WITHHELD.into()
            }
            _ => self.to_string(),
        }
    }
}
