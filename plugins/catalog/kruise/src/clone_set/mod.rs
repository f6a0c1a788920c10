use wasmada_sdk::prelude::*;

use crate::{both_versions, scalable};

const COUNTERS: &[&str] = &[
    "replicas",
    "readyReplicas",
    "availableReplicas",
    "updatedReplicas",
    "updatedReadyReplicas",
    "expectedUpdatedReplicas",
];
const NAMES: &[&str] = &["updateRevision", "currentRevision", "labelSelector"];

pub fn kind() -> Kind {
    scalable::hooks(both_versions("CloneSet"))
        .status(|set| status::summary_with_generations(set, &[COUNTERS, NAMES]))
        .aggregate(aggregate)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    status.tally(COUNTERS)?;
    status.last_text(NAMES)?;
    status.observe_generation()
}
