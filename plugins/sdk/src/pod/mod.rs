//! What a pod template depends on and needs, as Karmada computes it for its own kinds.

mod dependencies;
mod requirements;

pub use dependencies::{dependencies, spec_dependencies};
pub use requirements::{requirements, spec_requirements};
