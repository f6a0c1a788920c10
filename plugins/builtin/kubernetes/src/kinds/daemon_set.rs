use wasmada_sdk::prelude::*;

use crate::common::{Counters, workload};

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

const ROLLOUT: &[&str] = &[
    "status.desiredNumberScheduled",
    "status.updatedNumberScheduled",
    "status.numberAvailable",
];

pub fn kind() -> Kind {
    Kind::new("apps/v1", "DaemonSet")
        .dependencies(workload::dependencies)
        .status(|set| workload::report(set, &COUNTERS, &[]))
        .aggregate(|status| workload::aggregate(status, &COUNTERS))
        .health(|set| workload::has_reached(set, ROLLOUT))
}
