//! A cluster's spec, which all three kinds hold: one head, and groups of workers.

use wasmada_sdk::prelude::*;

pub fn components(cluster: Field) -> Result<Vec<Component>> {
    let mut components = Vec::new();
    let head = cluster.at("headGroupSpec.template");
    if head.value()?.is_some() {
        components.push(Replicas::of(1, head)?.named("ray-head"));
    }
    for (number, group) in (1..).zip(cluster.key("workerGroupSpecs").items()?) {
        let unnamed = format!("worker-{number}");
        components.push(workers(group)?.named(group.key("groupName").name()?.unwrap_or(&unnamed)));
    }
    Ok(components)
}

pub fn workers(group: Field) -> Result<Replicas> {
    Replicas::of(group.key("replicas").count_or(0)?, group.key("template"))
}

pub fn references(cluster: Field<'_>) -> Result<References<'_>> {
    let mut found = References::default();
    found.pod(cluster.at("headGroupSpec.template.spec"))?;
    for group in cluster.key("workerGroupSpecs").items()? {
        found.pod(group.at("template.spec"))?;
    }
    Ok(found)
}
