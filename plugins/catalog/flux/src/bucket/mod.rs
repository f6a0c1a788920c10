use wasmada_sdk::prelude::*;

use crate::toolkit::{self, SOURCE_V1, SOURCE_V1BETA2};

const SECRETS: &[&str] = &[
    "secretRef",
    "certSecretRef",
    "proxySecretRef",
    "sts.secretRef",
    "sts.certSecretRef",
];

pub fn v1() -> Kind {
    kind(SOURCE_V1).dependencies(|bucket| toolkit::credentials(bucket, SECRETS)?.beside(bucket))
}

pub fn v1beta2() -> Kind {
    kind(SOURCE_V1BETA2)
        .dependencies(|bucket| toolkit::secrets(bucket, &["secretRef"])?.beside(bucket))
}

fn kind(api_version: &str) -> Kind {
    toolkit::source(api_version, "Bucket", &["url"], &["observedIgnore"])
}
