//! `wasmada new` and `wasmada build` with each language's real toolchain, and each SDK behind a real host.

#[path = "../support/mod.rs"]
mod support;

mod examples;
mod mistakes;
mod probe;
mod project;
mod sdks;
