use wasmada_sdk::prelude::*;

use crate::toolkit::{self, SOURCE_V1, SOURCE_V1BETA2};

const DETAILS: &[&str] = &["observedIgnore", "observedLayerSelector"];
const SECRETS: &[&str] = &[
    "secretRef",
    "certSecretRef",
    "proxySecretRef",
    "verify.secretRef",
    "verify.trustedRootSecretRef",
];

pub fn kind() -> Kind {
    toolkit::source(SOURCE_V1, "OCIRepository", &["url"], DETAILS)
        .also(SOURCE_V1BETA2, "OCIRepository")
        .dependencies(|oci| toolkit::credentials(oci, SECRETS)?.beside(oci))
}
