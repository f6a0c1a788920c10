use wasmada_sdk::prelude::*;

use crate::toolkit::{self, SOURCE_V1, SOURCE_V1BETA2};

const SECRETS: &[&str] = &[
    "secretRef",
    "certSecretRef",
    "proxySecretRef",
    "sts.secretRef",
    "sts.certSecretRef",
];

pub fn kind() -> Kind {
    toolkit::source(SOURCE_V1, "Bucket", &["url"], &["observedIgnore"])
        .also(SOURCE_V1BETA2, "Bucket")
        .dependencies(|bucket| toolkit::credentials(bucket, SECRETS)?.beside(bucket))
}
