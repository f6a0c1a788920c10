//! [Argo](https://argoproj.github.io) Workflows and Rollouts.

mod rollout;
mod workflow;

wasmada_sdk::plugin!([rollout::kind(), workflow::kind()]);
