//! [Argo](https://argoproj.github.io) Workflows and Rollouts.

mod rollout;
mod workflow;

const API_VERSION: &str = "argoproj.io/v1alpha1";

wasmada_sdk::plugin!([rollout::kind(), workflow::kind()]);
