use wasmada_sdk::prelude::*;
use wasmada_sdk::status::Rollout;

use crate::{V1ALPHA1, V1BETA1, scalable, strategy};

const COUNTERS: &[&str] = &[
    "currentNumberScheduled",
    "desiredNumberScheduled",
    "updatedNumberScheduled",
    "numberMisscheduled",
    "numberReady",
    "numberAvailable",
    "numberUnavailable",
];

pub fn v1alpha1() -> Kind {
    kind(V1ALPHA1, "daemonSetHash")
}

pub fn v1beta1() -> Kind {
    kind(V1BETA1, "updateRevision")
}

fn kind(api_version: &str, revision: &'static str) -> Kind {
    Kind::new(api_version, "DaemonSet")
        .dependencies(|set| pod::dependencies(set, set.at("spec.template")))
        .status(move |set| status::summary_with_generations(set, &[COUNTERS, &[revision]]))
        .aggregate(move |status| aggregate(status, revision))
        .health(health)
}

fn aggregate(status: &mut Aggregation, revision: &str) -> Result<()> {
    status.tally(COUNTERS)?;
    status.set(revision, status.last_name(revision)?.unwrap_or_default())?;
    status.observe_generation()
}

fn health(set: &Json) -> Result<bool> {
    let nodes = set.at("status.desiredNumberScheduled").whole()?;
    let rollout = Rollout {
        wanted: nodes,
        pods: nodes,
        updated: set.at("status.updatedNumberScheduled").whole()?,
        available: set.at("status.numberAvailable").whole()?,
        held: strategy::held_daemons(set.at("spec"), nodes)?,
    };
    Ok(scalable::is_rolled_out(set, rollout))
}
