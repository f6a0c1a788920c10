//! Modules from a real registry and from web servers, and `wasmada push`.

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod fixtures;
mod folder;
mod https;
mod pull;
mod push;
mod tokens;
