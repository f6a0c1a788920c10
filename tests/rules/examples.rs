//! The manifests of `examples/`, each on the need that it is for.

use serde_json::{Value, json};

use crate::fixtures::{Bench, Rules, aggregate_request, retain_request, thing, yaml};
use crate::support::{self, calls};

fn read(file: &str) -> String {
    std::fs::read_to_string(support::path(file)).unwrap()
}

async fn example(name: &str) -> Rules {
    Rules::serve(&read(&format!("examples/{name}.yaml"))).await
}

#[tokio::test]
async fn keep_status_leaves_any_kinds_status_alone() {
    let rules = example("keep-status").await;
    for kind in [
        "apiVersion: v1, kind: PersistentVolumeClaim",
        "kind: Anything",
    ] {
        let template = thing(&format!(
            "{{{kind}, status: {{capacity: {{storage: 1Gi}}}}}}"
        ));
        let request = aggregate_request(template.clone(), &[json!({"phase": "Bound"})]);
        assert_eq!(rules.patched(&request).await, template);
    }
}

#[tokio::test]
async fn member_owned_fields_keeps_a_pause_and_a_gateways_status() {
    let rules = example("member-owned-fields").await;
    for (kind, wanted) in [
        (
            "apiVersion: argoproj.io/v1alpha1, kind: Rollout",
            "spec: {paused: true, image: new}",
        ),
        (
            "apiVersion: gateway.solo.io/v1, kind: VirtualService",
            "spec: {image: new}, status: {state: 1}",
        ),
    ] {
        let [ours, theirs, wanted] = [
            "spec: {image: new}",
            "spec: {image: old, paused: true}, status: {state: 1}",
            wanted,
        ]
        .map(|fields| thing(&format!("{{{kind}, {fields}}}")));
        assert_eq!(rules.patched(&retain_request(ours, theirs)).await, wanted);
    }
}

#[tokio::test]
async fn hold_status_sums_except_while_an_apply_fails() {
    let rules = example("hold-status").await;
    let template = thing("{apiVersion: apps/v1, kind: Deployment, status: {readyReplicas: 4}}");
    let mut request = aggregate_request(
        template.clone(),
        &[json!({"readyReplicas": 2}), Value::Null],
    );
    assert_eq!(rules.patched(&request).await["status"]["readyReplicas"], 2);
    request["aggregatedStatus"][1] = json!({"clusterName": "m2", "appliedMessage": "a conflict"});
    assert_eq!(rules.patched(&request).await, template);
}

#[tokio::test]
async fn ship_references_stays_within_the_namespace() {
    let rules = example("ship-references").await;
    let machine = |spec: &str| {
        calls::request(
            "InterpretDependency",
            thing(&format!("{{kind: Machine, spec: {{{spec}}}}}")),
        )
    };
    let own = machine(
        "disks: [{configMap: {name: boot}}], launcher: {spec: {imagePullSecrets: [{name: pull}]}}",
    );
    let wanted = "[{apiVersion: v1, kind: ConfigMap, namespace: shop, name: boot}, \
                  {apiVersion: v1, kind: Secret, namespace: shop, name: pull}]";
    assert_eq!(rules.answer(&own).await["dependencies"], yaml(wanted));
    let foreign = machine("disks: [{configMap: {name: driver, namespace: vendor}}]");
    rules.fails(&foreign, "ConfigMap vendor/driver").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn every_config_in_the_manual_loads() {
    let bench = Bench::new();
    for page in ["docs/reference/rules.md", "docs/guides/recipes.md"] {
        let page = read(page);
        let blocks = page.split("```yaml\n").skip(1);
        let blocks = blocks.map(|rest| yaml(rest.split_once("```").unwrap().0));
        let configs: Vec<_> = blocks
            .filter_map(|block| {
                block
                    .pointer("/spec/config")
                    .or(block.get("config"))
                    .cloned()
            })
            .collect();
        assert!(!configs.is_empty());
        for config in configs {
            let loaded = bench.load(&config.to_string()).await;
            assert!(loaded.is_ok(), "{config}: {:#}", loaded.err().unwrap());
        }
    }
}

#[test]
fn the_cases_beside_each_recipe_pass() {
    let recipes = std::fs::read_dir(support::path("examples/recipes")).unwrap();
    let recipes: Vec<_> = recipes.map(|entry| entry.unwrap().path()).collect();
    assert!(!recipes.is_empty());
    for recipe in recipes {
        let mut command = support::wasmada();
        command.args(["test", "--strict", "-f"]);
        command.args(["plugin.yaml", "cases.yaml"].map(|file| recipe.join(file)));
        support::run(&mut command).unwrap();
    }
}
