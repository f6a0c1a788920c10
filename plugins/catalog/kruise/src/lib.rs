//! [OpenKruise](https://openkruise.io) workloads.

mod advanced_cron_job;
mod broadcast_job;
mod clone_set;
mod daemon_set;
mod scalable;
mod sidecar_set;
mod stateful_set;
mod united_deployment;

wasmada_sdk::plugin!([
    advanced_cron_job::kind(),
    broadcast_job::kind(),
    clone_set::kind(),
    daemon_set::kind(),
    sidecar_set::kind(),
    stateful_set::kind(),
    united_deployment::kind(),
]);
