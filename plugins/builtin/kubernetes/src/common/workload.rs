//! Kinds that run pods from a template.

use wasmada_sdk::prelude::*;

use super::{Counters, conditions, members, number};

/// The hooks of a kind with `spec.replicas` and `spec.template`.
pub fn scalable(kind: &str) -> Kind {
    Kind::new("apps/v1", kind)
        .replicas(|set| {
            Replicas::of(
                set.at("spec.replicas").count()?.unwrap_or(0),
                set.at("spec.template"),
            )
        })
        .revise(|set, count| revise(set, "spec.replicas", count))
        .dependencies(dependencies)
}

/// Changes a count that the object has.
pub fn revise(object: &mut Json, path: &str, count: i32) -> Result<()> {
    match object.at(path).int()? {
        Some(_) => object.set(path, count),
        None => Ok(()),
    }
}

/// What the pods of `spec.template` name.
pub fn dependencies(owner: &Json) -> Result<Vec<Dependency>> {
    named_by(owner, "spec.template.spec")
}

/// What the pod's spec at a path names.
pub fn named_by(owner: &Json, spec: &str) -> Result<Vec<Dependency>> {
    let mut found = References::default();
    found.pod(owner.at(spec))?;
    found.beside(owner)
}

/// What [`aggregate`] needs of a member, and some other fields.
pub fn report(object: &Json, counters: &Counters, others: &[&str]) -> Result<Json> {
    let mut report = counters.report(object, &[&["conditions"], others].concat())?;
    if object.at("status").exists() {
        status::add_generations(object, &mut report)?;
    }
    Ok(report)
}

pub fn aggregate(status: &mut Aggregation, counters: &Counters) -> Result<()> {
    counters.add_up(status)?;
    members::observe_generation(status)?;
    conditions::merge(status)
}

/// Whether the controller has seen the latest spec, and each count is at least the one before it.
pub fn has_reached(object: &Json, counts: &[&str]) -> Result<bool> {
    let read = |path: &&str| number(object.at(path));
    let counts = counts.iter().map(read).collect::<Result<Vec<_>>>()?;
    Ok(read(&"status.observedGeneration")? == read(&"metadata.generation")? && counts.is_sorted())
}

/// Whether the wanted replicas all run the latest spec, and are available.
pub fn is_rolled_out(set: &Json) -> Result<bool> {
    has_reached(
        set,
        &[
            "spec.replicas",
            "status.updatedReplicas",
            "status.availableReplicas",
        ],
    )
}
