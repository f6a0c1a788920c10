//! `builtin:noop` answers AggregateStatus with "unchanged", for whatever its manifest targets.

use wasmada_sdk::Kind;

wasmada_sdk::plugin!([Kind::untargeted().aggregate(|_| Ok(()))]);
