//! Measures `plan` on many objects. See `./x plan-scale`.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use serde_json::{Value, json};

use crate::desk::{Desk, rules, widget};
use crate::plan::members::{MEMBERS, Proxy};
use crate::plan::{binding, prepare};
use crate::support::kubernetes::{PAUSE, Servers};

#[test]
#[ignore = "a measurement, which ./x plan-scale takes"]
fn plan_sees_every_one_of_many_objects() {
    let objects = std::env::var("OBJECTS").map_or(10_000, |count| count.parse().unwrap());
    let desk = Desk::new();
    let mut servers = Servers::new("scale");
    let server = servers.add("karmada");
    prepare(&server, &desk);
    let proxy = Proxy::before(&server, &desk);
    desk.put(
        "new.yaml",
        &[rules(
            "widget",
            json!({"aggregate": {"ready": "sum"}, "health": "self.spec.replicas == 0", "retain": [{"path": "spec.paused"}]}),
        )],
    );

    // This compiles the plugin, which is no part of the measurement.
    desk.run("plan -f new.yaml --kubeconfig reader").exits(0);
    proxy.create((0..objects).flat_map(placed));
    let spent = servers_seconds();

    let started = Instant::now();
    let mut command = desk.command("plan -f new.yaml --kubeconfig reader -o json");
    let report = fs::File::create(desk.path("report")).unwrap();
    let mut plan = command.stdin(Stdio::null()).stdout(report).spawn().unwrap();
    let (mut peak, mut own) = (String::new(), 0.0);
    while plan.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", plan.id())).unwrap_or_default();
        if let Some(size) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
            peak = size.trim().into();
        }
        own = seconds(&plan.id().to_string()).unwrap_or(own);
        std::thread::sleep(PAUSE / 25);
    }
    println!(
        "{objects} objects: {:.1?}, at most {peak} resident; CPU: plan {own:.1} s, servers {:.1} s",
        started.elapsed(),
        servers_seconds() - spent
    );
    let report: Value = desk.read("report").parse().unwrap();
    assert_eq!(report["examined"], objects);
    assert_eq!(report["unknown"], json!([]));
    assert_eq!(report["approximations"], json!([]));
    let mut groups = report["changes"].as_array().unwrap().iter();
    let lost = groups
        .find(|group| group["effect"] == "HealthLost")
        .unwrap();
    assert_eq!(
        lost["objects"].as_array().unwrap().len(),
        objects * MEMBERS.len()
    );
}

/// The processor time of a process, which Linux gives in hundredths.
fn seconds(process: &str) -> Option<f64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(times.flat_map(str::parse::<f64>).sum::<f64>() / 100.0)
}

/// That of the API server and etcd, which this thread started.
fn servers_seconds() -> f64 {
    let children = fs::read_to_string("/proc/thread-self/children").unwrap();
    children.split_whitespace().filter_map(seconds).sum()
}

/// A template, its binding and its Works.
fn placed(number: usize) -> [Value; 4] {
    let (mut template, name) = (widget(), format!("w{number}"));
    let labels = json!({"resourcebinding.karmada.io/permanent-id": format!("{number:036}")});
    template["metadata"]["name"] = json!(name);
    template["metadata"]["labels"] = labels.clone();
    template["spec"]["notes"] = format!("{number:01024}").into();
    let mut binding = binding("example.io/v1", "Widget", &name);
    binding["metadata"]["labels"] = labels.clone();
    let work = |member| {
        json!({
            "apiVersion": "work.karmada.io/v1alpha1", "kind": "Work",
            "metadata": {"name": name, "namespace": format!("karmada-es-{member}"), "labels": labels},
            "spec": {"workload": {"manifests": [template]}},
        })
    };
    let [east, west] = MEMBERS.map(work);
    [template, binding, east, west]
}
