//! Which bindings the leader writes for grants, with the chart's permissions. `tests/live` has
//! what Karmada makes of them.

use std::time::Duration;

use serde_json::{Value, json};

use crate::release::*;
use crate::support::grants::{appliance, config_map, grant, plugin};
use crate::support::kubernetes::{Cluster, condition, until};
use crate::support::{self, Host, calls, eventually};

const DISK: &str = "resourcebinding/disk-configmap";
const GRANT: &str = "dependencygrant/images";
/// Longer than any pause before a write.
const QUIET: Duration = Duration::from_secs(5);

fn release(owners: &str) -> Release {
    let owners = json!([{"apiGroups": ["example.io"], "resources": [owners]}]);
    let release = Release::with(json!({"dependencyGrants": {"enabled": true, "owners": owners}}));
    let karmada = &release.karmada;
    karmada.define(
        "work.karmada.io/v1alpha2",
        "ResourceBinding",
        "Namespaced",
        json!({}),
    );
    karmada.define("example.io/v1", "Appliance", "Namespaced", json!({}));
    for namespace in ["vendor", "team-a"] {
        karmada.run(&["create", "namespace", namespace]);
    }
    vendor(&release).create([config_map("vendor/disk", "one")]);
    release
}

fn vendor(release: &Release) -> Cluster {
    release.karmada.in_namespace("vendor")
}

fn install(release: &Release, from: Value) {
    release.karmada.until_served("dependencygrants");
    vendor(release).apply(&grant("vendor", from).to_string());
    release.karmada.apply(&plugin().to_string());
    release.until("appliance", "Ready", "Serving");
}

/// Owners of `vendor/disk` in team-a, each with its binding to a member.
fn add_owners(release: &Release, owners: impl IntoIterator<Item = (String, &'static str)>) {
    let each = owners.into_iter().flat_map(|(name, member)| {
        let resource = json!({"apiVersion": "example.io/v1", "kind": "Appliance", "namespace": "team-a", "name": name});
        let binding = json!({
            "apiVersion": "work.karmada.io/v1alpha2",
            "kind": "ResourceBinding",
            "metadata": {"name": name},
            "spec": {"resource": resource, "propagateDeps": true, "clusters": [{"name": member}]},
        });
        [appliance(&format!("team-a/{name}"), &["vendor/disk"]), binding]
    });
    release.karmada.in_namespace("team-a").create(each);
}

/// As `OWNER MEMBER`.
fn entries(release: &Release) -> Vec<String> {
    let binding = vendor(release).get(DISK);
    let all = binding["spec"]["requiredBy"]
        .as_array()
        .into_iter()
        .flatten();
    let text = |entry: &Value| format!("{} {}", entry["name"], entry["clusters"][0]["name"]);
    all.map(|entry| text(entry).replace('"', "")).collect()
}

#[track_caller]
fn until_entries(release: &Release, wanted: &[&str]) {
    until(
        &format!("the entries are {wanted:?}"),
        || entries(release),
        |found| found == wanted,
    );
}

#[track_caller]
fn until_reason(release: &Release, reason: &str) -> Value {
    let look = || vendor(release).get(GRANT);
    until(reason, look, |grant| {
        condition(grant, "Ready")["reason"] == reason
    })
}

fn deliveries_written(release: &Release) -> usize {
    let writes = release.writes().into_iter();
    writes
        .filter(|write| write.contains("/namespaces/vendor/"))
        .count()
}

async fn until_call_succeeds(host: &Host, wanted: bool) {
    let request = calls::request(
        "InterpretDependency",
        appliance("team-a/shop", &["vendor/disk"]),
    );
    let look = async || (host.call(&request).await["successful"] == wanted).then_some(());
    eventually("the replica has the grants", look).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_namespaces_labels_decide_for_every_replica_and_for_the_leader() {
    let mut release = release("appliances");
    let [_leader, follower] = release.replicas().await;
    install(
        &release,
        json!({"namespaceSelector": {"matchLabels": {"tier": "gold"}}}),
    );
    add_owners(&release, [("shop".into(), "east")]);
    until_reason(&release, "Unused");
    until_call_succeeds(&follower, false).await;

    release
        .karmada
        .run(&["label", "namespace/team-a", "tier=gold"]);
    until_call_succeeds(&follower, true).await;
    until_entries(&release, &["shop east"]);
    let listed = json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": "disk", "clusters": ["east"], "owners": 1}]);
    assert_eq!(
        until_reason(&release, "Delivering")["status"]["delivered"],
        listed
    );

    release.karmada.run(&["label", "namespace/team-a", "tier-"]);
    until_call_succeeds(&follower, false).await;
    until_entries(&release, &[]);
    assert_eq!(
        until_reason(&release, "Unused")["status"]["delivered"],
        json!([])
    );

    for (from, complaint) in [
        (json!({}), "either a namespace"),
        (
            json!({"namespace": "a", "namespaceSelector": {}}),
            "either a namespace",
        ),
        (
            json!({"namespaceSelector": {"matchLabel": {}}}),
            "matchLabel",
        ),
    ] {
        let refused = vendor(&release).attempt(
            &["apply", "--filename=-"],
            &grant("vendor", from).to_string(),
        );
        assert!(refused.unwrap_err().contains(complaint));
    }
    vendor(&release).apply(&grant("vendor", json!({"namespace": "*"})).to_string());
    until_reason(&release, "InvalidSpec");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_broken_plugin_an_outage_and_a_restart_withdraw_nothing_but_a_revocation_still_does() {
    let mut release = release("appliances");
    let host = release.replica().await;
    install(&release, json!({"namespace": "team-a"}));
    add_owners(&release, [("one".into(), "east"), ("two".into(), "west")]);
    until_entries(&release, &["one east", "two west"]);
    until(
        "the status is right",
        || vendor(&release).get(GRANT),
        |it| it["status"]["delivered"][0]["owners"] == 2,
    );

    let mut broken = plugin();
    let script = json!({"luaScript": "function GetDependencies() error('broken') end"});
    broken["spec"]["module"] = "builtin:lua".into();
    broken["spec"]["config"] = json!({"dependencyInterpretation": script});
    let written = deliveries_written(&release);
    release.karmada.apply(&broken.to_string());
    until_call_succeeds(&host, false).await;
    release.servers.halt(&release.karmada);
    tokio::time::sleep(QUIET).await;
    release.servers.resume(&release.karmada);
    tokio::time::sleep(QUIET).await;
    assert_eq!(deliveries_written(&release), written);
    // Until its authorizer has started, the API server may forbid anything.
    release.pardon();

    drop(host);
    let team = release.karmada.in_namespace("team-a");
    team.run(&["delete", "resourcebinding/one", "appliance/one"]);
    let host = release.replica().await;
    until_entries(&release, &["two west"]);

    drop(host);
    vendor(&release).run(&["delete", GRANT]);
    let _host = release.replica().await;
    let look = || vendor(&release).get(DISK)["metadata"]["deletionTimestamp"].take();
    until("the binding is deleted", look, Value::is_string);
    assert_eq!(entries(&release), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn many_owners_take_few_writes_and_an_uninstall_says_what_it_leaves() {
    const OWNERS: usize = 300;
    let mut release = release("appliances");
    let _host = release.replica().await;
    install(
        &release,
        json!({"namespace": "team-a", "kind": "Appliance"}),
    );
    add_owners(
        &release,
        (0..OWNERS).map(|index| (format!("shop-{index}"), "east")),
    );
    let look = || vendor(&release).get(GRANT)["status"]["delivered"][0]["owners"].clone();
    until("all have it", look, |count| *count == OWNERS);
    let written = deliveries_written(&release);
    assert!(written < OWNERS, "{written}");
    release
        .karmada
        .in_namespace("team-a")
        .patch("resourcebinding/shop-0", json!({"status": {"any": 1}}));
    tokio::time::sleep(QUIET).await;
    assert_eq!(deliveries_written(&release), written);

    let (_, log) = support::run(&mut release.command("Job", None)).unwrap();
    assert!(
        log.contains("ConfigMap vendor/disk") && log.contains("east"),
        "{log}"
    );
    let left = until_reason(&release, "Unregistered");
    assert_eq!(left["status"]["delivered"][0]["name"], "disk");
    assert_eq!(entries(&release).len(), OWNERS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_permission_shows_on_the_grant() {
    let mut release = release("others");
    let host = release.replica().await;
    install(&release, json!({"namespace": "team-a"}));
    add_owners(&release, [("shop".into(), "east")]);
    let grant = until_reason(&release, "Undelivered");
    let message = condition(&grant, "Ready")["message"].to_string();
    assert!(
        message.contains("example.io/v1 Appliance") && message.contains("dependencyGrants.owners"),
        "{message}"
    );
    drop(host);
    release.pardon();
}

#[tokio::test(flavor = "multi_thread")]
async fn while_the_feature_is_off_a_call_says_how_to_turn_it_on() {
    let mut release = Release::new();
    let host = release.replica().await;
    release.karmada.apply(&plugin().to_string());
    release.until("appliance", "Ready", "Serving");
    let request = calls::request(
        "InterpretDependency",
        appliance("team-a/shop", &["vendor/disk"]),
    );
    assert!(
        host.failure(&request)
            .await
            .contains("dependencyGrants.enabled")
    );
    assert!(
        release
            .karmada
            .get("crd/dependencygrants.wasmada.io")
            .is_null()
    );
}
