//! Routing, composition, and the checks on what plugins return.

use serde_json::{Value, json};

use crate::fixtures::{Folder, about, answered_by, puppet_host};
use crate::support::{Host, calls};

fn targeting(api_version: &str, kind: &str) -> Value {
    json!({"targets": [{"apiVersion": api_version, "kind": kind}]})
}

#[tokio::test]
async fn the_most_exact_target_wins_and_then_the_first_name() {
    let folder = Folder::new();
    folder
        .puppet("a", targeting("*", "*"))
        .puppet("b", targeting("example.io/*", "Puppet"));
    let host = Host::serve(folder.puppet("d", json!({})).puppet("c", json!({}))).await;
    assert_eq!(answered_by(&host).await, "c");
    let told = host
        .logged("lost a tie for InterpretStatus of example.io/v1 Puppet to c")
        .await;
    assert!(told.contains(r#""plugin":"d""#), "{told}");
}

#[tokio::test]
async fn retain_runs_through_every_plugin_once_in_name_order() {
    let folder = Folder::new();
    let twice = json!({"targets": [{"apiVersion": "*", "kind": "*"}, {"apiVersion": "*", "kind": "Puppet"}]});
    folder
        .puppet("c", json!({}))
        .puppet("a", twice)
        .puppet("b", json!({}));
    let host = Host::serve(folder.puppet("other", targeting("v1", "Pod"))).await;
    let mut spec = json!({"map": {}, "list": [], "null": null, "big": 9_007_199_254_740_993_u64});
    let request = about("Retain", spec.clone());
    spec["trail"] = "abc".into();
    assert_eq!(
        calls::patched(&request, &host.call(&request).await)["spec"],
        spec
    );
}

#[tokio::test]
async fn dependencies_are_the_union() {
    let listing = |names: [&str; 2]| json!({"config": {"dependencies": names.map(|name| json!({"name": name}))}});
    let folder = Folder::new();
    let host = Host::serve(
        folder
            .puppet("a", listing(["x", "y"]))
            .puppet("b", listing(["y", "z"])),
    )
    .await;
    let expected =
        ["x", "y", "z"].map(|name| json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name}));
    assert_eq!(
        host.call(&about("InterpretDependency", json!({}))).await["dependencies"],
        json!(expected)
    );
}

#[tokio::test]
async fn a_reference_into_another_namespace_is_refused_or_dropped() {
    let listed =
        json!([{"name": "near", "namespace": "shop"}, {"name": "far", "namespace": "vendor"}]);
    let request = about("InterpretDependency", json!({"dependencies": listed}));

    let (host, _folder) = puppet_host(json!({})).await;
    let message = host.failure(&request).await;
    for part in [
        "namespace shop",
        "ConfigMap vendor/far",
        "PropagationPolicy in namespace vendor",
    ] {
        assert!(message.contains(part), "{message}");
    }

    let (host, _folder) = puppet_host(json!({"crossNamespaceDependencies": "Drop"})).await;
    let kept =
        json!([{"apiVersion": "v1", "kind": "ConfigMap", "namespace": "shop", "name": "near"}]);
    assert_eq!(host.call(&request).await["dependencies"], kept);
    host.logged("vendor/far").await;
    assert_eq!(
        host.metric(r#"wasmada_dropped_dependencies_total{plugin="puppet"}"#)
            .await,
        Some(1.0)
    );
}

#[tokio::test]
async fn status_is_held_only_while_a_member_has_failed_and_reports_nothing() {
    let (host, _folder) = puppet_host(json!({"holdStatusWhileUnapplied": true})).await;
    for (member, held) in [
        (
            json!({"clusterName": "a", "appliedMessage": "denied"}),
            true,
        ),
        (
            json!({"clusterName": "a", "appliedMessage": "denied", "status": {}}),
            false,
        ),
        (json!({"clusterName": "a"}), false),
    ] {
        let mut request = about("AggregateStatus", json!({}));
        request["aggregatedStatus"] =
            json!([{"clusterName": "b", "applied": true, "status": {}}, member]);
        let response = host.call(&request).await;
        assert_eq!(
            (&response["successful"], response["patch"].is_null()),
            (&json!(true), held)
        );
    }
}

#[tokio::test]
async fn requirements_and_components_have_karmadas_shape() {
    let (host, _folder) = puppet_host(json!({})).await;
    let terms = json!({"nodeSelectorTerms": [{"matchFields": [{"key": "k", "operator": "In", "values": ["v"]}]}]});
    let tolerations = json!([{"operator": "Exists", "tolerationSeconds": 0}]);
    let template = json!({"spec": {
        "containers": [{"resources": {"limits": {"cpu": "0.5"}}}],
        "tolerations": tolerations,
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}},
    }});
    let components = json!([{"name": "a", "replicas": 2, "template": template}, {"name": "b"}]);
    let response = host
        .call(&about(
            "InterpretComponent",
            json!({"components": components}),
        ))
        .await;
    let claim = json!({"hardNodeAffinity": terms, "tolerations": tolerations});
    let needs = json!({"nodeClaim": claim, "resourceRequest": {"cpu": "500m"}});
    assert_eq!(
        response["components"],
        json!([{"name": "a", "replicas": 2, "replicaRequirements": needs}, {"name": "b", "replicas": 0}])
    );
}

#[tokio::test]
async fn an_answer_that_karmada_must_not_see_fails_the_call() {
    let (host, _folder) = puppet_host(json!({})).await;
    let selector = json!({"matchExpressions": [{"key": "k", "operator": "In"}]});
    let deep = "[".repeat(300) + &"]".repeat(300);
    for (operation, spec, cause) in [
        (
            "ReviseReplica",
            json!({"overwrite": "apiVersion"}),
            "it changed apiVersion",
        ),
        (
            "ReviseReplica",
            json!({"overwrite": "kind"}),
            "it changed kind",
        ),
        (
            "ReviseReplica",
            json!({"overwrite": "metadata.name"}),
            "it changed metadata.name",
        ),
        (
            "ReviseReplica",
            json!({"overwrite": "metadata.namespace"}),
            "it changed metadata.namespace",
        ),
        (
            "ReviseReplica",
            json!({"overwrite": "metadata"}),
            "it changed metadata.name",
        ),
        (
            "InterpretReplica",
            json!({"replicas": -1}),
            "cannot be negative",
        ),
        (
            "InterpretComponent",
            json!({"components": [{"name": "a", "replicas": -1}]}),
            "cannot be negative",
        ),
        (
            "InterpretComponent",
            json!({"components": [{"name": "a"}, {"name": "a"}]}),
            "component a twice",
        ),
        (
            "InterpretComponent",
            json!({"components": [{}]}),
            "without a name",
        ),
        (
            "InterpretDependency",
            json!({"dependencies": [{"name": ""}]}),
            "neither a name nor",
        ),
        (
            "InterpretDependency",
            json!({"dependencies": [{"selector": selector}]}),
            "one or more values",
        ),
        (
            "InterpretStatus",
            json!({"answer": "[]"}),
            "is a list, not a map",
        ),
        (
            "AggregateStatus",
            json!({"answer": "null"}),
            "is null, not a map",
        ),
        (
            "InterpretStatus",
            json!({"answer": r#"{"a": }"#}),
            "malformed at byte 6",
        ),
        (
            "InterpretStatus",
            json!({"answer": deep}),
            "nests deeper than 256",
        ),
    ] {
        let message = host.failure(&about(operation, spec)).await;
        let start = format!("{operation} of example.io/v1 Puppet failed: plugin puppet: ");
        assert!(
            message.starts_with(&start) && message.contains(cause),
            "{message}"
        );
    }
}

#[tokio::test]
async fn an_operation_that_the_manifest_leaves_out_is_not_served() {
    let (host, _folder) = puppet_host(json!({"operations": ["Retain"]})).await;
    assert_eq!(
        host.failure(&about("InterpretHealth", json!({}))).await,
        "InterpretHealth of example.io/v1 Puppet failed: no plugin serves it"
    );
}

#[tokio::test]
async fn a_log_line_says_which_call_or_load_it_is_about() {
    let (host, folder) = puppet_host(json!({"config": {"do": "print"}})).await;
    let spans = async |text| host.logged(text).await.parse::<Value>().unwrap()["spans"].take();
    let load = json!([{"name": "load", "plugin": "puppet", "origin": folder.path("puppet.yaml")}]);
    assert_eq!(spans("no snapshot").await, load);

    // After a nap, the call is on another thread.
    host.call(&about("InterpretHealth", json!({"do": "nap log"})))
        .await;
    let call = json!({"name": "call", "operation": "InterpretHealth", "api_version": "example.io/v1", "kind": "Puppet", "namespace": "shop", "object": "one"});
    let run = json!({"name": "run", "plugin": "puppet"});
    assert_eq!(spans("level=ERROR").await, json!([call, run]));
}

#[tokio::test]
async fn a_status_that_etcd_would_refuse_fails_the_call() {
    let (host, _folder) = puppet_host(json!({})).await;
    let of_size = |size| {
        let answer = json!({"text": "x".repeat(size)}).to_string();
        about("AggregateStatus", json!({"answer": answer}))
    };
    assert_eq!(host.call(&of_size(1 << 20)).await["successful"], true);
    let message = host.failure(&of_size(3 << 19)).await;
    assert!(
        message.contains("etcd stores no object of over 1.5 MiB"),
        "{message}"
    );
}
