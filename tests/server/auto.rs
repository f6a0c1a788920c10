//! `builtin:auto` with CRDs in files, and `wasmada derive`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::fixtures::Folder;
use crate::support::crds::{self, definition, request, shipped, underivable, until_ships};
use crate::support::{self, Host, calls};

const USUAL: [&str; 3] = ["AggregateStatus", "InterpretDependency", "InterpretStatus"];

fn declare(folder: &Folder, name: &str, mut spec: Value) {
    spec["limits"] = json!({"timeout": "30s"});
    let manifest = json!({"apiVersion": "wasmada.io/v1alpha1", "kind": "InterpreterPlugin", "metadata": {"name": name}, "spec": spec});
    folder.write(&format!("{name}.yaml"), manifest.to_string());
}

fn define(folder: &Folder, kind: &str, field: &str) {
    let crd = definition("example.io", kind, field);
    folder.write(&format!("{kind}.yaml"), wasmada_core::yaml::write(&crd));
}

/// With a Widget, and `more` in the plugin's spec.
fn folder(mut more: Value) -> Folder {
    let folder = Folder::new();
    more["module"] = "builtin:auto".into();
    declare(&folder, "auto", more);
    define(&folder, "Widget", "tlsSecretRef");
    folder
}

fn rules(kind: &str, config: Value) -> Value {
    json!({"module": "builtin:rules", "targets": [{"apiVersion": "example.io/v1", "kind": kind}], "config": config})
}

fn inspect(folder: &Folder) -> Value {
    let mut command = support::wasmada();
    command.args(["inspect", "--output=json"]);
    serde_json::from_slice(&command.arg(folder.as_ref()).output().unwrap().stdout).unwrap()
}

/// Each as `APIVERSION KIND OPERATION`.
fn routes(report: &Value, of: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let text = |it: &Value, key| it[key].as_str().unwrap().to_owned();
    let all = report["routes"].as_array().unwrap().iter();
    all.filter(|it| of(&text(it, "plugin")))
        .map(|it| ["apiVersion", "kind", "operation"].map(|key| text(it, key)))
        .map(|words| words.join(" "))
        .collect()
}

fn pairs(kind: &str, operations: &[&str]) -> BTreeSet<String> {
    operations.iter().map(|it| format!("{kind} {it}")).collect()
}

async fn assert_interprets_widgets(host: &Host) {
    assert_eq!(shipped(host, "Widget").await, json!(["tls"]));
    let mut call = request("Widget", "AggregateStatus");
    let member = |name, ready| json!({"clusterName": name, "applied": true, "status": {"readyReplicas": ready}});
    call["aggregatedStatus"] = json!([member("a", 2), member("b", 1)]);
    let object = calls::patched(&call, &host.call(&call).await);
    assert_eq!(object["status"], json!({"readyReplicas": 3}));
    let message = host.failure(&request("Widget", "InterpretHealth")).await;
    assert!(message.contains("no plugin serves it"), "{message}");
}

#[tokio::test]
async fn it_follows_the_crds_of_every_folder_and_keeps_what_can_no_longer_be_derived() {
    let (own, other) = (folder(json!({})), Folder::new());
    define(&other, "Gadget", "authSecretRef");
    let host = Host::serve_with(&own, &["--plugins", other.as_ref().to_str().unwrap()]).await;
    assert_interprets_widgets(&host).await;
    assert_eq!(shipped(&host, "Gadget").await, json!(["auth"]));

    define(&own, "Widget", "authSecretRef");
    until_ships(&host, "Widget", json!(["auth"])).await;
    for (text, cause) in [
        (underivable("Widget").to_string(), "the schema of"),
        ("spec: [".into(), "line "),
        (String::new(), "the file is empty"),
    ] {
        own.write("Widget.yaml", text);
        support::eventually(cause, async || {
            let lines = host.lines_with("its last good rules serve");
            lines.into_iter().find(|line| line.contains(cause))
        })
        .await;
        assert_eq!(shipped(&host, "Widget").await, json!(["auth"]));
    }

    define(&other, "Gizmo", "tlsSecretRef");
    until_ships(&host, "Gizmo", json!(["tls"])).await;
    fs::remove_file(own.path("Widget.yaml")).unwrap();
    until_ships(&host, "Widget", Value::Null).await;
}

#[test]
fn it_serves_exact_pairs_that_neither_karmada_nor_another_plugin_has() {
    let folder = folder(json!({"targets": [{"apiVersion": "*", "kind": "*"}]}));
    for (group, kind) in [("policy.karmada.io", "Own"), ("kyverno.io", "Policy")] {
        let crd = definition(group, kind, "tlsSecretRef");
        folder.write(&format!("{kind}.json"), crd.to_string());
    }
    define(&folder, "Gadget", "tlsSecretRef");
    let mut mine = rules("*", json!({"dependencies": []}));
    mine["extends"] = "none".into();
    declare(&folder, "mine", mine);
    declare(&folder, "typo", rules("Gadget", json!({"status": "hole"})));
    let expected = [
        pairs("example.io/v1 Widget", &[USUAL[0], USUAL[2]]),
        pairs("example.io/v1 Gadget", &[USUAL[0]]),
        pairs("kyverno.io/v1 Policy", &["InterpretDependency"]),
    ];
    let found = routes(&inspect(&folder), |plugin| plugin == "auto");
    assert_eq!(found, expected.into_iter().flatten().collect());
}

#[tokio::test]
async fn health_and_replicas_are_served_only_when_they_are_listed() {
    let all = |folder| routes(&inspect(folder), |_| true);
    let listed = ["InterpretHealth", "InterpretReplica", "ReviseReplica"];
    let (usual, asking) = (folder(json!({})), folder(json!({"operations": listed})));
    assert_eq!(all(&usual), pairs("example.io/v1 Widget", &USUAL));
    assert_eq!(all(&asking), pairs("example.io/v1 Widget", &listed));
    let host = Host::serve(&asking).await;
    let response = host.call(&request("Widget", "InterpretReplica")).await;
    assert_eq!(response["replicas"], 2);
    for (ready, healthy) in [(2, true), (1, false)] {
        let mut call = request("Widget", "InterpretHealth");
        call["object"]["status"] = json!({"readyReplicas": ready});
        assert_eq!(host.call(&call).await["healthy"], healthy);
    }
}

#[test]
fn a_kind_without_a_status_subresource_has_its_status_retained_and_not_aggregated() {
    let (folder, mut crd) = (
        folder(json!({})),
        definition("example.io", "Widget", "tlsSecretRef"),
    );
    crd["spec"]["versions"][0]["subresources"] = json!({});
    folder.write("Widget.yaml", crd.to_string());
    let wanted = pairs("example.io/v1 Widget", &["InterpretDependency", "Retain"]);
    assert_eq!(routes(&inspect(&folder), |_| true), wanted);
}

#[tokio::test]
async fn a_broken_one_says_why_and_blocks_no_plugin_that_stands_alone() {
    for (mistake, cause) in [
        (json!({"config": {"health": "auto"}}), "takes only"),
        (
            json!({"operations": ["InterpretComponent", "InterpretDependency"]}),
            "does not offer InterpretComponent",
        ),
        (json!({"extends": "builtin:kubernetes"}), "extends nothing"),
        (json!({"tragets": []}), "tragets"),
    ] {
        let folder = folder(mistake);
        let own =
            json!([{"apiVersion": "v1", "kind": "Secret", "name": "spec.authSecretRef.name"}]);
        let mut mine = rules("Widget", json!({"dependencies": own}));
        mine["extends"] = "none".into();
        declare(&folder, "mine", mine);
        let host = Host::serve(&folder).await;
        assert_eq!(shipped(&host, "Widget").await, json!(["auth"]));
        let message = host.failure(&request("Gadget", USUAL[1])).await;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn more_kinds_than_can_be_registered_are_refused() {
    let folder = folder(json!({}));
    let mut crd = definition("example.io", "Many", "tlsSecretRef");
    let version = |index| json!({"name": format!("v{index}")});
    crd["spec"]["versions"] = (1..=4096).map(version).collect();
    folder.write("many.json", crd.to_string());
    let error = inspect(&folder)["plugins"][0]["error"].to_string();
    assert!(error.contains("4097 versions of kinds"), "{error}");
}

#[tokio::test]
async fn derive_prints_manifests_that_serve_and_answer_the_same() {
    let (given, printed) = (folder(json!({})), Folder::new());
    let bundled = definition("kyverno.io", "Policy", "tlsSecretRef");
    given.write("policy.json", bundled.to_string());
    let derive = || support::run(support::wasmada().arg("derive").arg(given.as_ref()));
    printed.write("rules.yaml", derive().unwrap().0);
    let all = |folder| routes(&inspect(folder), |_| true);
    assert_eq!(all(&printed), all(&given));
    assert_interprets_widgets(&Host::serve(&printed).await).await;

    given.write("large.json", underivable("Large").to_string());
    support::assert_fails(derive(), "the schema of example.io/v1 Large");
    let without = support::run(support::wasmada().arg("derive").arg(printed.as_ref()));
    support::assert_fails(without, "there is no CustomResourceDefinition");
}

#[tokio::test]
async fn on_request_it_ships_objects_of_the_other_custom_kinds_that_are_installed() {
    let targets = json!([{"apiVersion": "example.io/*", "kind": "*"}]);
    let folder = folder(json!({"targets": targets, "config": {"references": "all"}}));
    folder.write("gadget.json", crds::referring().to_string());
    let host = Host::serve(&folder).await;
    let mut call = request("Gadget", "InterpretDependency");
    call["object"]["spec"] = crds::references();
    let ships = async |wanted: Value| {
        let look = async || {
            let all = host.call(&call).await["dependencies"].take();
            let names = all.as_array()?.iter().map(|it| it["name"].clone());
            (Value::from_iter(names) == wanted).then_some(())
        };
        support::eventually(&format!("it ships {wanted}"), look).await;
    };
    ships(json!(["tls"])).await;

    // The Issuer is outside the targets, and is followed all the same.
    folder.write(
        "issuer.json",
        definition("other.io", "Issuer", "a").to_string(),
    );
    ships(json!(["tls", "main"])).await;
    assert!(host.logged("a CRD has changed").await.contains("Gadget"));
    folder.write("issuer.json", "{");
    define(&folder, "Widget", "authSecretRef");
    until_ships(&host, "Widget", json!(["auth"])).await;
    ships(json!(["tls", "main"])).await;

    declare(&folder, "auto", json!({"module": "builtin:auto"}));
    ships(json!(["tls"])).await;
}

#[tokio::test]
async fn no_verdict_on_an_object_without_a_status_is_not_counted_as_an_error() {
    let folder = folder(json!({"operations": ["InterpretHealth"]}));
    let host = Host::serve(&folder).await;
    let message = host.failure(&request("Widget", "InterpretHealth")).await;
    assert!(message.contains("its health is unknown"), "{message}");
    let series =
        r#"wasmada_calls_total{plugin="auto",operation="InterpretHealth",outcome="no_verdict"}"#;
    assert_eq!(host.metric(series).await, Some(1.0));
}
