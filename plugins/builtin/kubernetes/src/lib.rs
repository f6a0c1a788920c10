//! `builtin:kubernetes`: the kinds that Karmada interprets in Go, one file to a kind.
//!
//! An aggregated status is written as the API server would return it. Karmada compares the
//! two as JSON, so a 0 that the server leaves out would be sent to it again at every call.

mod common;
mod kinds;

wasmada_sdk::plugin!(kinds::all());
