//! Where health, sizes and dependencies depart from Karmada's on purpose. Each difference turns
//! Karmada's answer into the right one.

use serde_json::{Value, json};
use wasmada_values::Quantity;

use crate::differences::number;
use crate::items;
use crate::support::calls::Call;

/// Takes the object and the expected answer.
type Correction = fn(&Value, &mut Value);

/// The names are those in the first column of the table in `docs/reference/kubernetes.md`.
pub const ALL: [(&str, &str, Correction); 7] = [
    ("Old pods", "InterpretHealth", old_pods),
    ("Held update", "InterpretHealth", held_update),
    ("Unseen budget", "InterpretHealth", unseen_budget),
    ("Pod size", "InterpretReplica", pod_size),
    ("Priority class", "InterpretReplica", priority_class),
    ("Device claims", "InterpretDependency", device_claims),
    ("Replaced volume", "InterpretDependency", replaced_volume),
];

/// The differences that it takes for a response to be Karmada's.
pub fn judge(call: &Call, response: &Value) -> Result<Vec<&'static str>, String> {
    let (mut wanted, mut needed) = (Value::Object(call.expect.clone()), Vec::new());
    for (name, operation, correct) in ALL {
        if call.request["operation"] == operation {
            let before = wanted.clone();
            correct(&call.request["object"], &mut wanted);
            needed.extend((wanted != before).then_some(name));
        }
    }
    let expect = wanted.as_object().unwrap().clone();
    Call {
        expect,
        ..call.clone()
    }
    .judge(response)?;
    Ok(needed)
}

fn is_seen(object: &Value) -> bool {
    number(&object["status"]["observedGeneration"]) == number(&object["metadata"]["generation"])
}

fn old_pods(object: &Value, wanted: &mut Value) {
    let status = &object["status"];
    if (object["kind"] == "Deployment" || object["kind"] == "StatefulSet")
        && number(&status["replicas"]) > number(&status["updatedReplicas"])
    {
        wanted["healthy"] = false.into();
    }
}

fn held_update(object: &Value, wanted: &mut Value) {
    let partition = number(&object["spec"]["updateStrategy"]["rollingUpdate"]["partition"]);
    let [pods, updated, available] = ["replicas", "updatedReplicas", "availableReplicas"]
        .map(|counter| number(&object["status"][counter]));
    let all = pods.max(updated).max(number(&object["spec"]["replicas"]));
    if partition > 0 && is_seen(object) && all - updated <= partition && available >= all {
        wanted["healthy"] = true.into();
    }
}

fn unseen_budget(object: &Value, wanted: &mut Value) {
    if object["kind"] == "PodDisruptionBudget" && !is_seen(object) {
        wanted["healthy"] = false.into();
    }
}

fn pod(object: &Value) -> &Value {
    &object["spec"]["template"]["spec"]
}

/// The sample's one sidecar is the only container that asks for storage beside the app.
fn pod_size(object: &Value, wanted: &mut Value) {
    let (spec, resource) = (pod(object), "ephemeral-storage");
    let sidecar = &spec["initContainers"][0];
    let amounts = [&spec["containers"][0], sidecar]
        .map(|one| one["resources"]["requests"][resource].as_str());
    if let [Some(app), Some(beside)] = amounts
        && sidecar["restartPolicy"] == "Always"
    {
        let sum = app
            .parse::<Quantity>()
            .unwrap()
            .plus(beside.parse().unwrap());
        wanted["replicaRequirements"]["resourceRequest"][resource] =
            sum.unwrap().to_string().into();
    }
}

fn priority_class(object: &Value, wanted: &mut Value) {
    if let Some(class) = pod(object).get("priorityClassName") {
        wanted["replicaRequirements"]["priorityClassName"] = class.clone();
    }
}

fn depend(object: &Value, wanted: &mut Value, [api_version, kind]: [&str; 2], name: &Value) {
    let namespace = &object["metadata"]["namespace"];
    let one =
        json!({"apiVersion": api_version, "kind": kind, "namespace": namespace, "name": name});
    let mut all = items(&wanted["dependencies"]).to_vec();
    all.extend((name.is_string() && !all.contains(&one)).then_some(one));
    wanted["dependencies"] = all.into();
}

fn device_claims(object: &Value, wanted: &mut Value) {
    for claim in items(&pod(object)["resourceClaims"]) {
        let kind = ["resource.k8s.io/v1", "ResourceClaimTemplate"];
        depend(object, wanted, kind, &claim["resourceClaimTemplateName"]);
    }
}

/// Karmada compares a claim template's name with the claim's, and Kubernetes with the volume's.
fn replaced_volume(object: &Value, wanted: &mut Value) {
    let templates = items(&object["spec"]["volumeClaimTemplates"]);
    if templates.is_empty() {
        return;
    }
    let others = items(&wanted["dependencies"]).iter().cloned();
    wanted["dependencies"] = others
        .filter(|one| one["kind"] != "PersistentVolumeClaim")
        .collect();
    for volume in items(&pod(object)["volumes"]) {
        if !templates
            .iter()
            .any(|one| one["metadata"]["name"] == volume["name"])
        {
            let claim = &volume["persistentVolumeClaim"]["claimName"];
            depend(object, wanted, ["v1", "PersistentVolumeClaim"], claim);
        }
    }
}
