//! `wasmada doctor`, as one thing after another breaks.

use serde_json::{Value, json};

use crate::chart::NAMESPACE;
use crate::release::*;
use crate::support;

/// Each fault, as `CHECK: MESSAGE`.
fn faults(release: &Release) -> Vec<String> {
    let mut command = support::wasmada();
    command.args([
        "doctor",
        "--output=json",
        &format!("--account=system:serviceaccount:{NAMESPACE}:wasmada"),
    ]);
    let ran = command
        .arg("--kubeconfig")
        .arg(&release.karmada.kubeconfig)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&ran.stdout).unwrap();
    let all = report["findings"].as_array().unwrap().iter();
    let faults = Vec::from_iter(all.filter(|it| it["level"] == "Fault"));
    assert!(faults.iter().all(|it| it["remedy"].is_string()));
    assert_eq!(ran.status.code(), Some((!faults.is_empty()).into()));
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    Vec::from_iter(
        faults
            .iter()
            .map(|it| format!("{}: {}", text(&it["check"]), text(&it["message"]))),
    )
}

#[track_caller]
fn assert_faults(release: &Release, wanted: &[(&str, &str)]) {
    let found = faults(release);
    let is_it = |(fault, (check, text)): (&String, &(&str, &str))| {
        fault.starts_with(check) && fault.contains(text)
    };
    assert!(
        found.len() == wanted.len() && found.iter().zip(wanted).all(is_it),
        "{found:#?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn each_fault_is_found_by_its_own_check() {
    let mut release = Release::new();
    (release.karmada).define(
        "cluster.karmada.io/v1alpha1",
        "Cluster",
        "Cluster",
        json!({}),
    );
    assert_faults(
        &release,
        &[
            ("leader", "no host has run"),
            ("registration", "no webhook configuration"),
        ],
    );
    let host = release.replica().await;
    release.puppet("puppet", "one");
    assert_faults(&release, &[]);

    let target = json!({"apiVersion": "example.io/v1", "kind": "Puppet"});
    let script =
        json!({"statusReflection": {"luaScript": "function ReflectStatus() return {} end"}});
    release.karmada.create([
        json!({"apiVersion": "config.karmada.io/v1alpha1", "kind": "ResourceInterpreterCustomization", "metadata": {"name": "old"}, "spec": {"target": target, "customizations": script}}),
        json!({"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": {"name": "far"}, "spec": {"syncMode": "Pull"}}),
    ]);
    release.until("puppet", "Shadowed", "LuaCustomization");
    let (hidden, far) = (
        ("plugins", "ResourceInterpreterCustomization old"),
        ("members", "far"),
    );
    assert_faults(&release, &[hidden, far]);

    drop(host);
    release.karmada.run(&["delete", "rolebinding/wasmada"]);
    let patch = json!([
        {"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"},
        {"op": "replace", "path": "/webhooks/0/rules/0/kinds/0", "value": "Other"},
    ]);
    release.karmada.run(&[
        "patch",
        CONFIGURATION,
        "--type=json",
        "--patch",
        &patch.to_string(),
    ]);
    assert_faults(
        &release,
        &[
            ("permissions", "may not create, get, update leases"),
            ("permissions", "may not get, list, watch, patch secrets"),
            ("leader", "no replica is renewing"),
            ("registration", "InterpretStatus of example.io/v1 Puppet"),
            hidden,
            ("certificate", "not in Karmada's caBundle"),
            far,
        ],
    );
}
