//! An Appliance that depends on ConfigMaps of other namespaces, and their grants.

use serde_json::{Value, json};

use super::path;

/// The manifest of `examples/grants`.
pub fn plugin() -> Value {
    let text = std::fs::read_to_string(path("examples/grants/plugin.yaml")).unwrap();
    let mut plugin = wasmada_core::yaml::documents(&text).remove(0).unwrap();
    plugin["spec"]["limits"] = json!({"timeout": "30s"});
    plugin
}

/// Of every ConfigMap in the namespace `giver`.
pub fn grant(giver: &str, from: Value) -> Value {
    json!({
        "apiVersion": "wasmada.io/v1alpha1",
        "kind": "DependencyGrant",
        "metadata": {"name": "images", "namespace": giver},
        "spec": {"from": [from], "to": [{"apiVersion": "v1", "kind": "ConfigMap"}]},
    })
}

/// It and its disks are each named as `NAMESPACE/NAME`.
pub fn appliance(name: &str, disks: &[&str]) -> Value {
    let disks = Value::from_iter(disks.iter().map(|disk| metadata(disk)));
    json!({"apiVersion": "example.io/v1", "kind": "Appliance", "metadata": metadata(name), "spec": {"disks": disks}})
}

pub fn config_map(name: &str, value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata(name), "data": {"value": value}})
}

fn metadata(name: &str) -> Value {
    let (namespace, name) = name.split_once('/').unwrap();
    json!({"namespace": namespace, "name": name})
}
