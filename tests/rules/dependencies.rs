use serde_json::Value;

use crate::fixtures::{Rules, thing};
use crate::support::calls;

const RULES: &str = "
dependencies:
  - {apiVersion: v1, kind: Secret, name: spec.secret}
  - {apiVersion: v1, kind: Secret, name: 'spec.secrets[*]'}
  - {apiVersion: v1, kind: ConfigMap, each: 'spec.groups[name].maps[*]', name: name, namespace: from.namespace}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, name: spec.class, clusterScoped: true}
  - podTemplate: spec.tasks[*].template
";

fn request(fields: &str) -> Value {
    calls::request("InterpretDependency", thing(fields))
}

#[tokio::test]
async fn each_name_that_is_set_is_a_reference() {
    let rules = Rules::new(RULES).await;
    for (fields, wanted) in [
        ("{}", ""),
        (
            "spec: {secret: '', secrets: [null], groups: [{}, {maps: [{}]}], tasks: [{}]}",
            "",
        ),
        (
            "spec: {secret: a, secrets: [b, a]}",
            "Secret shop/a, Secret shop/b",
        ),
        (
            "spec: {groups: [{name: g, maps: [{name: a}]}, {maps: [{name: b, from: {namespace: ''}}]}]}",
            "ConfigMap shop/a, ConfigMap shop/b",
        ),
        ("spec: {class: fast}", "StorageClass /fast"),
        (
            "{metadata: {namespace: null}, spec: {groups: [{maps: [{name: a, from: {namespace: x}}]}]}}",
            "ConfigMap x/a",
        ),
        (
            "spec: {tasks: [{template: {spec: {serviceAccountName: a}}}, {template: {spec: {serviceAccountName: b}}}]}",
            "ServiceAccount shop/a, ServiceAccount shop/b",
        ),
    ] {
        let response = rules.answer(&request(fields)).await;
        let found = response["dependencies"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|one| {
                let text = |key: &str| one[key].as_str().unwrap_or_default();
                format!("{} {}/{}", text("kind"), text("namespace"), text("name"))
            });
        assert_eq!(Vec::from_iter(found).join(", "), wanted, "{fields}");
    }
}

#[tokio::test]
async fn an_object_that_is_not_as_the_rules_expect_fails_rather_than_names_less() {
    let rules = Rules::new(RULES).await;
    for (fields, wanted) in [
        (
            "spec: {secret: {name: a}}",
            "spec.secret is a map, not a string",
        ),
        ("spec: {secrets: a}", "spec.secrets is a string, not a list"),
        (
            "spec: {groups: [{maps: [a]}]}",
            "spec.groups[0].maps[0] is a string, not a map",
        ),
        (
            "spec: {tasks: [{template: {containers: []}}]}",
            "spec.tasks[0].template is a pod's spec",
        ),
        (
            "{metadata: {namespace: null}, spec: {secret: a}}",
            "spec.secret names a Secret without a namespace",
        ),
    ] {
        rules.fails(&request(fields), wanted).await;
    }
}
