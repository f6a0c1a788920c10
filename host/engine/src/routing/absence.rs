//! Which calls must not be answered while a plugin is loading, or has failed to.
//!
//! The rule is that a call gets no other answer than it would with the plugin. Where only the
//! missing module knows its kinds, a plugin that names the call's kind goes on answering, since
//! otherwise one bad file would stop every call. One that takes any kind does not.
//! `builtin:auto` is missed where it would have answered, alone or beneath another plugin.

use std::cmp::Reverse;

use wasmada_core::operation::Operation;
use wasmada_core::target::Target;

use super::rows::Candidates;
use super::{Chain, Entry, State, Unrouted};

/// Fails if a chain should not answer a call without this plugin's latest version.
pub(super) fn allows(
    entry: &Entry,
    kind: &Target,
    operation: Operation,
    found: &Candidates,
    chain: &Chain,
) -> Result<(), Unrouted> {
    let claims = &entry.claims;
    if claims.is_auto {
        let is_wanted = chain.wants_guess && found.guess.is_none() && claims.cover(kind, operation);
        // Nothing is lost with guesses that have never been made.
        if !is_wanted || claims.has_never_served && !found.is_empty() {
            return Ok(());
        }
    }
    // Its last good version stands for it.
    if chain.plugins().any(|plugin| *plugin.name == entry.name) {
        return Ok(());
    }
    let rows = &found.winners[..];
    let by_any_kind = rows.iter().all(|row| row.route.target.is_any_kind());
    let would_answer = |target: &Target| match rows {
        [winner] if !operation.composes() && !claims.is_auto => {
            let (theirs, name) = (&winner.route.target, &*winner.plugin.name);
            (target.exactness(), Reverse(&*entry.name)) > (theirs.exactness(), Reverse(name))
                // A module of several kinds keeps its exact routes under a wildcard.
                || target.is_any_kind() && by_any_kind
        }
        _ => true,
    };
    let mut targets = claims.targets.iter();
    let missed = claims.operations.contains(&operation)
        && match claims.targets.is_empty() {
            true => by_any_kind && !rows.is_empty(),
            false => targets.any(|target| target.covers(kind) && would_answer(target)),
        };
    match &entry.state {
        // Any plugin that is loading may turn out to serve what nothing serves yet.
        State::Loading if missed || found.is_empty() && may_come_to_serve(entry, kind) => {
            Err(Unrouted::Loading(entry.name.clone()))
        }
        State::Failed(cause) if missed => Err(Unrouted::Broken {
            plugin: entry.name.clone(),
            cause: match claims.targets.is_empty() {
                true => format!("{cause}; without spec.targets, it may be meant for any kind"),
                false => cause.clone(),
            },
        }),
        _ => Ok(()),
    }
}

fn may_come_to_serve(entry: &Entry, kind: &Target) -> bool {
    let targets = &entry.claims.targets;
    targets.is_empty() || targets.iter().any(|target| target.covers(kind))
}
