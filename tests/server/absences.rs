//! While a plugin is broken or loading, no call gets another answer than it would with it.

use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::fixtures::{Folder, about, about_kind, answered_by, manifest, puppet_host};
use crate::support::{self, Host, eventually};

fn kind(api_version: &str, kind: &str) -> Value {
    json!([{"apiVersion": api_version, "kind": kind}])
}

async fn answer_for(host: &Host, kind: &str) -> Value {
    let mut response = (host.call(&about_kind(kind, "InterpretStatus", json!({})))).await;
    response["rawStatus"]["by"].take()
}

/// Starts a host, and waits until it has said why it is not ready.
async fn unready(folder: &Folder) -> Host {
    let mut command = Host::command();
    command.args(["--listen=127.0.0.1:0", "--plain-http", "--plugins"]);
    let host = Host::spawn(command.arg(folder.as_ref())).await;
    host.logged("not ready").await;
    host
}

#[tokio::test]
async fn a_broken_plugin_fails_just_the_calls_that_it_would_have_answered() {
    let folder = Folder::new();
    let broken = |targets| json!({"targets": targets, "config": {"do": "fail"}});
    let tied = json!([{"apiVersion": "*", "kind": "Won"}, {"apiVersion": "*", "kind": "Lost"}]);
    folder
        .puppet("any", json!({"targets": kind("*", "*")}))
        .puppet("exact", broken(kind("example.io/v1", "Puppet")))
        .puppet("middle", json!({"targets": tied}))
        .puppet("earlier", broken(kind("*", "Lost")))
        .puppet("upper", broken(kind("*", "Won")));
    let mut narrow = broken(kind("example.io/v1", "Narrow"));
    narrow["operations"] = json!(["InterpretHealth"]);
    let host = Host::serve(folder.puppet("narrow", narrow)).await;
    for (kind, plugin) in [("Puppet", "exact"), ("Lost", "earlier")] {
        let message = (host.failure(&about_kind(kind, "InterpretStatus", json!({})))).await;
        let expected = format!("plugin {plugin} is declared for it but did not load");
        assert!(message.contains(&expected), "{message}");
    }
    for (kind, plugin) in [("Won", "middle"), ("Narrow", "any"), ("Other", "any")] {
        assert_eq!(answer_for(&host, kind).await, plugin);
    }
}

#[tokio::test]
async fn a_wildcard_does_not_answer_for_a_plugin_that_is_loading() {
    let (host, folder) = puppet_host(json!({"targets": kind("*", "*")})).await;
    let slow = json!({"targets": kind("example.io/v1", "Puppet"), "config": {"do": "sleep"}});
    folder.puppet("slow", slow);
    let declared = async || {
        let (_, metrics) = host.get("/metrics").await;
        metrics.contains(r#"plugin="slow""#).then_some(())
    };
    eventually("it is declared", declared).await;
    let message = host.failure(&about("InterpretStatus", json!({}))).await;
    assert!(message.contains("plugin slow"), "{message}");
    assert_eq!(answer_for(&host, "Other").await, "puppet");
}

#[tokio::test]
async fn a_broken_module_of_unknown_kinds_stops_only_the_plugins_that_name_no_kind() {
    let folder = Folder::new();
    folder
        .puppet("any", json!({"targets": kind("*", "*")}))
        .puppet("exact", json!({}));
    let host = Host::serve(folder.write("cut.wasm", "cut short")).await;
    assert_eq!(answered_by(&host).await, "exact");
    let other = about_kind("Other", "InterpretStatus", json!({}));
    let message = host.failure(&other).await;
    assert!(message.contains("may be meant for any kind"), "{message}");
}

#[tokio::test]
async fn a_bad_update_blocks_the_kinds_that_it_adds_and_no_others() {
    let (host, folder) = puppet_host(json!({"targets": kind("*", "Puppet")})).await;
    folder.puppet("any", json!({"targets": kind("*", "*")}));
    let both = json!([{"apiVersion": "*", "kind": "Puppet"}, {"apiVersion": "*", "kind": "New"}]);
    folder.puppet("puppet", json!({"targets": both, "config": {"do": "fail"}}));
    host.logged("asked to fail").await;
    assert_eq!(answer_for(&host, "Other").await, "any");
    assert_eq!(answer_for(&host, "New").await, Value::Null);
    assert_eq!(answered_by(&host).await, "puppet");
}

#[tokio::test]
async fn a_module_does_not_serve_by_itself_when_its_manifest_is_spoilt() {
    let folder = Folder::new();
    fs::copy(support::puppet(), folder.path("p.wasm")).unwrap();
    let sound = |tag| {
        manifest(
            "p",
            tag,
            json!({"module": "./p.wasm", "targets": kind("*", "Other")}),
        )
    };
    let host = Host::serve(folder.write("p.yaml", sound("first"))).await;
    let spoilt: [&[u8]; 5] = [b"", b"\n", b"\xff\xfek\0", b"spec: [", b"# none today\n"];
    for (round, contents) in spoilt.into_iter().enumerate() {
        // A plugin that is declared afterwards shows that the change has been read.
        let witness = format!("W{round}");
        folder.write("p.yaml", contents);
        let spec = json!({"targets": kind("*", &witness)});
        folder.write("witness.yaml", manifest("witness", "seen", spec));
        let seen = async || (answer_for(&host, &witness).await == "seen").then_some(());
        eventually("the change is read", seen).await;

        let health = host.call(&about("InterpretHealth", json!({}))).await;
        assert_eq!(health["successful"], false, "{contents:?}");
        if !contents.starts_with(b"#") {
            assert_eq!(answer_for(&host, "Other").await, "first", "{contents:?}");
        }
        assert_eq!(host.get("/readyz").await.0, 200);
    }
}

#[tokio::test]
async fn a_host_that_cannot_tell_what_a_file_declares_is_not_ready_until_it_can() {
    let kindless = manifest("b", "b", json!({"module": "builtin:rules", "limit": 1}));
    let spoilt: [&[u8]; 5] = [b"spec: [", b"", b"\xe9", b"spec: {}", kindless.as_bytes()];
    for contents in spoilt {
        let folder = Folder::new();
        fs::copy(support::puppet(), folder.path("p.wasm")).unwrap();
        let mut host = unready(folder.puppet("a", json!({})).write("b.yaml", contents)).await;
        let (status, why) = host.get("/readyz").await;
        assert!(status == 503 && why.contains("b.yaml"), "{why}");
        host.logged("it is not loaded by itself").await;
        host.failure(&about("Retain", json!({}))).await;

        folder.puppet("b", json!({"module": "./p.wasm"}));
        host.until_ready().await;
        let response = host.call(&about("Retain", json!({}))).await;
        assert_eq!(response["successful"], true, "{response}");
    }
}

#[tokio::test]
async fn a_broken_plugin_still_blocks_its_kinds_when_its_file_gets_worse() {
    let folder = Folder::new();
    let misspelt = json!({"target": kind("example.io/v1", "Puppet")});
    let host = Host::serve(folder.puppet("a", json!({})).puppet("b", misspelt)).await;
    host.failure(&about("Retain", json!({}))).await;
    folder.write("b.yaml", "");
    host.logged("the file is empty").await;
    host.failure(&about("Retain", json!({}))).await;
}

#[tokio::test]
async fn a_load_that_has_failed_is_tried_again() {
    let (host, folder) = puppet_host(json!({})).await;
    let soon = UNIX_EPOCH.elapsed().unwrap() + Duration::from_secs(5);
    let config = json!({"tag": "later", "do": format!("fail-until-{}", soon.as_secs())});
    folder.puppet("puppet", json!({"config": config}));
    let loaded = async || (answered_by(&host).await == "later").then_some(());
    eventually("it has loaded", loaded).await;
}
