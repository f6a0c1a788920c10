//! Karmada's Lua customizations, and where a script would behave differently here.

pub mod differences;
pub mod findings;
mod references;
mod tokens;
mod variables;
