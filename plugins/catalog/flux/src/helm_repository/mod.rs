use wasmada_sdk::prelude::*;

use crate::toolkit::{self, SOURCE_V1, SOURCE_V1BETA2};

pub fn v1() -> Kind {
    kind(SOURCE_V1, &["secretRef", "certSecretRef"]).health(health)
}

pub fn v1beta2() -> Kind {
    kind(SOURCE_V1BETA2, &["secretRef"])
}

fn kind(api_version: &str, secrets: &'static [&str]) -> Kind {
    toolkit::source(api_version, "HelmRepository", &["url"], &[])
        .dependencies(|repository| toolkit::secrets(repository, secrets)?.beside(repository))
}

/// An OCI registry has no index to fetch, so Flux never gives it a status.
fn health(repository: &Json) -> Result<bool> {
    let status = repository.at("status");
    let unreconciled =
        repository.at("spec.type") == "oci" && status.key("conditions").items()?.len() == 0;
    Ok(unreconciled || status::ready_for(status, &["Succeeded"])?)
}
