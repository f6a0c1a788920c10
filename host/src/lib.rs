//! Answers Karmada's resource-interpreter calls with sandboxed WebAssembly plugins.
//!
//! This crate is the binary: its [`cli`], the [`cases`] that commands run, and [`authoring`] of
//! plugins. `plan` and `explain` each make an `inquiry` into what is `live` in a control plane.
//!
//! It also offers the host's other crates under one name. A call goes from the [`server`]
//! through the [`protocol`] to the [`interpreter`], which finds its plugins by [`routing`] and runs
//! them in the [`sandbox`]. A [`folder`] or the [`controller`] loads each [`plugin`].

#![warn(unreachable_pub)]

pub mod authoring;
pub mod cases;
pub mod cli;
pub mod customization;
mod explain;
mod inquiry;
mod live;
mod plan;

pub use wasmada_controller::{self as controller, registration};
pub use wasmada_core::{operation, target, yaml};
pub use wasmada_engine::{folder, interpreter, metrics, plugin, protocol, routing};
pub use wasmada_fetch as remote;
pub use wasmada_sandbox as sandbox;
pub use wasmada_server as server;
