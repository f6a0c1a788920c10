//! From `kubectl apply` to Karmada's calls, and back.

use std::time::Duration;

use serde_json::{Value, json};

use crate::caller::Caller;
use crate::release::*;
use crate::support;
use crate::support::kubernetes::{condition, until};

const WIDGET_PAIR: &str = "example.io/v1 Widget AggregateStatus";

#[tokio::test(flavor = "multi_thread")]
async fn applying_a_plugin_is_all_that_it_takes() {
    let mut release = Release::new();
    let host = release.replica().await;
    release.until_registered(&[]);

    let plugin = release.puppet("puppet", "one");
    assert_eq!(
        pairs(&release.karmada.get(CONFIGURATION)),
        [PUPPET_PAIR.to_owned()].into()
    );
    assert_eq!(plugin["status"]["digest"], digest(&puppet_module()));
    assert_eq!(
        plugin["status"]["serving"],
        json!([{"apiVersion": "example.io/v1", "kind": "Puppet", "operations": ["InterpretStatus"]}])
    );
    let states = ["Ready", "Serving", "Shadowed", "Conflicted"]
        .map(|type_| &condition(&plugin, type_)["status"]);
    assert_eq!(states, ["True", "True", "False", "False"]);
    assert_eq!(release.event("puppet", "Serving"), "Normal");
    let table = release.karmada.run(&["get", "interpreterplugins"]);
    let cells: Vec<_> = table.split_whitespace().collect();
    let (head, row) = cells.split_at(7);
    assert_eq!(
        head.join(" "),
        "NAME READY REASON MODULE SHADOWED AGE TARGETS"
    );
    assert_eq!(
        [row[0], row[1], row[2], row[6]],
        ["puppet", "True", "Serving", "Puppet.example.io"]
    );
    Caller::start(&release, &[&host]).until_answered().await;

    release.karmada.run(&["delete", "interpreterplugin/puppet"]);
    release.until_registered(&[]);
    until_answered_by(&host, Value::Null).await;
    until("its copy is deleted", || release.copies(), |all| *all == 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_configuration_has_a_folders_plugins_too_and_is_repaired() {
    let mut release = Release::with(json!({"extraArgs": ["--plugins=/plugins"]}));
    release.mount(
        "/plugins/any.yaml",
        manifest(
            "any",
            json!({"module": "builtin:noop", "targets": [{"apiVersion": "apps/*", "kind": "*"}]}),
        ),
    );
    let _host = release.replica().await;
    release.declare("widget", noop_spec("Widget"));
    release.until_registered(&[WIDGET_PAIR, "apps/* * AggregateStatus"]);

    let hooks = || release.karmada.get(CONFIGURATION)["webhooks"].clone();
    let sound = hooks();
    let mut stranger = sound[0].clone();
    stranger["name"] = "stranger.example.io".into();
    for (op, path, value) in [
        ("replace", "/webhooks/0/rules/0/operations", json!(["*"])),
        (
            "replace",
            "/webhooks/0/clientConfig/caBundle",
            json!("AAAA"),
        ),
        ("add", "/webhooks/0/rules/0/kinds/-", json!("Secret")),
        ("add", "/webhooks/-", stranger),
        ("replace", "/webhooks", json!([])),
    ] {
        let patch = json!([{"op": op, "path": path, "value": value}]).to_string();
        release
            .karmada
            .run(&["patch", CONFIGURATION, "--type=json", "--patch", &patch]);
        until(&format!("{path} is repaired"), hooks, |found| {
            *found == sound
        });
    }
    release
        .karmada
        .run(&["delete", CONFIGURATION, "--wait=false"]);
    until("it is made again", hooks, |found| *found == sound);

    let status = || release.plugin("widget")["status"]["digest"].clone();
    release.until("widget", "Ready", "Serving");
    let digest = status();
    release
        .karmada
        .report("interpreterplugin/widget", json!({"digest": "forged"}));
    until("the status is repaired", status, |found| *found == digest);

    std::fs::remove_file(release.root().join("plugins/any.yaml")).unwrap();
    release.until_registered(&[WIDGET_PAIR]);
}

#[tokio::test(flavor = "multi_thread")]
async fn adding_updating_and_removing_a_plugin_fails_no_call() {
    let mut release = Release::new();
    let [leader, follower] = release.replicas().await;
    let caller = Caller::start(&release, &[&leader, &follower]);
    let module = "configmap://karmada-system/puppet/module.wasm";
    for round in [b'a', b'b'] {
        // A new digest each time, so that each replica must compile it.
        release.store("puppet", &puppet_variant(round));
        release.declare("puppet", puppet_spec(module, "first"));
        caller.until_answered().await;

        let mut spec = puppet_spec(module, "second");
        spec["operations"] = json!(["InterpretHealth", "InterpretStatus", "Retain"]);
        release.declare("puppet", spec.clone());
        release.until("puppet", "Ready", "Serving");
        for host in [&leader, &follower] {
            until_answered_by(host, json!("second")).await;
        }
        caller.until_answered().await;

        spec["operations"] = json!(["InterpretHealth"]);
        release.declare("puppet", spec);
        until_answered_by(&follower, Value::Null).await;
        caller.until_answered().await;

        release.karmada.run(&["delete", "interpreterplugin/puppet"]);
        for host in [&leader, &follower] {
            let unloaded = async || {
                let answer = host.call(&puppet_request("InterpretHealth")).await;
                (answer["successful"] == false).then_some(())
            };
            support::eventually("it is unloaded", unloaded).await;
        }
    }
    caller.assert_no_failure();
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_written_at_rest_or_by_a_new_leader() {
    let mut release = Release::new();
    let [leader, follower] = release.replicas().await;
    release.puppet("puppet", "one");
    for name in ["tie-a", "tie-b"] {
        release.declare(name, noop_spec("Widget"));
    }
    release.declare(
        "missing",
        json!({"module": "configmap://karmada-system/none/module.wasm"}),
    );
    release.until("tie-a", "Ready", "Serving");
    release.event("tie-b", "LostTie");
    release.event("missing", "FetchFailed");
    tokio::time::sleep(Duration::from_secs(2)).await;

    let before = release.writes();
    assert!(before.iter().any(|write| write.contains("/status")));
    let is_applied =
        |write: &String| write.contains("fieldManager=wasmada") || write.ends_with("/events?");
    assert!(before.iter().all(is_applied), "{before:#?}");
    // Long enough for the failed plugin to be tried again several times.
    tokio::time::sleep(Duration::from_secs(15)).await;
    leader.terminate();
    support::eventually("the other leads", async || {
        (follower.metric("wasmada_registered_pairs").await == Some(2.0)).then_some(())
    })
    .await;
    tokio::time::sleep(Duration::from_secs(5)).await;
    assert_eq!(release.writes()[before.len()..], [""; 0]);
}
