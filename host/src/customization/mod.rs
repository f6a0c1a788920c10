//! Karmada's Lua customizations, and where a script would behave differently here.

pub mod differences;
pub(crate) mod findings;
mod references;
mod tokens;
mod variables;

pub use wasmada_engine::customization::*;
