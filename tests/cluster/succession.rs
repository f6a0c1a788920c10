//! Replicas and leaders that have less than those before them.

use serde_json::{Value, json};

use crate::fleet::Fleet;
use crate::release::*;
use crate::support::web::{Answer, Web};
use crate::support::{Host, eventually};

const EXTRA_PAIR: &str = "example.io/v1 Extra InterpretStatus";

async fn until_unready_for(host: &Host, cause: &str) {
    host.logged("not ready").await;
    let told = async || Some(host.get("/readyz").await).filter(|(_, why)| why.contains(cause));
    assert_eq!(eventually("it says why it is not ready", told).await.0, 503);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_leader_that_lacks_the_latest_version_unregisters_and_rolls_back_nothing() {
    let mut fleet = Fleet::new().await;
    fleet
        .release
        .declare("puppet", fleet.spec("one", &["Puppet"]));
    until_answered_by(&fleet.replicas[1], json!("one")).await;
    fleet.connect(1, false);
    let next = fleet.spec("two", &["Puppet", "Extra"]);
    fleet.release.declare("puppet", next);
    let before = fleet.release.until("puppet", "Ready", "Serving");
    // Its own version has been left behind.
    until_answered_by(&fleet.replicas[1], Value::Null).await;

    fleet.replicas[0].terminate();
    fleet.replicas[0].ended().await;
    let after = fleet.release.until("puppet", "Ready", "FetchFailed");
    for field in ["lastGood", "serving", "digest"] {
        assert_eq!(after["status"][field], before["status"][field], "{field}");
    }
    let registered = pairs(&fleet.release.karmada.get(CONFIGURATION));
    assert_eq!(
        registered,
        [EXTRA_PAIR, PUPPET_PAIR].map(String::from).into()
    );

    fleet.connect(1, true);
    until_answered_by(&fleet.replicas[1], json!("two")).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_replica_is_not_ready_without_a_plugin_that_has_worked() {
    let mut fleet = Fleet::new().await;
    fleet
        .release
        .declare("puppet", fleet.spec("one", &["Puppet"]));
    let mut hopeless = fleet.spec("never", &["Other"]);
    hopeless["config"]["do"] = "fail".into();
    fleet.release.declare("hopeless", hopeless);
    fleet.release.until("puppet", "Ready", "Serving");

    fleet.connect(1, false);
    fleet.restart(1, false).await;
    until_unready_for(&fleet.replicas[1], "plugin puppet has worked elsewhere").await;
    fleet.connect(1, true);
    fleet.replicas[1].until_ready().await;
    assert_eq!(answered_by(&fleet.replicas[1]).await, "one");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_same_holds_for_a_folders_plugin_which_has_no_status() {
    let web = Web::start(|_| Answer::ok(puppet_module())).await;
    let mut release =
        Release::with(json!({"extraArgs": ["--plugins=/plugins", "--module-ca=/ca.crt"]}));
    release.mount("/ca.crt", read(web.ca_file()));
    let spec = puppet_spec(&web.url("puppet.wasm"), "one");
    release.mount("/plugins/puppet.yaml", manifest("puppet", spec));
    let mut first = release.replica().await;
    release.until_registered(&[PUPPET_PAIR]);

    web.now_answers(|_| Answer::status(503));
    let mut second = release.spawn().await;
    until_unready_for(&second, r#"plugin "puppet" has not loaded here"#).await;
    first.terminate();
    first.ended().await;
    release.declare("widget", noop_spec("Widget"));
    release.until_registered(&[PUPPET_PAIR, "example.io/v1 Widget AggregateStatus"]);

    web.now_answers(|_| Answer::ok(puppet_module()));
    second.until_ready().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_later_releases_status_is_read_and_kept() {
    let mut release = Release::new();
    let mut first = release.replica().await;
    let mut spec = release.puppet("puppet", "good")["spec"].take();
    spec["config"]["do"] = "fail".into();
    release.declare("puppet", spec);
    let mut status = release.until("puppet", "Ready", "LoadFailed")["status"].take();
    first.terminate();
    first.ended().await;

    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let upgrade = json!([
        {"op": "replace", "path": "/metadata/annotations/wasmada.io~1schema-revision", "value": "999"},
        {"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/status", "value": open},
    ]);
    let definition = "crd/interpreterplugins.wasmada.io";
    (release.karmada).run(&[
        "patch",
        definition,
        "--type=json",
        "--patch",
        &upgrade.to_string(),
    ]);
    status["serving"][0]["operations"] = json!(["InterpretStatus", "InterpretFuture"]);
    status["lastGood"]["signer"] = "someone".into();
    status["conditions"] = json!([{"type": "Future"}]);
    let patch = json!({"status": status}).to_string();
    let report = [
        "patch",
        "interpreterplugin/puppet",
        "--subresource=status",
        "--type=merge",
        "--patch",
        &patch,
    ];
    let reported = async || release.karmada.attempt(&report, "").ok();
    eventually("the new schema is in force", reported).await;

    let later = release.replica().await;
    assert_eq!(answered_by(&later).await, "good");
    let after = release.until("puppet", "Ready", "LoadFailed");
    assert_eq!(after["status"]["serving"], status["serving"]);
    assert_eq!(after["status"]["lastGood"], status["lastGood"]);
    release.until_registered(&[PUPPET_PAIR]);
}
