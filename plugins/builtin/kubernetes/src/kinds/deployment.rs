use wasmada_sdk::prelude::*;
use wasmada_sdk::retention;

use crate::common::{Counters, conditions, workload};

const COUNTERS: Counters = Counters {
    required: &[],
    optional: &[
        "replicas",
        "updatedReplicas",
        "readyReplicas",
        "availableReplicas",
        "unavailableReplicas",
        "terminatingReplicas",
    ],
};

/// The reason of `Progressing` once a rollout is over.
const ROLLED_OUT: &str = "NewReplicaSetAvailable";

pub fn kind() -> Kind {
    workload::scalable("Deployment")
        .retain(retention::native)
        .status(|deployment| workload::report(deployment, &COUNTERS, &[]))
        .aggregate(aggregate)
        .health(workload::is_rolled_out)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    workload::aggregate(status, &COUNTERS)?;

    // `Progressing` is true both during a rollout and after it. Only its reason tells which.
    let progresses = |one: Field| one.key("type") == "Progressing" && one.key("status") == "True";
    let reported = status
        .items("conditions")?
        .into_iter()
        .filter(|one| progresses(*one));
    let reasons = reported.filter_map(|one| one.key("reason").get()?.as_str());
    let under_way = reasons.filter(|reason| *reason != ROLLED_OUT).min();
    let merged = conditions::each(status).find(|one| progresses(one.at("")));
    match (merged, under_way) {
        (Some(merged), Some(reason)) => merged.set("reason", reason),
        _ => Ok(()),
    }
}
