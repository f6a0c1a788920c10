//! [KubeRay](https://github.com/ray-project/kuberay) clusters, and the jobs and services on them.

mod cluster;
mod groups;
mod job;
mod service;

wasmada_sdk::plugin!([cluster::kind(), job::kind(), service::kind()]);
