//! `wasmada new` and `wasmada build` with each language's real toolchain, and each SDK behind a real host.

mod crd;
mod examples;
mod long;
mod mistakes;
mod probe;
mod project;
mod sdks;
mod watch;

use wasmada_support as support;
