//! Modules from a real registry and from web servers, and `wasmada push`.

mod commands;
mod errors;
mod fixtures;
mod folder;
mod https;
mod proxy;
mod pull;
mod push;
mod signatures;
mod tokens;

use wasmada_support as support;
