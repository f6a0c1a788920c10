//! What `wasmada derive` prints, as a host serves it.

use serde_json::{Value, json};

use crate::fixtures::Rules;
use crate::support;
use crate::support::crds::{definition, request};

/// For a Widget that names an Issuer, and a Secret that may be in another namespace.
fn printed(flags: &[&str]) -> String {
    let mut widget = definition("example.io", "Widget", "issuerRef");
    let text = json!({"type": "string"});
    let fields = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties";
    widget.pointer_mut(fields).unwrap()["tlsSecretRef"] =
        json!({"type": "object", "properties": {"name": text, "namespace": text}});
    let issuer = definition("example.io", "Issuer", "authSecretRef");
    let folder = tempfile::tempdir().unwrap();
    for (name, crd) in [("widget.json", widget), ("issuer.json", issuer)] {
        std::fs::write(folder.path().join(name), crd.to_string()).unwrap();
    }
    let mut command = support::wasmada();
    support::run(command.arg("derive").args(flags).arg(folder.path()))
        .unwrap()
        .0
}

#[tokio::test]
async fn health_is_served_only_if_it_was_asked_for() {
    let mut call = request("Widget", "InterpretHealth");
    Rules::serve(&printed(&[]))
        .await
        .fails(&call, "no plugin serves it")
        .await;
    let rules = Rules::serve(&printed(&["--health"])).await;
    rules.fails(&call, "no status yet").await;
    for (status, healthy) in [
        (json!({"phase": "Running"}), false),
        (json!({"phase": "Running", "readyReplicas": 2}), true),
    ] {
        call["object"]["status"] = status;
        assert_eq!(rules.answer(&call).await["healthy"], healthy);
    }
}

#[tokio::test]
async fn an_issuer_travels_once_it_is_uncommented_and_a_foreign_secret_stops_nothing() {
    let mut call = request("Widget", "InterpretDependency");
    call["object"]["spec"]["issuerRef"] = json!({"name": "main"});
    call["object"]["spec"]["tlsSecretRef"]["namespace"] = "edge".into();
    let issuer = json!({"apiVersion": "example.io/v1", "kind": "Issuer", "namespace": "shop", "name": "main"});
    let manifests = printed(&[]);
    for (manifests, wanted) in [
        (manifests.replace("# - ", "- "), vec![issuer]),
        (manifests, vec![]),
    ] {
        let answer = Rules::serve(&manifests).await.answer(&call).await;
        let shipped: Option<Vec<Value>> = answer["dependencies"].as_array().cloned();
        assert_eq!(shipped.unwrap_or_default(), wanted);
    }
}
