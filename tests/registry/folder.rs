//! Remote modules in the manifests of a running host's folder.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::fixtures::sha256;
use crate::support::registry::Registry;
use crate::support::web::{Answer, Web};
use crate::support::{self, Host, calls, eventually};

fn declare(folder: &Path, tag: &str, mut spec: Value) {
    spec["config"] = json!({"tag": tag});
    spec["limits"] = json!({"timeout": "30s"});
    let manifest = json!({
        "apiVersion": "wasmada.io/v1alpha1",
        "kind": "InterpreterPlugin",
        "metadata": {"name": "puppet"},
        "spec": spec,
    });
    fs::write(folder.join("puppet.yaml"), manifest.to_string()).unwrap();
}

async fn answered_by(host: &Host) -> Value {
    let object =
        json!({"apiVersion": "example.io/v1", "kind": "Puppet", "metadata": {"name": "a"}});
    host.call(&calls::request("InterpretStatus", object)).await["rawStatus"]["by"].take()
}

async fn until_answered_by(host: &Host, tag: &str) {
    eventually(tag, async || (answered_by(host).await == tag).then_some(())).await;
}

#[tokio::test]
async fn an_outage_stops_neither_a_running_host_nor_a_restarting_one() {
    let (mut registry, folder) = (Registry::private().await, tempfile::tempdir().unwrap());
    registry.push("puppet:1", &fs::read(support::puppet()).unwrap());
    let spec = json!({"module": registry.reference("puppet:1")});
    declare(folder.path(), "first", spec.clone());
    let (docker, ca) = (registry.docker_folder().to_owned(), registry.ca_file());
    let start = async || {
        let mut command = Host::command();
        command
            .env("DOCKER_CONFIG", &docker)
            .env("SSL_CERT_FILE", &ca);
        command
            .args(["--listen=127.0.0.1:0", "--plugins"])
            .arg(folder.path());
        let mut host = Host::spawn(&mut command).await;
        host.until_ready().await;
        host
    };
    let host = start().await;
    assert_eq!(answered_by(&host).await, "first");

    registry.stop();
    declare(folder.path(), "second", spec);
    until_answered_by(&host, "second").await;
    drop(host);
    let host = start().await;
    assert_eq!(answered_by(&host).await, "second");
    host.logged("using the cached copy").await;
}

#[tokio::test]
async fn a_failed_download_is_tried_again_and_a_bad_update_changes_nothing() {
    let web = Web::start(|_| Answer::status(404)).await;
    let (folder, puppet) = (
        tempfile::tempdir().unwrap(),
        fs::read(support::puppet()).unwrap(),
    );
    let url = web.url("puppet.wasm");
    declare(
        folder.path(),
        "first",
        json!({"module": url, "sha256": sha256(&puppet)}),
    );
    let (ca, cache) = (web.ca_file(), folder.path().join("cache"));
    let flags = [
        "--module-ca",
        ca.to_str().unwrap(),
        "--cache-dir",
        cache.to_str().unwrap(),
    ];
    let host = Host::serve_with(&folder, &flags).await;
    host.logged("answered 404").await;

    web.now_answers(move |_| Answer::ok(puppet.clone()));
    until_answered_by(&host, "first").await;

    declare(
        folder.path(),
        "second",
        json!({"module": url, "sha256": sha256(b"other")}),
    );
    let line = host.logged("but spec.sha256 is").await;
    assert!(line.contains("its last good version serves"), "{line}");
    assert_eq!(answered_by(&host).await, "first");
}

#[tokio::test]
async fn a_config_map_is_refused_with_where_it_does_work() {
    let folder = tempfile::tempdir().unwrap();
    declare(
        folder.path(),
        "first",
        json!({"module": "configmap://a/b/c.wasm"}),
    );
    Host::serve(&folder)
        .await
        .logged("applied to a cluster")
        .await;
}
