use wasmada_sdk::prelude::*;

const COUNTERS: &[&str] = &["matchedPods", "updatedPods", "readyPods"];

pub fn kind() -> Kind {
    Kind::new("apps.kruise.io/v1alpha1", "SidecarSet")
        // Its containers run in other workloads' pods.
        .replicas(|_| Ok(Replicas::default()))
        .retain(|_, _| Ok(()))
        .dependencies(dependencies)
        .status(|set| status::summary_with_zeros(set, COUNTERS, &[]))
        .aggregate(aggregate)
        .health(health)
}

fn dependencies(set: &Json) -> Result<Vec<Dependency>> {
    let mut found = References::default();
    // Its containers, volumes and pull secrets are written as a pod's are.
    found.pod(set.at("spec"))?;
    found.beside(set)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    status.clear();
    status.tally(COUNTERS)
}

fn health(set: &Json) -> Result<bool> {
    let matched = set.at("status.matchedPods").whole()?;
    let updated = set.at("status.updatedPods").whole()?;
    Ok(set.at("status").exists() && (matched == 0 || updated == matched))
}
