//! [OpenKruise](https://openkruise.io) workloads.

mod advanced_cron_job;
mod broadcast_job;
mod clone_set;
mod daemon_set;
mod scalable;
mod sidecar_set;
mod stateful_set;
mod strategy;
mod united_deployment;

use wasmada_sdk::Kind;

const V1ALPHA1: &str = "apps.kruise.io/v1alpha1";
const V1BETA1: &str = "apps.kruise.io/v1beta1";

/// A kind that is interpreted alike in both versions.
fn both_versions(kind: &str) -> Kind {
    Kind::new(V1ALPHA1, kind).also(V1BETA1, kind)
}

wasmada_sdk::plugin!([
    advanced_cron_job::kind(),
    broadcast_job::kind(),
    clone_set::kind(),
    daemon_set::v1alpha1(),
    daemon_set::v1beta1(),
    sidecar_set::kind(),
    stateful_set::v1alpha1(),
    stateful_set::v1beta1(),
    united_deployment::v1alpha1(),
    united_deployment::v1beta1(),
]);
