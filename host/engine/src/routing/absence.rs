//! Which calls must not be answered while a plugin is loading, or has failed to.
//!
//! The rule is that a call gets no other answer than it would with the plugin. Where only the
//! missing module knows its kinds, a plugin that names the call's kind goes on answering, since
//! otherwise one bad file would stop every call. One that takes any kind does not.
//! `builtin:auto` would have given way, so it is missed only where nothing else answers.

use std::cmp::Reverse;

use wasmada_core::operation::Operation;
use wasmada_core::target::Target;

use super::{Entry, Row, State, Unrouted};

/// Fails if `rows` should not answer a call without this plugin's latest version.
pub(super) fn allows(
    entry: &Entry,
    kind: &Target,
    operation: Operation,
    rows: &[&Row],
) -> Result<(), Unrouted> {
    let claims = &entry.claims;
    if claims.defers() && !(rows.is_empty() && claims.cover(kind, operation)) {
        return Ok(());
    }
    // Its last good version stands for it.
    if rows.iter().any(|row| *row.plugin.name == entry.name) {
        return Ok(());
    }
    let by_any_kind = rows.iter().all(|row| row.route.target.is_any_kind());
    let would_answer = |target: &Target| match rows {
        [winner] if !operation.composes() => {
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
        State::Loading if missed || rows.is_empty() && may_come_to_serve(entry, kind) => {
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
