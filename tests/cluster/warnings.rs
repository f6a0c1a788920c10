//! Warnings in the status, from the API server's schemas.

use serde_json::{Value, json};

use crate::release::*;
use crate::support::kubernetes::{condition, until};

fn retaining(api_version: &str, kind: &str, path: &str) -> Value {
    json!({
        "module": "builtin:rules",
        "targets": [{"apiVersion": api_version, "kind": kind}],
        "config": {"retain": [{"path": path}]},
    })
}

/// A version whose spec has one field.
fn version_with(field: &str) -> Value {
    let spec = json!({"type": "object", "properties": {field: {"type": "integer"}}});
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}})
}

#[tokio::test(flavor = "multi_thread")]
async fn a_warning_comes_and_goes_with_the_schema_and_leaves_the_plugin_ready() {
    let mut release = Release::new();
    let host = release.replica().await;
    let define =
        |kind| (release.karmada).define("example.io/v1", kind, "Namespaced", version_with("size"));
    define("Gadget");
    define("Widget");
    release.declare("custom", retaining("example.io/v1", "Widget", "spec.sise"));
    let message = release.message("custom", "Warned", "UnknownField");
    assert!(message.ends_with("did you mean spec.size?"), "{message}");
    release.until("custom", "Ready", "Serving");
    assert_eq!(release.event("custom", "UnknownField"), "Warning");
    host.logged("did you mean spec.size?").await;

    let change = json!({"spec": {"versions": [version_with("sise")]}});
    release.karmada.patch("crd/widgets.example.io", change);
    let conditions = || release.plugin("custom")["status"]["conditions"].take();
    until("the warning has gone", conditions, |all| {
        all.as_array().unwrap().len() == 4
    });

    // Of these kinds the host has no copy.
    release.declare("core", retaining("v1", "PodTemplate", "template.spec[*]"));
    release.declare(
        "native",
        retaining("storage.k8s.io/v1", "StorageClass", "parameters.a.b"),
    );
    release.declare("later", retaining("example.io/v1", "Gizmo", "spec.sizes"));
    let message = release.message("core", "Warned", "WrongType");
    assert!(message.contains("template.spec is a map"), "{message}");
    let message = release.message("native", "Warned", "WrongType");
    assert!(message.ends_with(r#"parameters["a.b"]?"#), "{message}");
    let plugin = release.until("later", "Ready", "Serving");
    assert!(condition(&plugin, "Warned").is_null());
    define("Gizmo");
    release.until("later", "Warned", "UnknownField");

    let audit = release.servers.audit(&release.karmada);
    let reads = |name: &str| {
        let is_read = |it: &&Value| it["verb"] == "get" && it["objectRef"]["name"] == name;
        audit.iter().filter(is_read).count()
    };
    // Gadget's was read once, in case it defined Gizmo, and Widget's once for each spec.
    assert_eq!(
        (reads("gadgets.example.io"), reads("widgets.example.io")),
        (1, 2)
    );
    assert_eq!(
        reads("resourceinterpretercustomizations.config.karmada.io"),
        0
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn without_the_permission_to_read_crds_the_host_asks_once_and_goes_on() {
    let mut release = Release::new();
    let roles = release.karmada.get("clusterroles")["items"].take();
    let is_ours = |role: &&Value| {
        role["metadata"]["name"]
            .as_str()
            .unwrap()
            .contains("wasmada")
    };
    let mut role = roles
        .as_array()
        .unwrap()
        .iter()
        .find(is_ours)
        .unwrap()
        .clone();
    assert_eq!(
        role["rules"][0]["resources"],
        json!(["customresourcedefinitions"])
    );
    role["rules"][0]["resourceNames"] = json!(["interpreterplugins.wasmada.io"]);
    let name = format!("clusterrole/{}", role["metadata"]["name"].as_str().unwrap());
    release
        .karmada
        .patch(&name, json!({"rules": role["rules"]}));
    (release.karmada).define(
        "example.io/v1",
        "Widget",
        "Namespaced",
        version_with("size"),
    );

    let host = release.replica().await;
    release.declare("custom", retaining("example.io/v1", "Widget", "spec.sise"));
    release.until("custom", "Ready", "Serving");
    release.declare("native", retaining("v1", "PodTemplate", "templat"));
    release.until("native", "Warned", "UnknownField");
    release.until("native", "Ready", "Serving");
    assert!(condition(&release.plugin("custom"), "Warned").is_null());

    let audit = release.servers.audit(&release.karmada);
    let refused = audit
        .iter()
        .filter(|it| it["responseStatus"]["code"] == 403);
    assert_eq!(refused.count(), 1);
    assert_eq!(host.lines_with("forbidden"), [""; 0]);
    release.pardon();
}
