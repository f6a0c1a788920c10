//! The workloads as `builtin:rules`, `builtin:auto` and `builtin:kubernetes` are asked them.

use std::fs;

use serde_json::{Value, json};

use crate::direct::Engine;
use crate::support::calls::Call;
use crate::support::crds;

const PLUGINS: &str = "
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata: {name: sets}
spec:
  module: builtin:rules
  targets: [{apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet}]
  config:
    replicas: {path: spec.replicas, podTemplate: spec.template}
    dependencies: [{podTemplate: spec.template}]
    aggregate:
      replicas: sum
      readyReplicas: sum
      availableReplicas: sum
      updatedReplicas: sum
      updatedReadyReplicas: sum
      expectedUpdatedReplicas: sum
      updateRevision: first
      currentRevision: first
      labelSelector: first
      observedGeneration: generation
    health: >
      self.?status.observedGeneration.orValue(0) == self.metadata.generation
      && self.status.updatedReplicas >= self.spec.replicas
      && self.status.availableReplicas >= self.status.updatedReplicas
---
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata: {name: kustomizations}
spec:
  module: builtin:rules
  targets: [{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization}]
  config: {retain: [{path: spec.suspend}]}
---
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata: {name: auto}
spec:
  module: builtin:auto
  operations: [AggregateStatus, InterpretStatus, InterpretHealth, InterpretDependency, InterpretReplica, ReviseReplica]
---
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata: {name: deployments}
spec:
  module: builtin:kubernetes
  targets: [{apiVersion: apps/v1, kind: Deployment}]
";
/// What a CloneSet's status has and a Deployment's has not.
const KRUISES_OWN: [&str; 6] = [
    "collisionCount",
    "currentRevision",
    "expectedUpdatedReplicas",
    "labelSelector",
    "updateRevision",
    "updatedReadyReplicas",
];

/// All three, each with kinds of its own.
pub async fn load() -> Engine {
    let mut crd = crds::definition("example.io", "Widget", "template");
    let map = |properties| json!({"type": "object", "properties": properties});
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let containers = json!({"type": "array", "items": map(json!({
        "name": {"type": "string"}, "image": {"type": "string"}, "resources": open,
    }))});
    let schema = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
    schema["spec"]["properties"]["template"] =
        map(json!({"metadata": open, "spec": map(json!({"containers": containers}))}));
    schema["status"] = open;

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plugins.yaml"), PLUGINS).unwrap();
    fs::write(folder.path().join("widget.json"), crd.to_string()).unwrap();
    Engine::load(folder.path()).await
}

/// Rules have a member report its whole status.
pub fn for_rules(call: &Call) -> Call {
    let mut call = call.clone();
    if let Some(report) = call.expect.get_mut("rawStatus") {
        json_patch::merge(report, &call.request["object"]["status"]);
    }
    call
}

/// `builtin:auto` leaves alone a kind that Karmada knows, and retains nothing.
pub fn for_auto(call: &Call) -> Option<Call> {
    recast(&for_rules(call), "example.io", "Widget")
}

pub fn for_kubernetes(call: &Call) -> Option<Call> {
    let mut call = recast(call, "apps", "Deployment")?;
    let trim = |status: Option<&mut Value>| {
        if let Some(Value::Object(status)) = status {
            status.retain(|key, _| key != "conditions" && !KRUISES_OWN.contains(&key.as_str()));
        }
    };
    trim(call.request.pointer_mut("/object/status"));
    let members = call.request.get_mut("aggregatedStatus");
    for member in members.and_then(Value::as_array_mut).into_iter().flatten() {
        trim(member.get_mut("status"));
    }
    for (key, wanted) in &mut call.expect {
        trim(match key.as_str() {
            "object" => wanted.get_mut("status"),
            _ => Some(wanted),
        });
    }
    Some(call)
}

/// A call about a CloneSet, as one about another kind of `GROUP/v1`.
fn recast(call: &Call, group: &str, kind: &str) -> Option<Call> {
    let mut call = Some(call.clone()).filter(|call| call.request["kind"]["kind"] == "CloneSet")?;
    let identity = json!({"apiVersion": format!("{group}/v1"), "kind": kind});
    call.request["kind"] = json!({"group": group, "version": "v1", "kind": kind});
    json_patch::merge(&mut call.request["object"], &identity);
    if let Some(object) = call.expect.get_mut("object") {
        json_patch::merge(object, &identity);
    }
    Some(call)
}
