//! Ready against desired counts.

use std::collections::BTreeMap;

use wasmada_rules_config::conventions::Words;
use wasmada_sdk::prelude::*;

use super::Sign;

const READY: &[&str] = &["ready", "available", "healthy", "updated"];
const WANTED: &[&str] = &["desired", "expected", "total"];
const LACKING: &[&str] = &["unavailable", "unready", "unhealthy"];
const FILLERS: &[&str] = &["count", "num", "number", "of", "scheduled", "current"];

/// What there are several of, where a status has the bare word `ready`.
const UNITS: &[&str] = &["", "replicas", "size", "instances"];

pub fn is_lacking(name: &Words) -> bool {
    (name.has(LACKING) || name.text().contains("not ready")) && !name.has(&["max"])
}

/// For the whole numbers of a status.
pub fn sign(numbers: &[(Words, i64)], spec: Field) -> Sign {
    let mut goals = BTreeMap::new();
    for goal in numbers.iter().filter_map(Goal::of) {
        let most = goals.entry(goal.unit).or_insert(goal.count);
        *most = goal.count.max(*most);
    }
    let of_number = |(name, count): &(Words, i64)| {
        if is_lacking(name) {
            return if *count > 0 { Sign::Bad } else { Sign::Nothing };
        }
        if !name.has(READY) {
            let is_replicas = name.text() == "replicas";
            return match () {
                () if is_replicas && spec.key("replicas").int().ok().flatten() > Some(*count) => {
                    Sign::Doubtful
                }
                () if (is_replicas || name.has(&["desired", "expected"])) && *count > 0 => {
                    Sign::Awaited
                }
                () => Sign::Nothing,
            };
        }
        match (wanted(&unit(name), &goals, spec), name.has(&["updated"])) {
            (Some(wanted), true) if *count < wanted.saturating_sub(held(spec, wanted)) => Sign::Bad,
            (Some(wanted), false) if *count < wanted => Sign::Bad,
            (Some(_), false) => Sign::Good,
            _ => Sign::Nothing,
        }
    };
    numbers.iter().map(of_number).max().unwrap_or(Sign::Nothing)
}

/// A rollout is not over while the pods are of an older revision, however ready they are.
pub fn of_revisions(status: Field, spec: Field) -> Sign {
    let [current, update] = ["currentRevision", "updateRevision"].map(|key| status.key(key).name());
    let is_counted = status.key("updatedReplicas").exists();
    match (current, update) {
        (Ok(Some(current)), Ok(Some(update)))
            if current != update && !is_counted && held(spec, 1) == 0 =>
        {
            Sign::Bad
        }
        _ => Sign::Nothing,
    }
}

/// How many of those wanted the spec keeps from being updated.
fn held(spec: Field, wanted: i64) -> i64 {
    let of_strategy = |strategy: Field| {
        let places = [strategy, strategy.key("rollingUpdate")];
        let is_paused = |place: &Field| place.key("paused").bool() == Ok(Some(true));
        let is_by_hand = strategy == "OnDelete" || strategy.key("type") == "OnDelete";
        if is_by_hand || places.iter().chain([&spec]).any(is_paused) {
            return Some(wanted);
        }
        match places.iter().find_map(|it| it.key("partition").get())? {
            Json::Number(count) => count.as_i64(),
            other => {
                let percent: i64 = other.as_str()?.strip_suffix('%')?.parse().ok()?;
                Some(wanted.saturating_mul(percent).saturating_add(99) / 100)
            }
        }
    };
    let strategies = ["updateStrategy", "strategy"].map(|key| spec.key(key));
    strategies
        .into_iter()
        .filter_map(of_strategy)
        .fold(0, i64::max)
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
    count: i64,
}

impl Goal {
    /// What is merely available, like free addresses of a total, is not asked for.
    fn of((name, count): &(Words, i64)) -> Option<Self> {
        let unit = (!name.has(READY)).then(|| unit(name))?;
        let takes_total = ["", "replicas", "pods", "nodes", "instances"].contains(&&*unit);
        let is_goal = name.has(WANTED) || !name.has(&["current"]) && !unit.is_empty();
        (is_goal && (takes_total || !name.has(&["total"]))).then_some(Self {
            unit,
            count: *count,
        })
    }
}

/// The most that the spec or the status asks for.
fn wanted(of: &str, goals: &BTreeMap<String, i64>, spec: Field) -> Option<i64> {
    let units = if of.is_empty() { UNITS } else { &[of][..] };
    let stated = units.iter().filter_map(|unit| goals.get(*unit).copied());
    let asked = (units.iter()).filter_map(|unit| spec.key(unit).int().ok().flatten());
    stated.chain(asked).max()
}
