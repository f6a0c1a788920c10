use wasmada_sdk::prelude::*;

const COUNTERS: [&str; 6] = [
    "replicas",
    "readyReplicas",
    "availableReplicas",
    "updatedReplicas",
    "updatedReadyReplicas",
    "expectedUpdatedReplicas",
];
const NAMES: [&str; 3] = ["updateRevision", "currentRevision", "labelSelector"];

pub fn kind() -> Kind {
    Kind::new("apps.kruise.io/v1alpha1", "CloneSet")
        .replicas(|set| Replicas::read(set.at("spec.replicas"), set.at("spec.template")))
        .revise(|set, count| set.set("spec.replicas", count))
        .dependencies(|set| pod::dependencies(set, set.at("spec.template")))
        .status(|set| status::report_with_generations(set, COUNTERS.iter().chain(&NAMES)))
        .aggregate(aggregate)
        .health(health)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    status.sum(COUNTERS)?;
    status.last_text(NAMES)?;
    status.observe_generation()
}

fn health(set: &Json) -> Result<bool> {
    let count = |path| set.at(path).int().map(Option::unwrap_or_default);
    let updated = count("status.updatedReplicas")?;
    Ok(status::is_current(set)
        && updated >= count("spec.replicas")?
        && count("status.availableReplicas")? >= updated)
}
