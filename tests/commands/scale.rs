//! Measures `plan` on many objects. See `./x plan-scale`.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use futures::{StreamExt, stream};
use kube::Client;
use kube::config::Kubeconfig;
use kube::core::Request;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::desk::{Desk, rules, widget};
use crate::plan::{binding, prepare};
use crate::support::kubernetes::{PAUSE, Servers};

const OBJECTS: usize = 10_000;
const MEMBERS: [&str; 2] = ["east", "west"];

#[test]
#[ignore = "a measurement, which ./x plan-scale takes"]
fn plan_sees_every_one_of_many_objects() {
    let desk = Desk::new();
    let mut servers = Servers::new("scale");
    let server = servers.add("karmada");
    prepare(&server, &desk);
    server.define("work.karmada.io/v1alpha1", "Work", "Namespaced", json!({}));
    for member in MEMBERS {
        server.run(&["create", "namespace", &format!("karmada-es-{member}")]);
    }
    _ = wasmada::server::tls::provider().install_default();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let (client, address) = runtime.block_on(async {
        let client = Client::try_from(Kubeconfig::read_from(&server.kubeconfig).unwrap()).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let upstream = client.clone();
        tokio::spawn(async move {
            while let Ok((connection, _)) = listener.accept().await {
                tokio::spawn(relay(connection, upstream.clone()));
            }
        });
        (client, address)
    });
    let mut config: Value = desk.read("reader").parse().unwrap();
    config["clusters"][0]["cluster"] = json!({"server": format!("http://{address}")});
    desk.write("reader", &config.to_string());
    desk.put(
        "new.yaml",
        &[rules(
            "widget",
            json!({"aggregate": {"ready": "sum"}, "health": "self.spec.replicas == 0", "retain": [{"path": "spec.paused"}]}),
        )],
    );

    // This compiles the plugin, which is no part of the measurement.
    desk.run("plan -f new.yaml --kubeconfig reader").exits(0);
    runtime.block_on(populate(&client));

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
    assert_eq!(report["unknown"], json!([]));
    assert_eq!(report["approximations"], json!([]));
    let mut groups = report["changes"].as_array().unwrap().iter();
    let lost = groups
        .find(|group| group["effect"] == "HealthLost")
        .unwrap();
    assert_eq!(
        lost["objects"].as_array().unwrap().len(),
        OBJECTS * MEMBERS.len()
    );
}

/// Stands in for Karmada's proxy: each member's objects are the templates themselves.
async fn relay(connection: TcpStream, client: Client) -> anyhow::Result<()> {
    let (input, mut output) = connection.into_split();
    let mut lines = BufReader::new(input).lines();
    while let Some(line) = lines.next_line().await? {
        let Some(path) = line
            .strip_prefix("GET ")
            .and_then(|rest| rest.split(' ').next())
        else {
            continue;
        };
        let path = path.split_once("/proxy").map_or(path, |(_, rest)| rest);
        let mut request = Request::new("/").list(&Default::default())?;
        *request.uri_mut() = path.parse()?;
        let body = client.request_text(request).await?;
        let response = format!(
            "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        output.write_all(response.as_bytes()).await?;
    }
    Ok(())
}

async fn populate(client: &Client) {
    let create = |number| async move {
        let (mut template, name) = (widget(), format!("w{number}"));
        let labels = json!({"resourcebinding.karmada.io/permanent-id": format!("{number:036}")});
        template["metadata"]["name"] = json!(name);
        template["metadata"]["labels"] = labels.clone();
        template["spec"]["notes"] = "x".repeat(1024).into();
        let mut binding = binding("example.io/v1", "Widget", &name);
        binding["metadata"]["labels"] = labels.clone();
        let work = |member| {
            json!({
                "apiVersion": "work.karmada.io/v1alpha1", "kind": "Work",
                "metadata": {"name": name, "namespace": format!("karmada-es-{member}"), "labels": labels},
                "spec": {"workload": {"manifests": [template]}},
            })
        };
        for object in MEMBERS.map(work).iter().chain([&template, &binding]) {
            let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap();
            let (version, namespace) = (text("/apiVersion"), text("/metadata/namespace"));
            let path = format!(
                "/apis/{version}/namespaces/{namespace}/{}s",
                text("/kind").to_lowercase()
            );
            let request = Request::new(path).create(&Default::default(), object.to_string().into());
            client.request_text(request.unwrap()).await.unwrap();
        }
    };
    stream::iter(0..OBJECTS)
        .for_each_concurrent(32, create)
        .await;
}
