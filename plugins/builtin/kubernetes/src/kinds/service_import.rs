use wasmada_sdk::LabelSelector;
use wasmada_sdk::prelude::*;

pub fn kind() -> Kind {
    Kind::new("multicluster.x-k8s.io/v1alpha1", "ServiceImport").dependencies(dependencies)
}

/// The Service that Karmada derives from an import, and that Service's endpoints.
fn dependencies(import: &Json) -> Result<Vec<Dependency>> {
    let name = import.at("metadata.name").str()?.unwrap_or_default();
    let derived = format!("derived-{name}");
    let service = Dependency::named("v1", "Service", &derived);
    let selector = LabelSelector {
        match_labels: vec![("kubernetes.io/service-name".into(), derived)],
        ..LabelSelector::default()
    };
    let endpoints = Dependency::selected("discovery.k8s.io/v1", "EndpointSlice", selector);
    Ok(vec![service.beside(import)?, endpoints.beside(import)?])
}
