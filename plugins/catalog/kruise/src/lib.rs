//! [OpenKruise](https://openkruise.io) workloads.

mod clone_set;

wasmada_sdk::plugin!([clone_set::kind()]);
