//! Answers Karmada's resource-interpreter calls with sandboxed WebAssembly plugins.
//!
//! One call goes from the [`server`] through the [`protocol`] to the [`interpreter`], which
//! finds its plugins by [`routing`], runs them in the [`sandbox`] and checks their answers.
//! A [`folder`] loads each [`plugin`] and publishes it for routing.

pub mod authoring;
pub mod cases;
pub mod cli;
pub mod controller;
pub mod customization;
pub mod registration;

pub use wasmada_core::{operation, target, yaml};
pub use wasmada_engine::{folder, interpreter, metrics, plugin, protocol, routing};
pub use wasmada_fetch as remote;
pub use wasmada_sandbox as sandbox;
pub use wasmada_server as server;
