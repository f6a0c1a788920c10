//! The host as Rust crates: the borders between them, and what they know of Karmada.

mod borders;
mod karmada;

use wasmada_support as support;
