use wasmada_sdk::prelude::*;

use crate::toolkit::{self, SOURCE_V1, SOURCE_V1BETA2};

const DETAILS: &[&str] = &["observedIgnore", "observedRecurseSubmodules"];
const SECRETS: &[&str] = &["secretRef", "proxySecretRef", "verify.secretRef"];

pub fn kind() -> Kind {
    toolkit::source(SOURCE_V1, "GitRepository", &[], DETAILS)
        .also(SOURCE_V1BETA2, "GitRepository")
        .dependencies(|git| toolkit::credentials(git, SECRETS)?.beside(git))
}
