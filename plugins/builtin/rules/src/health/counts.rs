//! Ready against desired counts.

use wasmada_rules_config::conventions::Words;
use wasmada_sdk::prelude::*;

use super::Sign;

const READY: &[&str] = &["ready", "available", "healthy", "updated"];
const WANTED: &[&str] = &["desired", "expected", "total"];
const LACKING: &[&str] = &["unavailable", "unready", "unhealthy"];
const FILLERS: &[&str] = &["count", "num", "number", "of", "scheduled", "current"];

/// What there are several of, where a status has the bare word `ready`.
const UNITS: &[&str] = &["", "replicas", "size", "instances"];

/// For the whole numbers of a status.
pub fn sign(numbers: &[(Words, i64)], spec: Field) -> Sign {
    let goals = Vec::from_iter(numbers.iter().filter_map(Goal::of));
    let of_number = |(name, count): &(Words, i64)| {
        if name.has(LACKING) && !name.has(&["max"]) {
            return if *count > 0 { Sign::Bad } else { Sign::Nothing };
        }
        if !name.has(READY) {
            let is_goal = name.has(&["desired", "expected"]) || name.text() == "replicas";
            return if is_goal && *count > 0 {
                Sign::Awaited
            } else {
                Sign::Nothing
            };
        }
        match wanted(&unit(name), &goals, spec) {
            Some(wanted) if *count < wanted => Sign::Bad,
            Some(_) if !name.has(&["updated"]) => Sign::Good,
            _ => Sign::Nothing,
        }
    };
    numbers.iter().map(of_number).max().unwrap_or(Sign::Nothing)
}

/// What a number counts: `nodes` for `availableNodes`.
fn unit(name: &Words) -> String {
    let is_unit = |word: &&str| {
        ![READY, WANTED, FILLERS]
            .iter()
            .any(|list| list.contains(word))
    };
    name.iter().filter(is_unit).collect()
}

/// A number that may say how many there should be.
struct Goal {
    unit: String,
    is_total: bool,
    count: i64,
}

impl Goal {
    fn of((name, count): &(Words, i64)) -> Option<Self> {
        let unit = (!name.has(READY)).then(|| unit(name))?;
        (name.has(WANTED) || !name.has(&["current"]) && !unit.is_empty()).then(|| Self {
            unit,
            is_total: name.has(&["total"]),
            count: *count,
        })
    }
}

/// The most that the spec or the status asks for. What is merely available, like free addresses
/// of a total, is not asked for.
fn wanted(of: &str, goals: &[Goal], spec: Field) -> Option<i64> {
    let units = if of.is_empty() { UNITS } else { &[of][..] };
    let takes_total = ["", "replicas", "pods", "nodes", "instances"].contains(&of);
    let stated = goals
        .iter()
        .filter(|goal| units.contains(&&*goal.unit) && (takes_total || !goal.is_total))
        .map(|goal| goal.count);
    let asked = units
        .iter()
        .filter_map(|unit| spec.key(unit).int().ok().flatten());
    stated.chain(asked).max()
}
