//! What conditions say of health.

use wasmada_rules_config::conventions::Words;
use wasmada_sdk::prelude::*;
use wasmada_sdk::status::Polarity;

use super::{Sign, entries, is_stale};
use crate::state::{PAUSED, State};

/// The types with which a controller sums up.
const SUMMARIES: &[&str] = &[
    "ready",
    "available",
    "healthy",
    "succeeded",
    "complete",
    "completed",
];

/// The types that must not be false, whatever the summary says.
#[rustfmt::skip]
const ESSENTIAL: &[&str] = &[
    "accepted", "established", "programmed", "reconciled", "resolved refs", "synced", "valid",
];

/// Words of trouble that is advice, or that a user asked for.
const HARMLESS: &[&str] = &["deprecated", "disabled", "limited", "warning", "warnings"];

/// For a list of conditions, a map of them by type, or a single one.
pub fn sign(conditions: Field, current: Option<i64>) -> Sign {
    let all: Vec<_> = match conditions.get() {
        Some(Json::Array(items)) => items.iter().map(|item| ("", Field::new(item))).collect(),
        _ if conditions.key("status").exists() => vec![("", conditions)],
        _ => entries(conditions).collect(),
    };
    let observes = |(_, one): &&(&str, Field)| one.key("observedGeneration").exists();
    let mut dated = all.iter().filter(observes).peekable();
    if dated.peek().is_some() && dated.all(|(_, one)| is_stale(*one, current)) {
        return Sign::Bad;
    }
    // Some controllers append to the list, so the last of a type is the one that holds.
    let mut latest = std::collections::BTreeMap::new();
    latest.extend(
        all.iter()
            .map(|&(key, one)| (text(one, "type").unwrap_or(key), one)),
    );
    let is_ready = latest
        .get("Ready")
        .is_some_and(|one| holds(*one) == Some(true));
    let signs = latest
        .into_iter()
        .map(|(type_, one)| of_one(type_, one, current, is_ready));
    signs.fold(Sign::Awaited, Sign::max)
}

fn of_one(type_: &str, condition: Field, current: Option<i64>, is_ready: bool) -> Sign {
    let (name, holds) = (Words::of(type_), holds(condition));
    let reason = || State::of(text(condition, "reason").unwrap_or_default());
    if !condition.key("status").exists() {
        return Sign::Nothing;
    }
    if SUMMARIES.contains(&name.text()) {
        return match holds {
            Some(true) if !is_stale(condition, current) => Sign::Vouched,
            // What serves need not have finished.
            _ if !["ready", "available", "healthy"].contains(&name.text()) => Sign::Doubtful,
            _ => Sign::Bad,
        };
    }
    if ESSENTIAL.contains(&name.text()) {
        return match holds {
            Some(true) => Sign::Good,
            Some(false) => Sign::Bad,
            None => Sign::Doubtful,
        };
    }
    if name.has(PAUSED) || name.has(HARMLESS) {
        return Sign::Nothing;
    }
    // A Deployment's stays true after the rollout, and turns false when that fails.
    if name.ends(&["progressing"]) {
        return match (holds, reason()) {
            (Some(false), State::Failed | State::Troubled) => Sign::Bad,
            (Some(true), _) if text(condition, "reason").is_some_and(is_arrival) => Sign::Good,
            (Some(true), _) if !is_ready => Sign::Bad,
            _ => Sign::Nothing,
        };
    }
    match (Polarity::known(type_), holds) {
        (Some(Polarity::Trouble), Some(true)) => Sign::Bad,
        (Some(Polarity::Trouble), Some(false)) if name.has(&["error", "errors", "degraded"]) => {
            Sign::Good
        }
        (Some(Polarity::Trouble), _) => Sign::Nothing,
        (Some(Polarity::Good), Some(true)) => Sign::Good,
        (Some(Polarity::Good), _) => Sign::Doubtful,
        (None, Some(true)) if State::of(type_).max(reason()) >= State::Working => Sign::Good,
        (None, Some(false) | None) if reason().is_bad() => Sign::Doubtful,
        (None, _) => Sign::Nothing,
    }
}

fn is_arrival(reason: &str) -> bool {
    Polarity::known(reason) == Some(Polarity::Good)
}

fn holds(condition: Field) -> Option<bool> {
    match condition.key("status").get()? {
        Json::Bool(holds) => Some(*holds),
        other => other.as_str()?.to_ascii_lowercase().parse().ok(),
    }
}

fn text<'a>(condition: Field<'a>, key: &str) -> Option<&'a str> {
    condition.key(key).get()?.as_str()
}
