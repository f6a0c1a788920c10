use wasmada_sdk::prelude::*;

use crate::toolkit::{self, SOURCE_V1, SOURCE_V1BETA2};

const DETAILS: &[&str] = &["observedIgnore", "observedLayerSelector"];

pub fn v1() -> Kind {
    kind(
        SOURCE_V1,
        &[
            "secretRef",
            "verify.secretRef",
            "certSecretRef",
            "proxySecretRef",
        ],
    )
}

pub fn v1beta2() -> Kind {
    kind(
        SOURCE_V1BETA2,
        &["secretRef", "verify.secretRef", "certSecretRef"],
    )
}

fn kind(api_version: &str, secrets: &'static [&str]) -> Kind {
    toolkit::source(api_version, "OCIRepository", &["url"], DETAILS)
        .dependencies(|oci| toolkit::credentials(oci, secrets)?.beside(oci))
}
