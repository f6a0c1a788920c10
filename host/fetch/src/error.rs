//! Why a transfer failed, and what that means for trying again.

use std::time::Duration;

/// The outermost context of every failed transfer. Get it with [`anyhow::Error::downcast_ref`].
#[derive(Debug, thiserror::Error)]
#[error("{what}")]
pub struct Error {
    what: String,
    permanent: bool,
    retry_after: Option<Duration>,
}

impl Error {
    pub(crate) fn around(cause: anyhow::Error, what: String) -> anyhow::Error {
        let (permanent, retry_after) = (!Failure::may_pass(&cause), Failure::retry_after(&cause));
        cause.context(Self {
            what,
            permanent,
            retry_after,
        })
    }

    /// Whether asking again soon will not help: someone must first change the module, the
    /// login or a setting.
    pub fn is_permanent(&self) -> bool {
        self.permanent
    }

    /// How long the server asked to be left alone, up to 15 minutes.
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }
}

/// The causes that decide whether to try again, and whether the cache may answer instead.
/// Any other is permanent, and leaves the cache alone.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0}")]
    Away(String),
    /// The server is away, and has said for how long.
    #[error("{0}; it asks for a pause of {pause}", pause = humantime::format_duration(*.1))]
    Busy(String, Duration),
    /// The server is away, or listens only on the port for plain HTTP.
    #[error("{0}")]
    Unconnected(String),
    #[error("{0}")]
    WithoutTls(String),
    #[error("{0}")]
    Untrusted(String),
    #[error("{0}")]
    Denied(String),
    #[error("{0}")]
    Missing(String),
}

impl Failure {
    /// Whether the same request may well succeed in a moment.
    pub(crate) fn may_pass(error: &anyhow::Error) -> bool {
        matches!(
            error.downcast_ref(),
            Some(Self::Away(_) | Self::Busy(..) | Self::Unconnected(_))
        )
    }

    /// Whether the server gave no verdict.
    pub(crate) fn is_outage(error: &anyhow::Error) -> bool {
        let unheard = matches!(
            error.downcast_ref(),
            Some(Self::WithoutTls(_) | Self::Untrusted(_))
        );
        unheard || Self::may_pass(error)
    }

    pub(crate) fn retry_after(error: &anyhow::Error) -> Option<Duration> {
        match error.downcast_ref()? {
            Self::Busy(_, pause) => Some(*pause),
            _ => None,
        }
    }
}
