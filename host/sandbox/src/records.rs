//! The WIT's records. `wit/interpreter.wit` documents them.

use wasmada_core::operation::Operation;
pub use wasmada_core::records::*;

/// Some kinds, with the hooks that a guest has for them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Offer {
    pub targets: Vec<Target>,
    pub hooks: Vec<Operation>,
}

/// A target as a guest gives it, unchecked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub api_version: String,
    pub kind: String,
}
