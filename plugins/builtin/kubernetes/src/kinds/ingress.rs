use wasmada_sdk::prelude::*;

use crate::common::{load_balancer, whole_status};

pub fn kind() -> Kind {
    Kind::new("networking.k8s.io/v1", "Ingress")
        .dependencies(certificates)
        .status(whole_status)
        .aggregate(load_balancer::merge)
        .health(load_balancer::has_address)
}

/// An entry without a Secret uses the controller's default certificate.
fn certificates(ingress: &Json) -> Result<Vec<Dependency>> {
    let mut found = References::default();
    for entry in ingress.at("spec.tls").items()? {
        found.secret(entry.key("secretName"))?;
    }
    found.beside(ingress)
}
