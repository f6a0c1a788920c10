//! Where modules come from, and what serves when one cannot be had.

use serde_json::json;

use crate::release::*;
use crate::support::kubernetes::{condition, until};
use crate::support::registry::Registry;
use crate::support::web::{Answer, Web};

fn trusting(ca_file: std::path::PathBuf, mut values: serde_json::Value) -> Release {
    values["modules"] = json!({"caConfigMap": {"name": "ca"}});
    let release = Release::with(values);
    release.mount("/etc/wasmada/module-ca/ca.crt", read(ca_file));
    release
}

#[tokio::test(flavor = "multi_thread")]
async fn a_config_map_is_followed_and_its_last_good_module_outlives_a_bad_one() {
    let mut release = Release::new();
    let first = release.replica().await;
    release.puppet("puppet", "one");
    let next = puppet_variant(b'n');
    release.store("puppet", &next);
    until(
        "the new module serves",
        || release.plugin("puppet")["status"]["digest"].take(),
        |found| *found == digest(&next),
    );

    release.store("puppet", b"spoilt");
    let plugin = release.until("puppet", "Ready", "LoadFailed");
    assert_eq!(condition(&plugin, "Serving")["reason"], "LastGood");
    assert_eq!(plugin["status"]["digest"], digest(&next));
    assert_eq!(answered_by(&first).await, "one");

    let later = release.replica().await;
    assert_eq!(answered_by(&later).await, "one");
    release.until_registered(&[PUPPET_PAIR]);
    release.store("puppet", &puppet_module());
    assert_eq!(
        release.until("puppet", "Ready", "Serving")["status"]["digest"],
        digest(&puppet_module())
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_spec_keeps_the_last_good_one_serving_even_after_every_replica_is_replaced() {
    let mut release = Release::new();
    let mut first = release.replica().await;
    let mut spec = release.puppet("puppet", "good")["spec"].take();
    spec["config"] = json!({"tag": "bad", "do": "fail"});
    release.declare("puppet", spec.clone());
    let message = release.message("puppet", "Ready", "LoadFailed");
    assert!(
        message.contains("asked to fail") && message.contains("generation 1 serves"),
        "{message}"
    );
    first.terminate();
    first.ended().await;

    let later = release.replica().await;
    assert_eq!(answered_by(&later).await, "good");
    release.until_registered(&[PUPPET_PAIR]);
    spec["config"] = json!({"tag": "mended"});
    release.declare("puppet", spec);
    until_answered_by(&later, json!("mended")).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_private_registry_is_pulled_from_and_its_outage_stops_no_running_host() {
    let mut registry = Registry::private().await;
    let pinned = registry.push("puppet:1", &puppet_module());
    let mut release = trusting(
        registry.ca_file(),
        json!({"rbac": {"pullSecrets": ["login"]}}),
    );
    let host = release.replica().await;
    let mut spec = puppet_spec(&registry.reference("puppet:1"), "tagged");
    spec["pullSecret"] = "login".into();
    release.declare("puppet", spec.clone());
    assert!(
        release
            .message("puppet", "Ready", "FetchFailed")
            .contains("pull secret")
    );

    let login = json!({".dockerconfigjson": registry.docker_config()});
    release.karmada.create([json!({"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/dockerconfigjson", "metadata": {"name": "login"}, "stringData": login})]);
    release.until("puppet", "Ready", "Serving");
    assert_eq!(answered_by(&host).await, "tagged");
    let copies = release.copies();
    assert_eq!(copies, 0, "a module behind a pull secret is not copied");

    // Replicas serve the same bytes, wherever the tag has gone since.
    registry.push("puppet:1", b"not the module");
    assert_eq!(answered_by(&release.replica().await).await, "tagged");

    spec["module"] = registry.reference(&format!("puppet@{pinned}")).into();
    spec["config"]["tag"] = "pinned".into();
    release.declare("puppet", spec.clone());
    until_answered_by(&host, json!("pinned")).await;

    registry.push("puppet:2", &puppet_variant(b'2'));
    registry.stop();
    spec["module"] = registry.reference("puppet:2").into();
    spec["config"]["tag"] = "next".into();
    release.declare("puppet", spec);
    release.until("puppet", "Ready", "FetchFailed");
    assert_eq!(answered_by(&host).await, "pinned");
    registry.start().await;
    until_answered_by(&host, json!("next")).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_download_is_verified_and_a_new_replica_has_it_when_the_server_is_gone() {
    let web = Web::start(|_| Answer::ok(puppet_variant(b'x'))).await;
    let mut release = trusting(web.ca_file(), json!({}));
    let host = release.replica().await;
    let mut spec = puppet_spec(&web.url("puppet.wasm"), "downloaded");
    spec["sha256"] = digest(&puppet_module()).into();
    release.declare("puppet", spec);
    release.until("puppet", "Ready", "DigestMismatch");
    release.until_registered(&[]);

    web.now_answers(|_| Answer::ok(puppet_module()));
    release.until("puppet", "Ready", "Serving");
    assert_eq!(answered_by(&host).await, "downloaded");
    web.now_answers(|_| Answer::status(503));
    assert_eq!(answered_by(&release.replica().await).await, "downloaded");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_is_not_ready_until_its_plugins_have_loaded_or_failed() {
    let web = Web::start(|_| Answer::Silence).await;
    let mut release = trusting(web.ca_file(), json!({}));
    release
        .karmada
        .apply(&std::fs::read_to_string(crate::support::path("deploy/crd.yaml")).unwrap());
    release.karmada.until_served("interpreterplugins");
    release.declare("slow", puppet_spec(&web.url("puppet.wasm"), "slow"));
    let mut host = release.spawn().await;
    until(
        "the download begins",
        || web.asked().len(),
        |count| *count > 0,
    );
    let keys = || release.karmada.get(SECRET)["data"].take();
    until("it has a certificate", keys, |keys| keys.is_object());
    assert_eq!(host.get("/readyz").await.0, 503);
    assert_eq!(host.get("/healthz").await.0, 200);

    web.now_answers(|_| Answer::status(404));
    release.declare("slow", puppet_spec(&web.url("moved.wasm"), "slow"));
    host.until_ready().await;
    assert!(
        release
            .message("slow", "Ready", "FetchFailed")
            .contains("404")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_config_map_elsewhere_needs_the_charts_permission() {
    let mut release = Release::with(json!({"rbac": {"configMapNamespaces": ["default"]}}));
    let _host = release.replica().await;
    let file = format!(
        "--from-file=module.wasm={}",
        crate::support::puppet().display()
    );
    for namespace in ["default", "kube-public"] {
        release
            .karmada
            .in_namespace(namespace)
            .run(&["create", "configmap", "puppet", &file]);
        release.declare(
            namespace,
            puppet_spec(&format!("configmap://{namespace}/puppet/module.wasm"), ""),
        );
    }
    release.until("default", "Ready", "Serving");
    assert!(
        release
            .message("kube-public", "Ready", "FetchFailed")
            .contains("forbidden")
    );
    drop(_host);
    assert!(
        release
            .refusals()
            .iter()
            .all(|request| request.contains("/kube-public/configmaps"))
    );
    release.pardon();
}
