//! Which status of a condition is the bad news, going by the words of its type.

/// What a condition says when it is `True`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polarity {
    /// All is well, as with `Ready`. It holds only if it holds in every member.
    Good,
    /// Something is wrong or unfinished, as with `Degraded`. One member is enough.
    Trouble,
}

/// Faults, and work that is under way. Two words that count only together are written as one.
#[rustfmt::skip]
const TROUBLE: &[&str] = &[
    "abandoned", "abnormal", "aborted", "alarm", "alert", "backoff", "backpressure", "bad",
    "blocked", "breached", "broken", "canceled", "cancelled", "compromised", "conflict",
    "conflicted", "conflicting", "cordoned", "corrupt", "corrupted", "crash", "crashed", "crashing",
    "crashloop", "crashlooping", "creating", "critical", "dangling", "dead", "deadlock", "declined",
    "degradation", "degraded", "deleted", "deleting", "denied", "deploying", "deprecated",
    "desynced", "disabled", "diskfull", "disrupted", "disruption", "diverged", "down", "draining",
    "drift", "drifted", "duplicate", "err", "error", "errored", "evicted", "exceeded", "exception",
    "exhausted", "expanding", "expired", "expiring", "fail", "failed", "failing", "failure",
    "fallback", "fatal", "fault", "faulted", "faulty", "firing", "forbidden", "frequent", "frozen",
    "halted", "hibernated", "hibernating", "hibernation", "hung", "illegal", "impaired", "inactive",
    "initializing", "inprogress", "installing", "interrupted", "irrecoverable", "issue", "issuing",
    "killed", "lagging", "limited", "lost", "malformed", "migrating", "mismatch", "mismatched",
    "missing", "modifying", "needed", "nonrecoverable", "notrecoverable", "offline", "oom",
    "orphan", "orphaned", "outage", "outdated", "outof", "overcommitted", "overdue", "overflow",
    "overlapping", "overloaded", "panic", "paused", "pending", "preempted", "pressure", "problem",
    "processing", "provisioning", "quarantined", "readonly", "rebalancing", "reconciling",
    "recoverable", "recovering", "refused", "rejected", "remaining", "remediated", "remediating",
    "required", "resizing", "restarting", "restoring", "retrying", "revoked", "rolledback",
    "rollingback", "rollingdeployment", "rollingout", "rollingupdate", "saturated", "scaling",
    "shortage", "stale", "stalled", "starting", "starved", "stopped", "stopping", "stuck",
    "suspended", "suspending", "tainted", "terminal", "terminated", "terminating", "throttled",
    "throttling", "timedout", "timeout", "unexpected", "uninstalling", "unknown", "unpacking",
    "unrecoverable", "unused", "updating", "upgrading", "violated", "violation", "vulnerable",
    "waiting", "warning",
];

/// These matter beside a word of trouble, as in `FailureDomainsReady`, and after a prefix, as in
/// `Unready`. A type without any known word is good too.
#[rustfmt::skip]
const GOOD: &[&str] = &[
    "able", "accepted", "accessible", "admitted", "allowed", "applied", "approved", "attached",
    "authenticated", "authorized", "available", "balanced", "bound", "cleared", "compatible",
    "complete", "completed", "compliant", "configured", "connected", "consistent", "created",
    "deployed", "established", "finished", "handled", "healthy", "initialized", "installed",
    "issued", "managed", "met", "ok", "online", "operational", "ownerremediated", "passed",
    "programmed", "provisioned", "reachable", "ready", "reconciled", "recovered", "registered",
    "resolved", "responsive", "running", "safe", "satisfiable", "satisfied", "scalingactive",
    "schedulable", "scheduled", "secure", "stable", "succeeded", "success", "successful",
    "sufficient", "supported", "synced", "synchronized", "tolerant", "trusted", "valid",
    "validated", "verified",
];

const NEGATING_PREFIXES: [&str; 7] = ["un", "in", "dis", "mis", "non", "not", "no"];

impl Polarity {
    /// Reads a type's words. The last that is known to be good or trouble decides, and a
    /// negation turns it round. A type that says nothing either way is good.
    ///
    /// ```
    /// use wasmada_sdk::status::Polarity;
    /// for good in ["Ready", "NoErrors", "FailureDomainsReady", "Whatever"] {
    ///     assert_eq!(Polarity::of(good), Polarity::Good);
    /// }
    /// for trouble in ["NotReady", "Unschedulable", "ErrorOccurred", "WaitingForPodsReady"] {
    ///     assert_eq!(Polarity::of(trouble), Polarity::Trouble);
    /// }
    /// ```
    pub fn of(type_: &str) -> Self {
        Self::known(type_).unwrap_or(Self::Good)
    }

    /// Like [`of`](Self::of), but nothing for a type that says nothing either way.
    pub fn known(type_: &str) -> Option<Self> {
        // What precedes a slash is a domain.
        let words = words(type_.rsplit('/').next().unwrap_or_default());
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        // In `FailedToBecomeReady`, the good word is only what was wanted.
        let ends_clause = |pair: &[&str]| {
            matches!(pair[1], "to" | "for") && Self::of_word(pair[0]) == Some(Self::Trouble)
        };
        let end = words.windows(2).position(ends_clause);
        Self::of_clause(&words[..end.map_or(words.len(), |last| last + 1)])
    }

    fn of_clause(words: &[&str]) -> Option<Self> {
        let decides = |last: usize| {
            let first = last.saturating_sub(1);
            let pair = listed(&words[first..=last].concat()).map(|found| (first, found));
            pair.or_else(|| Some((last, Self::of_word(words[last])?)))
        };
        let found = (0..words.len()).rev().find_map(decides);
        let (place, polarity) = found.unwrap_or((words.len(), Self::Good));
        let negates = |(position, word): (usize, &&str)| match *word {
            "no" | "zero" | "without" => position < place,
            "free" => polarity == Self::Trouble && position == place + 1,
            "non" => position + 1 == place || found.is_none(),
            // `NotAllReady` is negated, and `NotFoundError` is not.
            "not" | "never" | "cannot" if position < place => {
                let filler = |word: &&str| matches!(*word, "yet" | "in" | "under" | "being");
                polarity == Self::Good || words[position + 1..place].iter().all(filler)
            }
            // `ReadyCheckNotRun`
            "not" | "never" | "cannot" | "partially" => polarity == Self::Good,
            _ => false,
        };
        match words.iter().enumerate().any(negates) {
            true => Some(polarity.reversed()),
            false => found.map(|_| polarity),
        }
    }

    fn of_word(word: &str) -> Option<Self> {
        let negated = |prefix| listed(word.strip_prefix(prefix)?).map(Self::reversed);
        listed(word).or_else(|| NEGATING_PREFIXES.into_iter().find_map(negated))
    }

    fn reversed(self) -> Self {
        match self {
            Self::Good => Self::Trouble,
            Self::Trouble => Self::Good,
        }
    }
}

fn listed(word: &str) -> Option<Polarity> {
    let singular = word.strip_suffix('s').unwrap_or(word);
    let has = |list: &[&str]| {
        [word, singular]
            .iter()
            .any(|w| list.binary_search(w).is_ok())
    };
    match (has(GOOD), has(TROUBLE)) {
        (true, _) => Some(Polarity::Good),
        (_, true) => Some(Polarity::Trouble),
        _ => None,
    }
}

/// The words of `PIDPressure`, `In-progress` or `not_ready`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    for part in name.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        for (position, letter) in part.iter().enumerate() {
            let begins = position == 0
                || letter.is_ascii_uppercase()
                    && (!part[position - 1].is_ascii_uppercase()
                        || part.get(position + 1).is_some_and(u8::is_ascii_lowercase));
            let letter = char::from(letter.to_ascii_lowercase());
            match words.last_mut() {
                Some(word) if !begins => word.push(letter),
                _ => words.push(letter.into()),
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_lists_are_sorted_for_searching() {
        assert!(super::GOOD.is_sorted() && super::TROUBLE.is_sorted());
    }
}
