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
    found.secret(cluster.at("authOptions.secretName"))?;
    for tls in cluster.at("headGroupSpec.ingressOptions.tls").items()? {
        found.secret(tls.key("secretName"))?;
    }
    for source in cluster.at("autoscalerOptions.envFrom").items()? {
        found.config_map(source.at("configMapRef.name"))?;
        found.secret(source.at("secretRef.name"))?;
    }
    let store = cluster.key("gcsFaultToleranceOptions");
    found.claim(store.at("storage.claimName"))?;
    let variables = [store.key("redisUsername"), store.key("redisPassword")]
        .into_iter()
        .chain(cluster.at("autoscalerOptions.env").items()?)
        .chain(
            cluster
                .at("historyServerOptions.collectorOptions.env")
                .items()?,
        );
    for variable in variables {
        found.config_map(variable.at("valueFrom.configMapKeyRef.name"))?;
        found.secret(variable.at("valueFrom.secretKeyRef.name"))?;
    }
    Ok(found)
}
