use serde_json::{Value, json};

use super::{config, ours};

fn find(rule: &Value, spec: Value) -> Vec<String> {
    let rules = config(&json!({"dependencies": [rule]}))
        .dependencies
        .unwrap();
    let owner = ours(&json!({"metadata": {"namespace": "own"}, "spec": spec}));
    let found = crate::dependencies::find(&rules, &owner)
        .unwrap()
        .into_iter();
    found
        .map(|one| {
            format!(
                "{} {}/{}",
                one.kind,
                one.namespace.unwrap(),
                one.name.unwrap()
            )
        })
        .collect()
}

#[test]
fn a_reference_that_names_its_kind_is_of_that_kind() {
    let mut rule = json!({"each": "spec.refs[*]", "name": "name", "namespace": "namespace", "kindFrom": "kind"});
    let spec = json!({"refs": [
        {"name": "a", "kind": "ConfigMap", "group": ""},
        {"name": "b", "kind": "secret", "namespace": "other"},
        {"name": "c", "kind": "Secret", "apiGroup": "cloud.example.io"},
        {"name": "d", "kind": "Issuer"},
        {"name": "e"},
    ]});
    assert_eq!(
        find(&rule, spec.clone()),
        ["ConfigMap own/a", "Secret other/b"]
    );
    rule["kind"] = "Secret".into();
    assert_eq!(
        find(&rule, spec),
        ["ConfigMap own/a", "Secret other/b", "Secret own/e"]
    );
}

#[test]
fn a_guess_skips_what_cannot_be_the_users_object() {
    let rule = json!({"apiVersion": "v1", "kind": "ServiceAccount", "name": "spec.names[*]", "guess": true});
    let names = json!({"names": ["default", "me@cloud.example", "Pa55 word", "a/b", "runner"]});
    assert_eq!(find(&rule, names), ["ServiceAccount own/runner"]);
    assert!(find(&rule, json!({"names": "runner"})).is_empty());
}

#[test]
fn each_part_of_a_pod_has_a_rule() {
    let spec = json!({
        "containers": [{"envFrom": [{"configMapRef": {"name": "env"}}]}],
        "volumes": [{"name": "v", "secret": {"secretName": "tls"}}],
    });
    let find = |rule| find(&rule, spec.clone());
    assert_eq!(
        find(json!({"podSpec": "spec"})),
        ["ConfigMap own/env", "Secret own/tls"]
    );
    assert_eq!(
        find(json!({"containers": "spec.containers"})),
        ["ConfigMap own/env"]
    );
    assert_eq!(find(json!({"volumes": "spec.volumes"})), ["Secret own/tls"]);
}

#[test]
fn a_rule_that_lists_kinds_follows_those_and_tells_namesakes_apart_by_group() {
    let kinds = json!([
        {"apiVersion": "a.io/v1", "kind": "Issuer"}, {"apiVersion": "b.io/v2", "kind": "Issuer"},
    ]);
    let rule = json!({
        "apiVersion": "a.io/v1", "kind": "Issuer", "each": "spec.refs[*]", "name": "name",
        "kindFrom": "kind", "kinds": kinds,
    });
    let rules = config(&json!({"dependencies": [rule]}))
        .dependencies
        .unwrap();
    let owner = json!({"metadata": {"namespace": "own"}, "spec": {"refs": [
        {"name": "bare"},
        {"name": "near", "kind": "Issuer", "group": ""},
        {"name": "far", "kind": "Issuer", "apiVersion": "b.io/v1"},
        {"name": "grouped", "group": "b.io"},
        {"name": "unlisted", "kind": "Issuer", "group": "c.io"},
        {"name": "core", "kind": "Secret"},
    ]}});
    let found = crate::dependencies::find(&rules, &ours(&owner))
        .unwrap()
        .into_iter();
    assert_eq!(
        Vec::from_iter(found.map(|one| format!("{} {}", one.api_version, one.name.unwrap()))),
        [
            "a.io/v1 bare",
            "a.io/v1 near",
            "b.io/v2 far",
            "b.io/v2 grouped"
        ]
    );
}

#[test]
fn a_claim_template_replaces_the_volume_of_its_name() {
    let volume = |name, claim| json!({"name": name, "persistentVolumeClaim": {"claimName": claim}});
    let pod = json!({"spec": {"volumes": [volume("data", "unused"), volume("seed", "data")]}});
    let spec = json!({"template": pod, "job": pod, "volumeClaimTemplates": [{"metadata": {"name": "data"}}]});
    let find = |path| find(&json!({"podTemplate": path}), spec.clone());
    assert_eq!(find("spec.template"), ["PersistentVolumeClaim own/data"]);
    assert_eq!(find("spec.job").len(), 2);
}
