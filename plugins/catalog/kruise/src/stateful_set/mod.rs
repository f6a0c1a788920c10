use wasmada_sdk::prelude::*;

use crate::scalable;

const COUNTERS: &[&str] = &[
    "replicas",
    "readyReplicas",
    "availableReplicas",
    "currentReplicas",
    "updatedReplicas",
    "updatedReadyReplicas",
];
const REVISIONS: &[&str] = &["updateRevision", "currentRevision"];

pub fn kind() -> Kind {
    scalable::kind("apps.kruise.io/v1beta1", "StatefulSet")
        .status(|set| status::summary_with_generations(set, &[COUNTERS, REVISIONS]))
        .aggregate(aggregate)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    status.tally(COUNTERS)?;
    for revision in REVISIONS {
        status.set(revision, status.last_name(revision)?.unwrap_or_default())?;
    }
    status.observe_generation()
}
