//! Small CRDs, and the rules that they should give.

use serde_json::{Map, Value, json};
use wasmada_derive::{Derived, Error, Options, served_versions};
use wasmada_rules_config::Config;
use wasmada_values::Json;

fn crd(fields: Value) -> Value {
    json!({"spec": {
        "group": "example.io", "names": {"kind": "Widget"}, "scope": "Namespaced",
        "versions": [{"name": "v1", "served": true, "schema": {"openAPIV3Schema": map(fields)}}],
    }})
}

fn map(fields: Value) -> Value {
    json!({"type": "object", "properties": fields})
}

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

fn text() -> Value {
    json!({"type": "string"})
}

fn described(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

fn texts(names: &[&str]) -> Value {
    map(names.iter().map(|name| (*name, text())).collect())
}

fn derive(crd: &Value) -> Result<Derived, Error> {
    served_versions(crd)?[0].derive(Options { replicas: true })
}

/// The config, which the plugin's reader accepts and the manifest holds exactly.
fn config(crd: &Value) -> Value {
    let derived = derive(crd).unwrap();
    let (config, yaml) = (derived.config(), derived.manifest("no", &Map::new()));
    let read = Config::<String>::read(&Json::parse(config.to_string()).unwrap());
    assert_eq!(read.err(), None, "{yaml}");
    let manifest: Value = serde_saphyr::from_str(&yaml).unwrap();
    assert_eq!(manifest["spec"]["config"], config);
    assert_eq!(manifest["metadata"]["name"], "no");
    config
}

/// The dependency rules, each as its values but the constant ones.
fn references(crd: &Value) -> Vec<String> {
    let line = |rule: &Value| {
        let values = rule.as_object().unwrap().values().filter_map(Value::as_str);
        Vec::from_iter(values.filter(|value| *value != "v1")).join(" ")
    };
    config(crd)["dependencies"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn a_status_gets_rules_that_keep_it_within_its_schema() {
    let time = json!({"type": "string", "format": "date-time"});
    let mut pool = map(json!({"zone": text(), "uid": text(), "nodes": {"type": "integer"}}));
    pool["required"] = json!(["zone", "uid"]);
    let mut status = map(json!({
        "observedGeneration": {"type": "integer"},
        "readyReplicas": {"type": "integer"},
        "port": {"type": "integer"},
        "shards": {"type": "integer", "maximum": 8},
        "phase": {"type": "string", "enum": ["Running", "Pending", "Failed"]},
        "startTime": time, "lastSyncTime": time, "id": text(), "revision": text(),
        "conditions": list(texts(&["type", "status", "reason"])),
        "pools": {"type": "array", "items": pool, "x-kubernetes-list-map-keys": ["zone"]},
    }));
    status["required"] = json!(["id"]);
    let wanted = json!({
        "observedGeneration": "generation", "readyReplicas": "sum", "port": "agreed", "shards": "agreed",
        "phase": {"phase": {"unknown": "Pending"}}, "startTime": "min", "lastSyncTime": "max",
        "id": "first", "revision": "agreed", "conditions": {"conditions": {"verbatim": ["message"]}},
        "pools[zone].uid": "first", "*": "auto",
    });
    assert_eq!(config(&crd(json!({"status": status})))["aggregate"], wanted);
}

#[test]
fn health_waits_for_a_status_only_if_the_schema_promises_one() {
    let health = |fields| config(&crd(fields))["health"].take();
    let optional = json!({"auto": {"statusOptional": true}});
    assert_eq!(health(json!({"status": texts(&["phase"])})), "auto");
    assert_eq!(
        health(json!({"status": {"x-kubernetes-preserve-unknown-fields": true}})),
        "auto"
    );
    assert_eq!(health(json!({"status": texts(&["url"])})), optional);
    assert_eq!(health(json!({"spec": texts(&["url"])})), optional);
}

#[test]
fn references_are_found_in_their_usual_spellings() {
    let pod =
        map(json!({"containers": list(texts(&["name", "image"])), "serviceAccountName": text()}));
    let mut certificate = texts(&["name", "kind"]);
    certificate["properties"]["kind"]["default"] = "Secret".into();
    let spec = map(json!({
        "template": map(json!({"spec": pod})),
        "tlsSecretName": text(),
        "admin_password_secret": text(),
        "configMaps": list(text()),
        "authSecretRef": texts(&["name", "namespace"]),
        "password": map(json!({"name": text(), "key": described("The key of the secret to select from.")})),
        "ca": described("Name of the ConfigMap with the CA."),
        "storage": texts(&["existingClaim"]),
        "certificateRefs": list(certificate),
        "credentials": map(json!({"region": map(json!({"name": text(), "key": described("The key to select")}))})),
    }));
    let wanted = [
        "spec.template",
        "Secret spec.tlsSecretName",
        "Secret spec.admin_password_secret",
        "ConfigMap spec.configMaps[*]",
        "Secret spec.authSecretRef name namespace",
        "Secret spec.password.name",
        "ConfigMap spec.ca",
        "PersistentVolumeClaim spec.storage.existingClaim",
        "Secret spec.certificateRefs[*] name kind",
        "Secret spec.credentials.region.name",
    ];
    assert_eq!(references(&crd(json!({"spec": spec}))), wanted);
}

#[test]
fn look_alikes_and_outputs_are_no_references() {
    let spec = map(json!({
        "secretName": described("The name of the Secret that will be created."),
        "writeConnectionSecretToRef": texts(&["name", "namespace"]),
        "clientSecret": text(),
        "secretKey": text(),
        "dbSecretName": described("The name of the secret in the provider's Secrets Manager."),
        "serviceAccount": described("The email of the service account."),
        "claimName": described("The claim of the JWT to read."),
        "secretStoreRef": texts(&["name"]),
        "targetRef": texts(&["name", "kind"]),
    }));
    let crd = crd(json!({"spec": spec, "status": texts(&["secretName"])}));
    assert_eq!(references(&crd), [""; 0]);
}

#[test]
fn a_cluster_scoped_kind_has_only_references_with_a_namespace() {
    let spec = map(json!({"secretName": text(), "secretRef": texts(&["name", "namespace"])}));
    let mut crd = crd(json!({"spec": spec}));
    crd["spec"]["scope"] = "Cluster".into();
    assert_eq!(references(&crd), ["Secret spec.secretRef name namespace"]);
}

#[test]
fn replicas_come_from_the_scale_subresource_on_request() {
    let template = map(json!({"spec": map(json!({"containers": list(texts(&["image"]))}))}));
    let spec = map(json!({"size": {"type": "integer", "default": 2}, "pods": template}));
    let mut crd = crd(json!({"spec": spec}));
    assert!(config(&crd)["replicas"].is_null());
    crd["spec"]["versions"][0]["subresources"] =
        json!({"scale": {"specReplicasPath": ".spec.size"}});
    let wanted = json!({"path": "spec.size", "default": 2, "podTemplate": "spec.pods"});
    assert_eq!(config(&crd)["replicas"], wanted);
    let unasked = served_versions(&crd).unwrap()[0].derive(Options::default());
    assert!(unasked.unwrap().config()["replicas"].is_null());
}

#[test]
fn only_served_versions_with_real_names_are_listed() {
    let mut crd = crd(json!({}));
    crd["spec"]["versions"] =
        json!([{"name": "v1", "served": false}, {"name": "v2", "served": true}]);
    let versions = served_versions(&crd).unwrap();
    assert_eq!(
        Vec::from_iter(versions.iter().map(|one| &*one.api_version)),
        ["example.io/v2"]
    );
    crd["spec"]["names"]["kind"] = "*".into();
    let refusal = served_versions(&crd).unwrap_err().to_string();
    assert_eq!(refusal, "the CRD has no valid name at spec.names.kind");
}

#[test]
fn a_schema_past_the_limits_is_refused() {
    let deep = (0..100).fold(text(), |below, _| map(json!({"a": below})));
    let wide = map((0..5000)
        .map(|n| (format!("a{n}SecretName"), text()))
        .collect());
    for (schema, wanted) in [
        (deep, "is nested more than 60 levels"),
        (wide, "needs more than 4096 rules"),
    ] {
        for root in ["spec", "status"] {
            let refusal = derive(&crd(json!({root: schema}))).unwrap_err().to_string();
            assert!(refusal.contains(wanted), "{refusal}");
        }
    }
}

fn strange(rng: &mut fastrand::Rng, depth: u8) -> Value {
    let long = "k".repeat(1100);
    #[rustfmt::skip]
    let names = [
        "", "*", "a.b", "no", "1e3", "é\n# \"\\", "\u{85}\u{2028}\u{feff}", "a: b", &long, "status",
        "generation", "observedGeneration", "name", "type", "kind", "namespace", "secretRef", "spec",
        "secretName", "containers", "volumes", "conditions", "phase", "Ready", "pending: #",
    ];
    let name = |rng: &mut fastrand::Rng| rng.choice(names).unwrap();
    let types = [
        "object", "object", "array", "string", "string", "integer", "boolean", "",
    ];
    let mut schema = json!({"type": rng.choice(types)});
    for _ in 0..rng.u8(..4) {
        match rng.u8(if depth == 0 { 4..9 } else { 0..9 }) {
            0 | 1 => {
                schema["properties"] = (0..5)
                    .map(|_| (name(rng), strange(rng, depth - 1)))
                    .collect()
            }
            2 => schema["items"] = strange(rng, depth - 1),
            3 => schema["additionalProperties"] = strange(rng, depth - 1),
            4 => schema["x-kubernetes-preserve-unknown-fields"] = true.into(),
            5 => schema["maxItems"] = rng.i64(-1..3).into(),
            6 => {
                schema[rng.choice(["description", "properties", "items"]).unwrap()] =
                    name(rng).into()
            }
            _ => {
                schema[rng
                    .choice(["enum", "required", "x-kubernetes-list-map-keys"])
                    .unwrap()] = json!([name(rng), name(rng)])
            }
        }
    }
    schema
}

#[test]
fn any_schema_gives_a_config_that_loads_and_a_manifest_that_reads_back() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        config(&crd(
            json!({"spec": strange(&mut rng, 4), "status": strange(&mut rng, 4)}),
        ));
    }
}
