//! What reaches Karmada of a plugin's references.

use serde_json::{Value, json};

use crate::fixtures::{Folder, about, about_kind};
use crate::support::{self, Host, calls};

fn scenario() -> std::path::PathBuf {
    support::path("tests/data/scenarios/selectors")
}

/// A call to the scenario's plugins, which return the reference that they are given.
fn asking(kind: &str, reference: &Value) -> Value {
    about_kind(kind, "InterpretDependency", json!({"reference": reference}))
}

/// Secrets by a selector, with `changes` merged over that.
fn selected(changes: Value) -> Value {
    let mut reference =
        json!({"apiVersion": "v1", "kind": "Secret", "labelSelector": {"matchLabels": {"a": "b"}}});
    json_patch::merge(&mut reference, &changes);
    reference
}

async fn answer(host: &Host, request: &Value) -> Value {
    let mut response = host.call(request).await;
    assert_eq!(response["successful"], true, "{response}");
    response["dependencies"].take()
}

#[tokio::test]
async fn a_selector_stays_within_its_namespace() {
    let host = Host::serve(scenario()).await;
    host.passes(calls::read(scenario().join("calls.jsonl")))
        .await;
}

#[tokio::test]
async fn every_way_out_of_a_namespace_is_refused_or_dropped() {
    let host = Host::serve(scenario()).await;
    let everywhere = "(by selector) in every namespace";
    for (changes, cause) in [
        (json!({}), everywhere),
        (json!({"namespace": "", "name": ""}), everywhere),
        (
            json!({"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster"}),
            everywhere,
        ),
        (
            json!({"apiVersion": "example.io/v1", "kind": "Node"}),
            everywhere,
        ),
        (json!({"namespace": "bank"}), "Secret bank/(by selector)"),
        (
            json!({"name": "bank/key", "labelSelector": null}),
            "Secret bank/key",
        ),
    ] {
        let reference = selected(changes);
        let message = host.failure(&asking("Machine", &reference)).await;
        assert!(message.contains(cause), "{message}");
        let left = answer(&host, &asking("LenientMachine", &reference)).await;
        assert_eq!(left, json!([]), "{reference}");
    }
}

#[tokio::test]
async fn a_selector_that_leaves_no_namespace_needs_none() {
    let host = Host::serve(scenario()).await;
    for changes in [
        json!({"kind": "PersistentVolume"}),
        json!({"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster"}),
        // Karmada does not look at the selector.
        json!({"name": "one"}),
    ] {
        let reference = selected(changes);
        assert_eq!(
            answer(&host, &asking("Machine", &reference)).await,
            json!([reference])
        );
    }

    let as_an_sdk_sends_it = selected(json!({"kind": "Node", "namespace": "shop"}));
    assert_eq!(
        answer(&host, &asking("Machine", &as_an_sdk_sends_it)).await,
        json!([selected(json!({"kind": "Node"}))])
    );

    let reference = selected(json!({}));
    let owner = json!({"apiVersion": "example.io/v1", "kind": "Machine",
        "metadata": {"name": "global"}, "spec": {"reference": reference}});
    let request = calls::request("InterpretDependency", owner);
    assert_eq!(answer(&host, &request).await, json!([reference]));
}

#[tokio::test]
async fn a_selector_has_only_the_keys_and_values_that_a_label_can() {
    let host = Host::serve(scenario()).await;
    let long = |length| "x".repeat(length);
    let (longest_key, long_prefix) = (long(253) + "/" + &long(63), long(254) + "/a");
    let valid = [
        ("A_b.c-9", ""),
        ("a-1.io/B", "Z_.-0"),
        (&longest_key, &long(63)),
    ];
    let keys = [
        "",
        "-a",
        "a.",
        "a b",
        "é",
        "/a",
        "a/",
        "a/b/c",
        "A.io/b",
        "a_b/c",
        "a..b/c",
        &long(64),
        &long_prefix,
    ];
    let values = ["top secret", "_a", "a-", "a/b", "a\n", "é", &long(64)];
    let cases = (valid.map(|(key, value)| (key, value, None)).into_iter())
        .chain(keys.map(|key| (key, "a", Some("key"))))
        .chain(values.map(|value| ("a", value, Some("a value for `a`"))));
    for (key, value, cause) in cases {
        for selector in [
            json!({"matchLabels": {key: value}}),
            json!({"matchExpressions": [{"key": key, "operator": "NotIn", "values": ["b", value]}]}),
        ] {
            let reference = json!({"apiVersion": "v1", "kind": "Secret", "namespace": "shop", "labelSelector": selector});
            let request = asking("Machine", &reference);
            let Some(cause) = cause else {
                assert_eq!(answer(&host, &request).await, json!([reference]));
                continue;
            };
            let message = host.failure(&request).await;
            assert!(
                message.contains("selector") && message.contains(cause),
                "{message}"
            );
            assert!(!message.contains("top secret"), "{message}");
        }
    }
}

#[tokio::test]
async fn the_list_must_fit_karmadas_annotation_to_the_byte() {
    let folder = Folder::new();
    let host = Host::serve(folder.puppet("puppet", json!({}))).await;
    let around = r#"resourcebinding.karmada.io/dependencies[{"apiVersion":"v1","kind":"ConfigMap","name":""}]"#;
    let room = 256 * 1024 - around.len();
    // A repeat is left out, so it takes no room.
    let named = |name: String| {
        about(
            "InterpretDependency",
            json!({"dependencies": [{"name": name}, {"name": name}]}),
        )
    };
    for name in ["x".repeat(room), "x".repeat(room - 6) + "&"] {
        assert_eq!(answer(&host, &named(name.clone())).await[0]["name"], name);
        let message = host.failure(&named(name + "x")).await;
        assert!(
            message.contains("262145 bytes") && message.contains("256 KiB"),
            "{message}"
        );
    }
}

#[tokio::test]
async fn lists_that_fit_alone_must_also_fit_together() {
    let folder = Folder::new();
    let many = |tag| {
        let names = (0..3000).map(|number| json!({"name": format!("{tag}-{number}")}));
        json!({"config": {"dependencies": names.collect::<Value>()}})
    };
    let host = Host::serve(folder.puppet("a", many("a")).puppet("b", many("b"))).await;
    let message = host.failure(&about("InterpretDependency", json!({}))).await;
    assert!(message.contains("the 6000 dependencies"), "{message}");
}
