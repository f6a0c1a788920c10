use wasmada_sdk::prelude::*;

use crate::common::{Counters, workload};

const COUNTERS: Counters = Counters {
    required: &["replicas"],
    optional: &[
        "fullyLabeledReplicas",
        "readyReplicas",
        "availableReplicas",
        "terminatingReplicas",
    ],
};

pub fn kind() -> Kind {
    workload::scalable("ReplicaSet")
        .status(|set| workload::report(set, &COUNTERS, &[]))
        .aggregate(|status| workload::aggregate(status, &COUNTERS))
        .health(|set| workload::has_reached(set, &["spec.replicas", "status.availableReplicas"]))
}
