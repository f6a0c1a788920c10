//! Answers Karmada's resource-interpreter calls with sandboxed WebAssembly plugins.
//!
//! This crate is only the command line: its [`cli`] reads flags, calls the other crates and prints.
//! `serve` wires `wasmada_server` and `wasmada_controller` to `wasmada_engine`. `new` and `build` are
//! `wasmada_authoring`, and most other commands are `wasmada_inspect`.

#![warn(unreachable_pub)]

pub mod cli;
