use wasmada_sdk::prelude::*;

use crate::toolkit::{self, SOURCE_V1};

const DETAILS: &[&str] = &["observedIgnore", "observedRecurseSubmodules"];
const SECRETS: &[&str] = &["secretRef", "verify.secretRef"];

pub fn v1() -> Kind {
    toolkit::source(SOURCE_V1, "GitRepository", &[], DETAILS)
        .dependencies(|git| toolkit::secrets(git, SECRETS)?.beside(git))
}
