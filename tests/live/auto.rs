use serde_json::{Value, json};

use crate::harness::{Live, becomes, until};
use crate::support;

const AUTO: &str = r#"
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata: {name: auto}
spec:
  module: builtin:auto
  targets: [{apiVersion: "*", kind: "*"}]
  operations: [AggregateStatus, InterpretStatus, InterpretDependency, InterpretHealth]
"#;

/// Each kind with its file in the collection, its resource, and a spec that needs one Secret.
fn kinds() -> [(&'static str, &'static str, &'static str, Value); 3] {
    let password = json!({"valueFrom": {"secretKeyRef": {"name": "kafkauser", "key": "password"}}});
    [
        (
            "Issuer",
            "cert-manager/cert-manager",
            "cert-manager.io",
            json!({"ca": {"secretName": "issuer"}}),
        ),
        (
            "Cluster",
            "cloudnative-pg/cloudnative-pg",
            "postgresql.cnpg.io",
            json!({"instances": 2, "superuserSecret": {"name": "cluster"}}),
        ),
        (
            "KafkaUser",
            "strimzi/strimzi-kafka-operator",
            "kafka.strimzi.io",
            json!({"authentication": {"type": "scram-sha-512", "password": password}}),
        ),
    ]
}

#[crate::support::needs("KARMADA_BIN", "KARMADA_SRC", "CRD_CATALOG")]
#[test]
fn kinds_of_three_projects_get_their_status_health_and_secrets() {
    let catalog = support::folder_from("CRD_CATALOG").unwrap();
    let live = Live::take("derived");
    for (kind, project, group, _) in kinds() {
        let plural = kind.to_lowercase() + "s";
        let file = catalog.join(format!("{project}/{group}/v1/{plural}.yaml"));
        for cluster in live.members.iter().chain([&live.karmada]) {
            cluster.run(&["create", "--filename", file.to_str().unwrap()]);
            cluster.until_served(&format!("{plural}.{group}"));
        }
    }
    live.install("builtin:auto", AUTO, "KafkaUser");

    for (kind, _, group, spec) in kinds() {
        let (name, api_version) = (kind.to_lowercase(), format!("{group}/v1"));
        let object = format!("{name}s.{group}/one");
        for member in &live.members {
            let cluster = format!("clusters.cluster.karmada.io/{}", member.name);
            let known = || live.karmada.get(&cluster)["status"]["apiEnablements"].to_string();
            until("Karmada knows of the kind", known, |it| it.contains(group));
        }
        live.propagate(&api_version, kind, json!({}));
        live.karmada.run(&["create", "secret", "generic", &name]);
        let template = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "one"}, "spec": spec});
        live.karmada.create([template]);
        for member in &live.members {
            member.receive(&object);
            member.receive(&format!("secret/{name}"));
        }
        println!("  both members have the {kind}'s Secret");

        let report = |member: usize, ready: &str| {
            let condition = json!({"type": "Ready", "status": ready, "reason": "Checked", "message": "", "lastTransitionTime": "2024-01-01T00:00:00Z"});
            let mut status = json!({"conditions": [condition]});
            if kind == "Cluster" {
                status["readyInstances"] = 2.into();
            }
            live.members[member].report(&object, status);
        };
        let health = || live.reported(&format!("{name}/one"), "/health");
        let ready = || live.karmada.get(&object)["status"]["conditions"][0]["status"].clone();
        report(0, "True");
        report(1, "False");
        becomes("health", json!(["Healthy", "Unhealthy"]), health);
        becomes("the template's Ready", json!("False"), ready);
        report(1, "True");
        becomes("health", json!(["Healthy", "Healthy"]), health);
        becomes("the template's Ready", json!("True"), ready);
    }

    // The other tests share this control plane, and say `cluster` for Karmada's own kind.
    let name = "crd/clusters.postgresql.cnpg.io";
    live.karmada.run(&["delete", name]);
}
