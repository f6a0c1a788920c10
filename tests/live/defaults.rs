//! The shortest manifests, applied to objects that already run under failover policies.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};

use crate::harness::{Live, becomes, condition, stays, until};
use crate::plan::allow_proxy;
use crate::support;

const NAMESPACE: &str = "defaults";
const KINDS: [(&str, &str); 3] = [
    ("apps/v1", "Deployment"),
    ("argoproj.io/v1alpha1", "Workflow"),
    ("defaults.example.io/v1", "Ledger"),
];

const OBJECTS: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: mounted}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: knobs}}
---
{apiVersion: v1, kind: Secret, metadata: {name: licence}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: orders}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: safe-shop, annotations: {example.io/licence: licence}}
spec:
  replicas: 1
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers: [{name: shop, image: shop}]
      volumes:
        - {name: a, configMap: {name: mounted}}
        - {name: b, persistentVolumeClaim: {claimName: orders}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: safe-flow}, spec: {entrypoint: main}}
---
apiVersion: defaults.example.io/v1
kind: Ledger
metadata: {name: safe-pending}
spec: {passwordSecretName: login, tuning: knobs, tlsSecretRef: {name: tls, namespace: vendor}}
---
{apiVersion: defaults.example.io/v1, kind: Ledger, metadata: {name: safe-silent}, spec: {}}
";

/// One line for each of `KINDS`.
const RULES: [&str; 3] = [
    r#"dependencies: [{apiVersion: v1, kind: Secret, name: 'metadata.annotations["example.io/licence"]'}]"#,
    "retain: [{path: spec.priority}]",
    "dependencies: [{apiVersion: v1, kind: ConfigMap, name: spec.tuning}]",
];

fn ledger() -> Value {
    let (text, map) = (
        json!({"type": "string"}),
        |it| json!({"type": "object", "properties": it}),
    );
    let condition = map(json!({"type": text, "status": text, "reason": text, "message": text}));
    let reference = map(json!({"name": text, "namespace": text}));
    let mut schema = map(json!({
        "spec": map(json!({"passwordSecretName": text, "tuning": text, "tlsSecretRef": reference})),
        "status": map(json!({"phase": text, "conditions": {"type": "array", "items": condition}})),
    }));
    schema["x-kubernetes-preserve-unknown-fields"] = Value::Null;
    json!({"subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}})
}

fn first_manifest_of_the_readme() -> String {
    let readme = fs::read_to_string(support::path("README.md")).unwrap();
    let (_, rest) = readme.split_once("```yaml\n").unwrap();
    rest.split_once("```").unwrap().0.into()
}

/// The version of each object in each member.
fn in_members(live: &Live) -> BTreeMap<String, Value> {
    let kinds = "deployments,workflows,ledgers,configmaps,secrets,persistentvolumeclaims";
    let mut all = BTreeMap::new();
    for member in &live.members {
        for object in member.get(kinds)["items"].as_array().unwrap() {
            let (kind, metadata) = (object["kind"].as_str().unwrap(), &object["metadata"]);
            let name = format!(
                "{} {kind} {}",
                member.name,
                metadata["name"].as_str().unwrap()
            );
            all.insert(name, metadata["resourceVersion"].clone());
        }
    }
    all
}

/// Those about this test's objects, their Works and the plugins.
fn warnings(live: &Live) -> BTreeSet<String> {
    let list = [
        "get",
        "events",
        "--all-namespaces",
        "--field-selector=type=Warning",
        "--output=json",
    ];
    let events: Value = live.karmada.run(&list).parse().unwrap();
    let is_ours = |event: &&Value| {
        let object = &event["involvedObject"];
        let name = object["name"].as_str().unwrap_or_default();
        object["namespace"] == NAMESPACE
            || object["kind"] == "InterpreterPlugin"
            || name.starts_with("safe-")
    };
    let ours = events["items"].as_array().unwrap().iter().filter(is_ours);
    ours.map(|it| {
        format!(
            "{} {} x{}: {}",
            it["metadata"]["name"], it["reason"], it["count"], it["message"]
        )
    })
    .collect()
}

#[crate::support::needs("KARMADA_BIN", "KARMADA_SRC")]
#[test]
fn the_shortest_manifests_add_to_running_objects_and_take_nothing_away() {
    let mut live = Live::take(NAMESPACE);
    allow_proxy(&live);
    live.define_as(KINDS[1].0, KINDS[1].1, json!({}));
    live.define_as(KINDS[2].0, KINDS[2].1, ledger());
    for (api_version, kind) in KINDS {
        live.propagate(api_version, kind, json!({}));
    }
    live.karmada.apply(OBJECTS);
    for member in &live.members {
        for object in [
            "pvc/orders",
            "cm/mounted",
            "workflow/safe-flow",
            "ledger/safe-silent",
            "ledger/safe-pending",
        ] {
            member.receive(object);
        }
        let generation = member.receive("deployment/safe-shop")["metadata"]["generation"].take();
        let up = json!({"observedGeneration": generation, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1});
        member.report("deployment/safe-shop", up);
        member.patch(
            "workflow/safe-flow",
            json!({"spec": {"suspend": true}, "status": {"phase": "Running"}}),
        );
        let waiting =
            json!({"type": "Ready", "status": "False", "reason": "Waiting", "message": ""});
        member.report(
            "ledger/safe-pending",
            json!({"phase": "Pending", "conditions": [waiting]}),
        );
    }
    for template in ["deployment/safe-shop", "workflow/safe-flow"] {
        becomes("health", json!(["Healthy", "Healthy"]), || {
            live.reported(template, "/health")
        });
    }
    let application =
        json!({"decisionConditions": {"tolerationSeconds": 1}, "purgeMode": "Directly"});
    for (_, kind) in KINDS {
        let policy = format!("propagationpolicy/{}", kind.to_lowercase());
        (live.karmada).patch(
            &policy,
            json!({"spec": {"failover": {"application": application}}}),
        );
    }
    let ready = |live: &Live| condition(&live.karmada.get("ledger/safe-pending"), "Ready");
    stays("the Ledger's Ready", Value::Null, || ready(&live));
    let (before, old_warnings) = (in_members(&live), warnings(&live));

    let mut manifests = first_manifest_of_the_readme();
    for ((api_version, kind), rule) in KINDS.into_iter().zip(RULES) {
        manifests += &format!(
            "---\napiVersion: wasmada.io/v1alpha1\nkind: InterpreterPlugin\nmetadata: {{name: {}}}\nspec:\n  \
             module: builtin:rules\n  targets: [{{apiVersion: {api_version}, kind: {kind}}}]\n  config: {{{rule}}}\n",
            kind.to_lowercase()
        );
    }
    live.install(
        "the README's first manifest and three rules",
        &manifests,
        "Ledger",
    );
    let bin = support::folder_from("KARMADA_BIN").unwrap();
    live.plane.restart_controllers(&bin);
    becomes("the Ledger's Ready", json!("False"), || ready(&live));
    for kind in ["deployments", "workflows", "ledgers"] {
        let mut command = support::wasmada();
        command.args([
            "reinterpret",
            kind,
            "--namespace",
            NAMESPACE,
            "--kubeconfig",
        ]);
        support::run(command.arg(&live.karmada.kubeconfig)).unwrap();
    }

    let added = ["Secret licence", "Secret login", "ConfigMap knobs"];
    let added = added.map(|it| ["member1", "member2"].map(|member| format!("{member} {it}")));
    let added = added.concat();
    let has_all = |now: &BTreeMap<_, _>| added.iter().all(|it| now.contains_key(it));
    until(
        "what the rules add has arrived",
        || in_members(&live),
        has_all,
    );
    stays("the other objects in the members", json!(before), || {
        let mut now = in_members(&live);
        now.retain(|name, _| !added.contains(name));
        json!(now)
    });
    assert_eq!(
        live.karmada.get("deployment/safe-shop")["status"]["readyReplicas"],
        2
    );
    assert_eq!(&warnings(&live) - &old_warnings, BTreeSet::new());

    // This shows that the policies were armed, and that only guessed health was missing.
    (live.karmada).patch(
        "interpreterplugin/auto",
        json!({"spec": {"operations": ["InterpretHealth"]}}),
    );
    let mut round = 0;
    let is_evicted = || {
        round += 1;
        let status = json!({"status": {"phase": format!("Pending{round}")}}).to_string();
        let report = [
            "patch",
            "ledger/safe-pending",
            "--subresource=status",
            "--type=merge",
            "--patch",
            &status,
        ];
        live.members
            .iter()
            .any(|member| member.attempt(&report, "").is_err())
    };
    until(
        "a Ledger that is guessed unhealthy is evicted",
        is_evicted,
        |yes| *yes,
    );
    live.karmada
        .run(&["delete", "deployments,workflows,ledgers", "--all"]);
}
