//! The host as Rust crates: the borders between them, and what programs may rely on.

#[path = "../support/mod.rs"]
mod support;

mod borders;
mod karmada;
mod released;
