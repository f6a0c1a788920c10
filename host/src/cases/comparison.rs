//! Two sets of plugins, side by side on the same calls.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::judge::{self, Difference, Rules};
use super::{Outputs, outputs};
use crate::interpreter::{Call, Failure, Interpreter};
use crate::operation::Operation;
use crate::routing::Unrouted;

/// How often a call is made while the clock may be what tells its answers apart.
const ATTEMPTS: usize = 4;

/// A comparison that is under way.
pub struct Comparison<'a> {
    pub sides: [&'a Interpreter; 2],
    pub operations: BTreeMap<Operation, Tally>,
}

/// What came of one operation's calls.
#[derive(Default)]
pub struct Tally {
    pub same: usize,
    pub different: usize,
    pub both_failed: usize,
    /// The time that each side took over each call that both answered.
    times: [Vec<Duration>; 2],
}

/// What came of one call.
pub enum Outcome {
    /// Neither side is for it.
    Unserved,
    Same,
    Differs(Difference),
    /// Why each side that gave no answer gave none.
    Failed([Option<Box<Failure>>; 2]),
}

impl<'a> Comparison<'a> {
    pub fn new(sides: [&'a Interpreter; 2]) -> Self {
        let operations = BTreeMap::new();
        Self { sides, operations }
    }

    /// Makes a call on both sides, and counts it.
    pub async fn add(&mut self, call: &Call, rules: &Rules) -> Result<Outcome> {
        let operation = call.question.operation();
        let is_unserved = |side: &&Interpreter| {
            let table = side.registry.table();
            matches!(table.route(&call.kind, operation), Err(Unrouted::Unserved))
        };
        if self.sides.iter().all(is_unserved) {
            return Ok(Outcome::Unserved);
        }
        let mut attempts = 0;
        let (outcome, times) = loop {
            let second = current_second();
            let (left, left_time) = timed(self.sides[0], call).await?;
            let (right, right_time) = timed(self.sides[1], call).await?;
            let outcome = match (left, right) {
                (Ok(left), Ok(right)) => {
                    judge::compare(&left, &right, rules).map_or(Outcome::Same, Outcome::Differs)
                }
                (left, right) => Outcome::Failed([left.err(), right.err()]),
            };
            attempts += 1;
            // Two plugins that stamp a condition with the time agree only within one second.
            let may_be_the_clock =
                matches!(outcome, Outcome::Differs(_)) && second != current_second();
            if !may_be_the_clock || attempts == ATTEMPTS {
                break (outcome, [left_time, right_time]);
            }
        };
        let tally = self.operations.entry(operation).or_default();
        match outcome {
            Outcome::Same => tally.same += 1,
            Outcome::Failed([Some(_), Some(_)]) => tally.both_failed += 1,
            _ => tally.different += 1,
        }
        if !matches!(outcome, Outcome::Failed(_)) {
            (tally.times.iter_mut().zip(times)).for_each(|(all, time)| all.push(time));
        }
        Ok(outcome)
    }
}

impl Tally {
    /// Each side's median time, if both ever answered.
    pub fn medians(&self) -> [Option<Duration>; 2] {
        self.times.clone().map(|mut times| {
            times.sort();
            times.get(times.len() / 2).copied()
        })
    }
}

async fn timed(
    side: &Interpreter,
    call: &Call,
) -> Result<(Result<Outputs, Box<Failure>>, Duration)> {
    let started = Instant::now();
    let result = side.interpret(call).await;
    let time = started.elapsed();
    Ok(match result {
        Ok(answer) => (Ok(outputs::of(call, &answer)?), time),
        Err(failure) => (Err(failure), time),
    })
}

fn current_second() -> Option<u64> {
    Some(SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs())
}
