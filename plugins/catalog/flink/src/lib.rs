//! The [Flink](https://flink.apache.org) operator's deployments.

mod deployment;

wasmada_sdk::plugin!([deployment::kind()]);
