//! What the kinds with `spec.replicas` have in common.

use wasmada_sdk::prelude::*;

pub fn kind(api_version: &str, kind: &str) -> Kind {
    Kind::new(api_version, kind)
        .replicas(|set| replicas(set, set.at("spec.template")))
        .revise(|set, count| set.set("spec.replicas", count))
        .dependencies(|set| pod::dependencies(set, set.at("spec.template")))
        .health(|set| {
            rolled_out(
                set,
                "spec.replicas",
                "status.updatedReplicas",
                "status.availableReplicas",
            )
        })
}

/// Kruise's webhook fills in the default of 1, but it does not run in the control plane.
pub fn replicas(set: &Json, template: Field) -> Result<Replicas> {
    Replicas::of(set.at("spec.replicas").count_or(1)?, template)
}

/// Whether the pods that are wanted all run the latest spec and are available.
pub fn rolled_out(set: &Json, wanted: &str, updated: &str, available: &str) -> Result<bool> {
    let updated = set.at(updated).whole()?;
    Ok(set.at("status").exists()
        && status::is_current(set)
        && updated >= set.at(wanted).whole()?
        && set.at(available).whole()? >= updated)
}
