use wasmada_sdk::prelude::*;

use crate::scalable;

const COUNTERS: &[&str] = &[
    "replicas",
    "readyReplicas",
    "updatedReplicas",
    "availableReplicas",
    "unavailableReplicas",
];
const SUBSETS: [&str; 4] = [
    "statefulSetTemplate",
    "advancedStatefulSetTemplate",
    "cloneSetTemplate",
    "deploymentTemplate",
];

pub fn kind() -> Kind {
    scalable::kind("apps.kruise.io/v1alpha1", "UnitedDeployment")
        .replicas(|united| scalable::replicas(united, pod_template(united)))
        .dependencies(|united| pod::dependencies(united, pod_template(united)))
        .status(|united| status::summary_with_generations(united, &[COUNTERS, &["conditions"]]))
        .aggregate(aggregate)
        .health(health)
}

/// It lies inside the template of whichever workload the subsets are made of.
fn pod_template(united: &Json) -> Field<'_> {
    let template = united.at("spec.template");
    let subset = SUBSETS
        .iter()
        .map(|key| template.key(key))
        .find(|subset| subset.exists());
    subset.map_or(template, |subset| subset.at("spec.template"))
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    status.tally(COUNTERS)?;
    status.merge_conditions("conditions")?;
    status.observe_generation()
}

fn health(united: &Json) -> Result<bool> {
    // Kruise itself counts only the ready pods of this kind.
    let available = match united.at("status.availableReplicas").exists() {
        true => "status.availableReplicas",
        false => "status.readyReplicas",
    };
    Ok(united.at("metadata").exists()
        && united.at("spec").exists()
        && scalable::rolled_out(united, "spec.replicas", "status.updatedReplicas", available)?)
}
