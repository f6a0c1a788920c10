//! `wasmada serve` on a folder: the real binary and compiled guests, over TLS on loopback.

#[path = "../support/mod.rs"]
mod support;

mod answers;
mod fixtures;
mod karmada;
