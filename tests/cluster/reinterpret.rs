//! Which Works, bindings and templates are touched. `tests/live` has what Karmada makes of that.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::release::*;
use crate::support;
use crate::support::kubernetes::{condition, until};

/// Gives each of `count` Widgets a binding and a Work, of which the first has Unknown health.
/// A Gadget has the same.
fn populate(release: &Release, count: usize) {
    let karmada = &release.karmada;
    for (api_version, kind, scope) in [
        ("work.karmada.io/v1alpha1", "Work", "Namespaced"),
        ("work.karmada.io/v1alpha2", "ResourceBinding", "Namespaced"),
        (
            "work.karmada.io/v1alpha2",
            "ClusterResourceBinding",
            "Cluster",
        ),
        ("example.io/v1", "Widget", "Namespaced"),
        ("example.io/v1", "Gadget", "Namespaced"),
    ] {
        karmada.define(api_version, kind, scope, json!({}));
    }
    let all = (0..count).map(|index| ("Widget", index));
    karmada.create(all.chain([("Gadget", 0)]).flat_map(|(kind, index)| {
        let name = format!("{}-{index:02}", kind.to_lowercase());
        let metadata = json!({"name": name, "namespace": "karmada-system"});
        let template = json!({"apiVersion": "example.io/v1", "kind": kind, "metadata": metadata});
        let resource = json!({"apiVersion": "example.io/v1", "kind": kind, "name": name, "namespace": "karmada-system", "resourceVersion": "7"});
        let health = if index == 0 { "Unknown" } else { "Healthy" };
        let work = json!({
            "apiVersion": "work.karmada.io/v1alpha1",
            "kind": "Work",
            "metadata": {"name": name, "annotations": {"resourcebinding.karmada.io/name": name}},
            "spec": {"workload": {"manifests": [template]}},
            "status": {"manifestStatuses": [{"health": health}]},
        });
        let binding = json!({"apiVersion": "work.karmada.io/v1alpha2", "kind": "ResourceBinding", "metadata": metadata, "spec": {"resource": resource}});
        [template, work, binding]
    }));
}

/// How often the hosts have patched each, as `PLURAL/NAME`, since this was last asked.
fn touches(release: &Release, seen: &mut usize) -> BTreeMap<String, usize> {
    let (writes, mut counts) = (release.writes(), BTreeMap::new());
    for write in &writes[std::mem::replace(seen, writes.len())..] {
        let path = write.split('?').next().unwrap();
        if let Some((_, object)) = path
            .split_once("/karmada-system/")
            .filter(|_| path.contains("dget-"))
        {
            *counts.entry(object.to_owned()).or_default() += 1;
        }
    }
    counts
}

fn rules(config: &Value) -> Value {
    let mut spec = noop_spec("Widget");
    spec["module"] = "builtin:rules".into();
    spec["reinterpret"] = "OnChange".into();
    spec["config"] = config.clone();
    spec
}

fn granted() -> Release {
    let templates = json!([{"apiGroups": ["example.io"], "resources": ["widgets"]}]);
    Release::with(json!({"rbac": {"reinterpret": {"enabled": true, "templates": templates}}}))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_touches_only_what_its_operations_need() {
    let mut release = granted();
    populate(&release, 2);
    let _host = release.replica().await;
    let (mut config, mut seen) = (json!({}), 0);
    let mut change = |key: &str, section| {
        config[key] = section;
        release.declare("widget", rules(&config));
        release.until("widget", "Reinterpreted", "Done");
        Vec::from_iter(touches(&release, &mut seen).into_keys())
    };

    let touched = change("retain", json!([{"path": "spec.size"}]));
    assert_eq!(touched, ["works/widget-00", "works/widget-01"]);
    let annotations = |name| {
        let work = release.karmada.get(&format!("work/{name}"));
        work["spec"]["workload"]["manifests"][0]["metadata"]["annotations"].clone()
    };
    // Only the one whose health is Unknown is to change in its member.
    assert!(annotations("widget-00").is_object() && annotations("widget-01").is_null());

    let touched = change("replicas", json!({"path": "spec.replicas"}));
    assert_eq!(touched, ["widgets/widget-00", "widgets/widget-01"]);
    let touched = change("retain", json!([{"path": "spec.other"}]));
    assert_eq!(touched, ["works/widget-00", "works/widget-01"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_leader_goes_on_where_the_last_one_stopped() {
    let mut release = granted();
    populate(&release, 60);
    let [leader, _follower] = release.replicas().await;
    let mut spec = noop_spec("Widget");
    spec["reinterpret"] = "OnChange".into();
    release.declare("widget", spec);
    let look = || release.plugin("widget")["status"]["reinterpretation"]["done"].as_u64();
    until("some are done", look, |done| *done > Some(1));
    drop(leader);
    release.until("widget", "Reinterpreted", "InProgress");

    let message = release.message("widget", "Reinterpreted", "Done");
    assert_eq!(message, "touched 61 objects");
    let touched = touches(&release, &mut 0);
    assert_eq!(touched.len(), 61, "{touched:?}");
    assert_eq!(touched["resourcebindings/widget-00"], 1);
    assert_eq!(touched["resourcebindings/widget-59"], 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn without_the_permissions_the_status_says_so_and_the_command_does_it() {
    let mut release = Release::new();
    populate(&release, 2);
    let _host = release.replica().await;
    let mut spec = noop_spec("Widget");
    spec["reinterpret"] = "OnChange".into();
    release.declare("widget", spec);
    let message = release.message("widget", "Reinterpreted", "Interrupted");
    assert!(
        message.contains("cannot list resource \"works\""),
        "{message}"
    );
    release.declare("widget", noop_spec("Widget"));
    let plugin = release.until("widget", "Ready", "Serving");
    assert!(condition(&plugin, "Reinterpreted").is_null());

    let run = |args: &[&str]| {
        let mut command = support::wasmada();
        command.arg("reinterpret").args(args).arg("--kubeconfig");
        let output = command.arg(&release.karmada.kubeconfig).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    };
    let generations = || {
        let path = "--output=jsonpath={.items[*].metadata.generation}";
        ["works", "resourcebindings"].map(|kind| release.karmada.run(&["get", kind, path]))
    };
    let (code, text) = run(&["widgets", "--dry-run"]);
    assert!(
        code == 0 && text.contains("would touch 3 objects"),
        "{text}"
    );
    assert_eq!(run(&["widgets", "--namespace=other"]).0, 0);
    assert_eq!(generations(), ["1 1 1", "1 1 1"]);
    assert_eq!(run(&["Widget.example.io", "--unknown-health"]).0, 0);
    assert_eq!(generations(), ["1 2 1", "1 1 1"]);
    assert_eq!(run(&["widget", "--operation=AggregateStatus"]).0, 0);
    assert_eq!(generations(), ["1 2 1", "1 2 2"]);

    let (code, text) = run(&["gadgets"]);
    assert!(code == 2 && text.contains("--operation"), "{text}");
    let (code, text) = run(&["widgtes"]);
    assert!(
        code == 2 && text.contains("did you mean example.io/v1 Widget?"),
        "{text}"
    );
    release.pardon();
}
