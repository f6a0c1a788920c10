//! `health`. For `auto`, each part of a status gives a [`Sign`], and the weightiest decides.

mod conditions;
mod counts;

use wasmada_rules_config::Health;
use wasmada_rules_config::conventions::{self, Words};
use wasmada_sdk::prelude::*;

use crate::expression::Cel;
use crate::state::State;

/// What a part of a status says, lightest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Nothing,
    /// Here is where good news would be, and there is none.
    Awaited,
    Good,
    /// Bad news about a detail.
    Doubtful,
    /// The controller's own summary is good, which outweighs details.
    Vouched,
    Bad,
}

/// How far below a status its parts are read.
const DEPTH: usize = 2;

/// Words of fields that are about other times or other objects.
#[rustfmt::skip]
const ELSEWHERE: &[&str] = &[
    "attempts", "backup", "backups", "events", "history", "last", "past", "previous", "provider",
    "recent", "runs", "spec",
];

pub fn judge(rule: &Health<Cel>, object: &Json) -> Result<bool> {
    match rule {
        Health::Auto { status_optional } => Ok(auto(object, *status_optional)),
        Health::Cel(test) => test
            .holds(&[object])
            .or_else(|why| bail!("the health expression {why}")),
    }
}

fn auto(object: &Json, status_optional: bool) -> bool {
    let (status, current) = (
        object.at("status"),
        generation(object.at("metadata.generation")),
    );
    if object.at("metadata.deletionTimestamp").exists() || is_stale(status, current) {
        return false;
    }
    match sign(status, object.at("spec"), current, DEPTH) {
        Sign::Good | Sign::Vouched => true,
        Sign::Doubtful | Sign::Bad => false,
        Sign::Awaited => status_optional,
        Sign::Nothing => status_optional || entries(status).any(|(_, value)| is_filled(value)),
    }
}

/// Whether a status alone has no bad news.
pub fn looks_well(status: &Json) -> bool {
    let sign = sign(Field::new(status), Field::new(&Json::Null), None, 0);
    *status != Json::Null && matches!(sign, Sign::Nothing | Sign::Good | Sign::Vouched)
}

/// A generation, which some controllers write as text.
pub fn generation(field: Field) -> Option<i64> {
    match field.get()? {
        Json::Number(number) => number.as_i64(),
        other => other.as_str()?.parse().ok(),
    }
}

fn is_stale(part: Field, current: Option<i64>) -> bool {
    generation(part.key("observedGeneration")).is_some_and(|observed| Some(observed) < current)
}

fn sign(status: Field, spec: Field, current: Option<i64>, depth: usize) -> Sign {
    let (mut own, mut parts, mut numbers) = (Sign::Nothing, Vec::new(), Vec::new());
    for (key, field) in entries(status) {
        let Some(value) = field.get() else { continue };
        let name = Words::of(key);
        let is_fault = name.ends(&["error", "errors", "message", "msg", "reason"])
            && conventions::is_error(&name)
            && !name.has(ELSEWHERE);
        own = own.max(match value {
            Json::Number(number) => {
                numbers.extend(number.as_i64().map(|number| (name, number)));
                continue;
            }
            Json::Bool(flag) => of_flag(&name, *flag),
            _ if is_fault && is_filled(field) => Sign::Doubtful,
            Json::String(text) if conventions::is_phase(&name) => of_phase(&name, text),
            Json::String(_) => continue,
            _ if name.ends(&["conditions", "condition"]) => conditions::sign(field, current),
            _ => {
                parts.extend((depth > 0 && !name.has(ELSEWHERE)).then_some(field));
                continue;
            }
        });
    }
    own = own.max(counts::sign(&numbers, spec));
    if own == Sign::Bad {
        return own;
    }
    // Beside a summary, a part's generations may well be those of another object.
    let current = current.filter(|_| own != Sign::Vouched);
    let of_part = |part: Field| sign(part, Field::new(&Json::Null), current, depth - 1);
    let of_parts = |part: Field| match part.get() {
        Some(Json::Array(items)) => items.iter().map(|item| of_part(Field::new(item))).max(),
        _ => Some(of_part(part)),
    };
    let weighed = parts
        .into_iter()
        .filter_map(of_parts)
        .map(|sign| match sign {
            Sign::Bad if depth < DEPTH => Sign::Doubtful,
            // One part does not speak for the whole.
            Sign::Good | Sign::Vouched if own == Sign::Awaited => Sign::Nothing,
            Sign::Vouched => Sign::Good,
            sign => sign,
        });
    weighed.fold(own, Sign::max)
}

fn of_phase(name: &Words, phase: &str) -> Sign {
    let qualifiers = [
        "current", "overall", "cluster", "phase", "state", "status", "health", "ready",
    ];
    let is_summary = name.iter().all(|word| qualifiers.contains(&word));
    match (State::of(phase), is_summary) {
        (State::Unfamiliar, true) => Sign::Awaited,
        (State::Unfamiliar, false) => Sign::Nothing,
        (state, true) if state.is_bad() => Sign::Bad,
        (state, false) if state.is_bad() => Sign::Doubtful,
        (State::Done, true) => Sign::Vouched,
        _ => Sign::Good,
    }
}

fn of_flag(name: &Words, flag: bool) -> Sign {
    let name = name.text().trim_start_matches("is ");
    let is_good = matches!(
        name,
        "ready" | "ready to use" | "healthy" | "available" | "synced" | "valid"
    );
    match (is_good, flag) {
        (true, true) => Sign::Good,
        (true, false) => Sign::Bad,
        (false, true) if matches!(name, "failed" | "degraded" | "error") => Sign::Bad,
        (false, _) => Sign::Nothing,
    }
}

fn entries(map: Field<'_>) -> impl Iterator<Item = (&str, Field<'_>)> {
    let entries = map
        .get()
        .and_then(Json::as_object)
        .into_iter()
        .flat_map(|map| map.iter());
    entries.map(|(key, value)| (key, Field::new(value)))
}

fn is_filled(field: Field) -> bool {
    match field.get() {
        Some(Json::String(text)) => !text.is_empty(),
        Some(Json::Array(items)) => !items.is_empty(),
        Some(Json::Object(map)) => !map.is_empty(),
        Some(Json::Number(number)) => number.as_i64() != Some(0),
        other => other.is_some(),
    }
}
