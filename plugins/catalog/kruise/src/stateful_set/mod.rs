use wasmada_sdk::prelude::*;

use crate::{V1ALPHA1, V1BETA1, scalable};

const COUNTERS: &[&str] = &[
    "replicas",
    "readyReplicas",
    "availableReplicas",
    "currentReplicas",
    "updatedReplicas",
];
const REVISIONS: &[&str] = &["updateRevision", "currentRevision"];

pub fn v1alpha1() -> Kind {
    kind(V1ALPHA1, &[])
}

pub fn v1beta1() -> Kind {
    kind(V1BETA1, &["updatedReadyReplicas"])
}

fn kind(api_version: &str, more: &'static [&str]) -> Kind {
    scalable::hooks(Kind::new(api_version, "StatefulSet"))
        .status(move |set| status::summary_with_generations(set, &[COUNTERS, more, REVISIONS]))
        .aggregate(move |status| aggregate(status, more))
}

fn aggregate(status: &mut Aggregation, more: &[&str]) -> Result<()> {
    status.tally(&[COUNTERS, more].concat())?;
    for revision in REVISIONS {
        status.set(revision, status.last_name(revision)?.unwrap_or_default())?;
    }
    status.observe_generation()
}
