//! What the API server makes of a status that Karmada writes.

use anyhow::Result;
use serde_json::Value;
use wasmada_cluster::server::{ControlPlane, Resource};
use wasmada_core::json::items;

use super::definitions;

pub enum Schema {
    /// A Go type, which leaves out most fields that are zero.
    Builtin,
    /// A custom resource, with the schema of its status.
    Custom(Value),
    /// Its definition could not be read.
    Unknown,
}

impl Schema {
    pub async fn of(server: &ControlPlane, resource: &Resource) -> Result<Self> {
        let (group, version) = resource.kind.group_and_version();
        if !group.contains('.') {
            return Ok(Self::Builtin);
        }
        let name = format!("{}.{group}", resource.plural);
        let Some(definition) = server.get(&definitions::kind(), "", &name).await? else {
            return Ok(Self::Builtin);
        };
        let mut versions = items(&definition["spec"]["versions"]).iter();
        let own = versions.find(|one| one["name"] == version);
        Ok(own.map_or(Self::Unknown, |own| {
            Self::Custom(own["schema"]["openAPIV3Schema"].clone())
        }))
    }

    /// A status in a form in which it equals another if the server would store the same.
    pub fn stored(&self, status: &Value) -> Value {
        let mut object = serde_json::json!({"status": status});
        match self {
            Self::Builtin => drop_zeros(&mut object),
            Self::Custom(schema) => {
                prune(&mut object, schema);
            }
            Self::Unknown => {}
        }
        match object["status"].take() {
            Value::Null => Value::Object(Default::default()),
            status => status,
        }
    }
}

/// Drops what a structural schema does not know, and fills in its defaults.
fn prune(value: &mut Value, schema: &Value) {
    match value {
        Value::Array(all) if schema["items"].is_object() => {
            all.iter_mut()
                .for_each(|item| prune(item, &schema["items"]));
        }
        Value::Object(map) => {
            let is_embedded = schema["x-kubernetes-embedded-resource"] == true;
            map.retain(|key, value| {
                if is_embedded && ["apiVersion", "kind", "metadata"].contains(&key.as_str()) {
                    return true;
                }
                let own = schema["properties"]
                    .get(key)
                    .unwrap_or(&schema["additionalProperties"]);
                if !own.is_object() {
                    return own == true || schema["x-kubernetes-preserve-unknown-fields"] == true;
                }
                prune(value, own);
                !value.is_null() || own["nullable"] == true
            });
            for (key, own) in schema["properties"].as_object().into_iter().flatten() {
                if let (Some(default), None) = (own.get("default"), map.get(key)) {
                    let mut value = default.clone();
                    prune(&mut value, own);
                    map.insert(key.clone(), value);
                }
            }
        }
        _ => {}
    }
}

fn drop_zeros(value: &mut Value) {
    match value {
        Value::Array(all) => all.iter_mut().for_each(drop_zeros),
        Value::Object(map) => map.retain(|_, value| {
            drop_zeros(value);
            match value {
                Value::Null => false,
                Value::Bool(yes) => *yes,
                Value::Number(number) => number.as_f64() != Some(0.0),
                Value::String(text) => !text.is_empty(),
                Value::Array(all) => !all.is_empty(),
                Value::Object(map) => !map.is_empty(),
            }
        }),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_custom_status_loses_unknown_fields_and_nulls_and_gains_defaults() {
        let schema = Schema::Custom(json!({"properties": {"status": {"properties": {
            "ready": {"type": "integer"},
            "phase": {"type": "string", "default": "New"},
            "note": {"type": "string"},
            "free": {"x-kubernetes-preserve-unknown-fields": true},
            "list": {"items": {"properties": {"name": {"type": "string"}}}},
            "map": {"additionalProperties": {"type": "integer"}},
        }}}}));
        let written = json!({
            "ready": 0, "other": 1, "note": null, "free": {"a": {"b": null}},
            "list": [{"name": "a", "other": 1}], "map": {"east": 1},
        });
        let stored = json!({
            "ready": 0, "phase": "New", "free": {"a": {"b": null}}, "list": [{"name": "a"}], "map": {"east": 1},
        });
        assert_eq!(schema.stored(&written), stored);
    }

    #[test]
    fn in_a_built_in_status_zero_is_absent() {
        let written = json!({"replicas": 2, "readyReplicas": 0, "loadBalancer": {"ingress": []}});
        assert_eq!(Schema::Builtin.stored(&written), json!({"replicas": 2}));
    }
}
