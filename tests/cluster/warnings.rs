//! Warnings in the status, from the API server's schemas.

use serde_json::{Value, json};

use crate::release::*;
use crate::support::kubernetes::{condition, until};
use crate::support::{Host, calls, crds};

fn retaining(api_version: &str, kind: &str, path: &str) -> Value {
    json!({
        "module": "builtin:rules",
        "targets": [{"apiVersion": api_version, "kind": kind}],
        "config": {"retain": [{"path": path}]},
    })
}

/// The same path in a rule whose mistakes are only warned of.
fn shipping(api_version: &str, kind: &str, path: &str) -> Value {
    let mut spec = retaining(api_version, kind, path);
    spec["config"] =
        json!({"dependencies": [{"apiVersion": "v1", "kind": "Secret", "name": path}]});
    spec
}

/// A version whose spec has one field.
fn version_with(field: &str) -> Value {
    let spec = json!({"type": "object", "properties": {field: {"type": "string"}}});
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
    release.declare("custom", shipping("example.io/v1", "Widget", "spec.sise"));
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
    release.declare("core", shipping("v1", "PodTemplate", "template.spec[*]"));
    release.declare(
        "native",
        shipping("storage.k8s.io/v1", "StorageClass", "parameters.a.b"),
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
async fn a_retain_path_that_the_kind_lacks_is_refused_unless_that_version_has_served() {
    let mut release = Release::new();
    let mut first = release.replica().await;
    (release.karmada).define(
        "example.io/v1",
        "Widget",
        "Namespaced",
        version_with("size"),
    );
    let mut request = crds::request("Widget", "Retain");
    request["observedObject"]["spec"]["colour"] = "red".into();
    let keeps = async |host: &Host| {
        calls::patched(&request, &host.call(&request).await)["spec"]["colour"] == "red"
    };

    release.declare("own", retaining("example.io/v1", "Widget", "spec.colour"));
    let message = release.message("own", "Ready", "LoadFailed");
    assert!(
        message.contains(r#"spec has no field "colour""#),
        "{message}"
    );
    assert!(first.failure(&request).await.contains("colour"));
    // The control plane's schema is newer than the host's copy, and comes first.
    let newer = retaining("v1", "Pod", "spec.hostnameOverride");
    release.declare("newer", newer);
    release.until("newer", "Ready", "Serving");
    release.declare("absent", retaining("v1", "Pod", "spec.nothingLikeIt"));
    release.until("absent", "Ready", "LoadFailed");

    let with = |field| json!({"spec": {"versions": [version_with(field)]}});
    release
        .karmada
        .patch("crd/widgets.example.io", with("colour"));
    release.until("own", "Ready", "Serving");
    assert!(keeps(&first).await);

    release
        .karmada
        .patch("crd/widgets.example.io", with("size"));
    release.until("own", "Warned", "UnknownField");
    first.terminate();
    first.ended().await;
    let later = release.replica().await;
    assert!(keeps(&later).await);
    release.declare("own", retaining("example.io/v1", "Widget", "spec.sise"));
    release.until("own", "Serving", "LastGood");
    assert!(keeps(&later).await);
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
    release.declare("native", shipping("v1", "PodTemplate", "templat"));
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
