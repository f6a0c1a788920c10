//! Modules from a real registry and from web servers, `wasmada push`, and the Helm chart.

#[path = "../support/mod.rs"]
mod support;

mod chart;
mod commands;
mod fixtures;
mod folder;
mod https;
mod pull;
mod push;
mod server;
mod tokens;
mod web;
