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
    Replicas::of(pods(group)?, group.key("template"))
}

/// As many as the operator makes: `replicas` within its bounds, each of several hosts.
pub fn pods(group: Field) -> Result<i32> {
    if is_suspended(group)? {
        return Ok(0);
    }
    let least = group.key("minReplicas").count_or(0)?;
    let replicas = match group.key("replicas").count_or(0)? {
        replicas if replicas < least => least,
        replicas => replicas.min(group.key("maxReplicas").count_or(i32::MAX)?),
    };
    let pods = replicas.checked_mul(hosts(group)?);
    pods.ok_or_else(|| group.error("has too many replicas"))
}

/// The number of pods in one replica.
pub fn hosts(group: Field) -> Result<i32> {
    Ok(group.key("numOfHosts").count_or(1)?.max(1))
}

pub fn is_suspended(group: Field) -> Result<bool> {
    Ok(group.key("suspend").bool()? == Some(true))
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
