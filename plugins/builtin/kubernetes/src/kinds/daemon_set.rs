use wasmada_sdk::prelude::*;
use wasmada_sdk::status::Rollout;

use crate::common::{Counters, number, workload};

const COUNTERS: Counters = Counters {
    required: &[
        "currentNumberScheduled",
        "desiredNumberScheduled",
        "numberMisscheduled",
        "numberReady",
    ],
    optional: &[
        "updatedNumberScheduled",
        "numberAvailable",
        "numberUnavailable",
    ],
};

pub fn kind() -> Kind {
    Kind::new("apps/v1", "DaemonSet")
        .dependencies(workload::dependencies)
        .status(|set| workload::report(set, &COUNTERS, &[]))
        .aggregate(|status| workload::aggregate(status, &COUNTERS))
        .health(health)
}

fn health(set: &Json) -> Result<bool> {
    // The controller counts nodes, each by its oldest pod, so a surge adds nothing to the counts.
    let nodes = number(set.at("status.desiredNumberScheduled"))?;
    let rollout = Rollout {
        wanted: nodes,
        pods: nodes,
        updated: number(set.at("status.updatedNumberScheduled"))?,
        available: number(set.at("status.numberAvailable"))?,
        held: workload::held(set)?,
    };
    Ok(workload::is_observed(set)? && rollout.is_over())
}
