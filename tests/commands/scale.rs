//! Measures `plan` on many objects. See `./x plan-scale`.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use futures::{StreamExt, stream};
use kube::config::Kubeconfig;
use kube::core::Request;
use serde_json::{Value, json};

use crate::desk::{Desk, rules, widget};
use crate::plan::{binding, prepare};
use crate::support::kubernetes::{Cluster, PAUSE, Servers};

const OBJECTS: usize = 10_000;

#[test]
#[ignore = "a measurement, which ./x plan-scale takes"]
fn plan_sees_every_one_of_many_objects() {
    let desk = Desk::new();
    let mut servers = Servers::new("scale");
    let server = servers.add("karmada");
    prepare(&server, &desk);
    tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(populate(&server));
    desk.put(
        "new.yaml",
        &[rules(
            "widget",
            json!({"aggregate": {"ready": "sum"}, "health": "self.status.ready == 2"}),
        )],
    );

    let started = Instant::now();
    let mut command = desk.command("plan -f new.yaml --kubeconfig reader -o json");
    let report = fs::File::create(desk.path("report")).unwrap();
    let mut plan = command.stdin(Stdio::null()).stdout(report).spawn().unwrap();
    let mut peak = String::new();
    while plan.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", plan.id())).unwrap_or_default();
        if let Some(size) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
            peak = size.trim().into();
        }
        std::thread::sleep(PAUSE / 25);
    }
    println!(
        "{OBJECTS} objects: {:.1?}, at most {peak} resident",
        started.elapsed()
    );
    let report: Value = desk.read("report").parse().unwrap();
    assert_eq!(report["examined"], OBJECTS);
    let mut groups = report["changes"].as_array().unwrap().iter();
    let lost = groups
        .find(|group| group["effect"] == "HealthLost")
        .unwrap();
    assert_eq!(lost["objects"].as_array().unwrap().len(), OBJECTS);
}

async fn populate(server: &Cluster) {
    _ = wasmada::server::tls::provider().install_default();
    let client =
        &kube::Client::try_from(Kubeconfig::read_from(&server.kubeconfig).unwrap()).unwrap();
    let create = |number| async move {
        let (mut template, name) = (widget(), format!("w{number}"));
        template["metadata"]["name"] = json!(name);
        template["spec"]["notes"] = "x".repeat(1024).into();
        for (path, object) in [
            ("example.io/v1/namespaces/shop/widgets", template),
            (
                "work.karmada.io/v1alpha2/namespaces/shop/resourcebindings",
                binding("example.io/v1", "Widget", &name),
            ),
        ] {
            let request = Request::new(format!("/apis/{path}"))
                .create(&Default::default(), object.to_string().into());
            client.request_text(request.unwrap()).await.unwrap();
        }
    };
    stream::iter(0..OBJECTS)
        .for_each_concurrent(32, create)
        .await;
}
