//! Modules from a real registry and from web servers, `wasmada push`, and the Helm chart.

#[path = "../support/mod.rs"]
mod support;

mod server;
