use wasmada_sdk::prelude::*;

use crate::common::{Counters, members, workload};

const COUNTERS: Counters = Counters {
    required: &["replicas", "availableReplicas"],
    optional: &["readyReplicas", "currentReplicas", "updatedReplicas"],
};
const REVISIONS: [&str; 2] = ["currentRevision", "updateRevision"];

pub fn kind() -> Kind {
    workload::scalable("StatefulSet")
        .dependencies(dependencies)
        .status(|set| workload::report(set, &COUNTERS, &REVISIONS))
        .aggregate(aggregate)
        .health(workload::is_rolled_out)
}

fn dependencies(set: &Json) -> Result<Vec<Dependency>> {
    let mut found = References::default();
    found.stateful_pods(set.at("spec"))?;
    found.beside(set)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    workload::aggregate(status, &COUNTERS)?;

    // Clients take a rollout to be over when the two revisions are equal, so a member in which
    // they differ speaks for all.
    let [current, update] = REVISIONS;
    let rolling = status
        .members
        .iter()
        .filter(|one| one.at(current) != one.at(update));
    match rolling.min_by_key(|one| &one.cluster) {
        Some(member) => REVISIONS
            .iter()
            .try_for_each(|name| status.put(name, member.at(name).name()?)),
        None => members::keep_agreed(status, &REVISIONS),
    }
}
