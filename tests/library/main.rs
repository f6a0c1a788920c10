//! The host as Rust crates: the borders between them, and what they know of Karmada.

#[path = "../support/mod.rs"]
mod support;

mod borders;
mod karmada;
