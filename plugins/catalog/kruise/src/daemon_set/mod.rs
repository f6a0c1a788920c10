use wasmada_sdk::prelude::*;

use crate::scalable::rolled_out;

const COUNTERS: &[&str] = &[
    "currentNumberScheduled",
    "desiredNumberScheduled",
    "updatedNumberScheduled",
    "numberMisscheduled",
    "numberReady",
    "numberAvailable",
    "numberUnavailable",
];
const HASH: &str = "daemonSetHash";

pub fn kind() -> Kind {
    Kind::new("apps.kruise.io/v1alpha1", "DaemonSet")
        .dependencies(|set| pod::dependencies(set, set.at("spec.template")))
        .status(|set| status::summary_with_generations(set, &[COUNTERS, &[HASH]]))
        .aggregate(aggregate)
        .health(health)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    status.tally(COUNTERS)?;
    status.set(HASH, status.last_name(HASH)?.unwrap_or_default())?;
    status.observe_generation()
}

fn health(set: &Json) -> Result<bool> {
    let (wanted, updated) = (
        "status.desiredNumberScheduled",
        "status.updatedNumberScheduled",
    );
    rolled_out(set, wanted, updated, "status.numberAvailable")
}
