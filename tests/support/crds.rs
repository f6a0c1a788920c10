//! CRDs to derive rules from, and calls about their objects.

use serde_json::{Value, json};

use super::{Host, calls};

/// A kind of `GROUP/v1` with a count in its status, and a reference to a Secret at `spec.FIELD`.
pub fn definition(group: &str, kind: &str, field: &str) -> Value {
    let map = |properties| json!({"type": "object", "properties": properties});
    let count = json!({"type": "integer"});
    let schema = map(json!({
        "spec": map(json!({"replicas": count, field: map(json!({"name": {"type": "string"}}))})),
        "status": map(json!({"readyReplicas": count})),
    }));
    let scale = json!({"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.readyReplicas"});
    let plural = kind.to_lowercase() + "s";
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [{
            "name": "v1", "served": true, "storage": true,
            "schema": {"openAPIV3Schema": schema},
            "subresources": {"status": {}, "scale": scale},
        }]},
    })
}

/// A Gadget of `example.io`, which names an Issuer to use and one to act on.
pub fn referring() -> Value {
    let (mut crd, text) = (
        definition("example.io", "Gadget", "tlsSecretRef"),
        json!({"type": "string"}),
    );
    let fields = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties";
    for field in ["issuerRef", "targetRef"] {
        let reference = json!({"name": text, "kind": text, "group": text});
        crd.pointer_mut(fields).unwrap()[field] =
            json!({"type": "object", "properties": reference});
    }
    crd
}

/// The spec of such a Gadget.
pub fn references() -> Value {
    let issuer = |name| json!({"group": "other.io", "kind": "Issuer", "name": name});
    json!({"tlsSecretRef": {"name": "tls"}, "issuerRef": issuer("main"), "targetRef": issuer("watched")})
}

/// One of `example.io` that an API server takes, but with more references than can be derived.
pub fn underivable(kind: &str) -> Value {
    let mut crd = definition("example.io", kind, "tlsSecretRef");
    let fields = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties";
    for index in 0..4100 {
        crd.pointer_mut(fields).unwrap()[format!("n{index}SecretName")] = json!({"type": "string"});
    }
    crd
}

/// A request about an object of `example.io/v1` that names a Secret in each of two fields.
pub fn request(kind: &str, operation: &str) -> Value {
    let object = json!({
        "apiVersion": "example.io/v1",
        "kind": kind,
        "metadata": {"name": "one", "namespace": "shop"},
        "spec": {"replicas": 2, "tlsSecretRef": {"name": "tls"}, "authSecretRef": {"name": "auth"}},
    });
    calls::request(operation, object)
}

/// The names of that object's dependencies, or null if the call fails.
pub async fn shipped(host: &Host, kind: &str) -> Value {
    let response = host.call(&request(kind, "InterpretDependency")).await;
    let all = response["dependencies"].as_array().into_iter().flatten();
    match response["successful"] == true {
        true => all.map(|it| it["name"].clone()).collect(),
        false => Value::Null,
    }
}

pub async fn until_ships(host: &Host, kind: &str, wanted: Value) {
    let look = async || (shipped(host, kind).await == wanted).then_some(());
    super::eventually(&format!("a {kind} ships {wanted}"), look).await;
}
