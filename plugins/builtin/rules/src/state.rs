//! What the words of a phase say.

use wasmada_rules_config::conventions::Words;
use wasmada_sdk::status::Polarity;

/// How things stand, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Failed,
    Troubled,
    /// On its way to some other state.
    Busy,
    /// None of its words is known.
    Unfamiliar,
    /// At rest because a user said so.
    Paused,
    Working,
    Done,
}

#[rustfmt::skip]
const FAILED: &[&str] = &[
    "aborted", "crash", "crashed", "err", "error", "errored", "errors", "fail", "failed",
    "failing", "failure", "fatal", "invalid", "red",
];
#[rustfmt::skip]
const TROUBLED: &[&str] = &[
    "already", "delayed", "detached", "false", "inconclusive", "orange", "partial", "retry",
    "rollback", "shut", "shutdown", "superseded", "yellow",
];
#[rustfmt::skip]
const BUSY: &[&str] = &[
    "init", "initial", "initialization", "inprogress", "inqueue", "new", "planned", "progress",
    "queue", "queued", "requested", "scheduled", "submitted", "unknown", "wait",
];
pub const PAUSED: &[&str] = &["hibernated", "hibernation", "paused", "suspended"];
/// Those that end in -ing are not on the way to anything.
#[rustfmt::skip]
const WORKING: &[&str] = &[
    "active", "alive", "current", "enabled", "executed", "exists", "exported", "generated", "good",
    "green", "happy", "idle", "insync", "latest", "listening", "live", "loaded", "normal",
    "passing", "processed", "promoted", "published", "replicating", "running", "sent", "serving",
    "signed", "standby", "started", "streaming", "true", "up", "updated", "upgraded", "uptodate",
    "working",
];
#[rustfmt::skip]
const DONE: &[&str] = &[
    "complete", "completed", "done", "finished", "succeed", "succeeded", "success", "successful",
    "successfully",
];

impl State {
    pub fn of(phase: &str) -> Self {
        let phase = &phase[..phase.floor_char_boundary(200)];
        let (words, polarity) = (Words::of(phase), Polarity::known(phase));
        let negated = words.has(&["no", "not", "without"]);
        let is_under_way = |word: &str| {
            word.ends_with("ing")
                && !WORKING.contains(&word)
                && !matches!(word, "missing" | "warning")
        };
        // In `ProvisioningSucceeded`, the work is over.
        let is_over = polarity == Some(Polarity::Good)
            && !words.iter().next_back().is_some_and(is_under_way)
            && !words
                .iter()
                .next()
                .is_some_and(|first| is_under_way(first) && !words.ends(DONE));
        match polarity {
            Some(Polarity::Good) if negated => Self::Working,
            _ if words.has(FAILED) => Self::Failed,
            _ if words.has(PAUSED) && !negated => Self::Paused,
            _ if words.has(BUSY) || words.iter().any(is_under_way) && !is_over => Self::Busy,
            Some(Polarity::Trouble) => Self::Troubled,
            _ if words.has(TROUBLED) => Self::Troubled,
            _ if words.has(DONE) => Self::Done,
            Some(Polarity::Good) => Self::Working,
            None if words.has(WORKING) || words.text().ends_with("in sync") => Self::Working,
            None => Self::Unfamiliar,
        }
    }

    pub fn is_bad(self) -> bool {
        self < Self::Unfamiliar
    }
}

#[cfg(test)]
mod tests {
    use super::State::{self, *};

    #[test]
    fn a_phase_is_read_by_its_words() {
        for (state, phases) in [
            (
                Failed,
                &["Failed", "ConfigError", "PartiallyFailed", "red"][..],
            ),
            (
                Troubled,
                &["Degraded", "NotReady", "UNHEALTHY", "OutOfSync", "NotFound"],
            ),
            (
                Busy,
                &[
                    "Pending",
                    "ApplyingChanges",
                    "Setting up primary",
                    "WaitingForReady",
                ],
            ),
            (Unfamiliar, &["Blue", ""]),
            (Paused, &["Suspended"]),
            (
                Working,
                &["Running", "Cluster in healthy state", "Bound", "NoErrors"],
            ),
            (Done, &["Succeeded", "ProvisioningCompleted"]),
        ] {
            for phase in phases {
                assert_eq!(State::of(phase), state, "{phase}");
            }
        }
    }
}
