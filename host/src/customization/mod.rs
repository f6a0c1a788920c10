//! Karmada's Lua customizations, and where a script would behave differently here.

pub mod differences;
mod tokens;
pub(crate) mod variables;

pub use wasmada_engine::customization::*;
