//! Calls as Karmada does: for what is registered, by the Service's name, trusting only the
//! `caBundle`, and a little behind the API server.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use crate::chart::NAMESPACE;
use crate::release::{CONFIGURATION, Release, pairs, puppet_request};
use crate::support::kubernetes::Cluster;
use crate::support::{Host, calls, eventually};

/// How long it goes by one reading of the configuration, and keeps its connections.
const LAG: Duration = Duration::from_millis(300);

pub struct Caller {
    record: Arc<Mutex<Record>>,
    _task: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Record {
    /// The replicas behind the Service.
    ports: Vec<u16>,
    rounds: usize,
    answers: usize,
    failures: Vec<String>,
    bundles: BTreeSet<String>,
}

impl Caller {
    /// Calls every replica, without pause, about each registered operation of a Puppet.
    pub fn start(release: &Release, hosts: &[&Host]) -> Self {
        let record = Arc::new(Mutex::new(Record {
            ports: hosts.iter().map(|host| port(host)).collect(),
            ..Record::default()
        }));
        let task = tokio::spawn(run(release.karmada.clone(), record.clone()));
        Self {
            record,
            _task: AbortOnDropHandle::new(task),
        }
    }

    /// Changes the replicas behind the Service, and waits until no other is being called.
    pub async fn route_to(&self, hosts: &[&Host]) {
        self.record.lock().unwrap().ports = hosts.iter().map(|host| port(host)).collect();
        self.until_more("rounds", 2, |record| record.rounds).await;
    }

    pub async fn until_answered(&self) {
        self.until_more("answers", 50, |record| record.answers)
            .await;
    }

    pub async fn until_bundles(&self, count: usize) {
        self.until_more("bundles", count, |record| record.bundles.len())
            .await;
    }

    async fn until_more(&self, what: &str, more: usize, count: fn(&Record) -> usize) {
        let wanted = count(&self.record.lock().unwrap()) + more;
        eventually(&format!("the caller has had more {what}"), async || {
            self.assert_no_failure();
            (count(&self.record.lock().unwrap()) >= wanted).then_some(())
        })
        .await;
    }

    pub fn assert_no_failure(&self) {
        let failures = self.record.lock().unwrap().failures.clone();
        assert!(
            failures.is_empty(),
            "{} calls failed, first: {}",
            failures.len(),
            failures[0]
        );
    }
}

fn port(host: &Host) -> u16 {
    reqwest::Url::parse(&host.url).unwrap().port().unwrap()
}

async fn run(karmada: Cluster, record: Arc<Mutex<Record>>) {
    let mut configuration = Value::Null;
    loop {
        let karmada = karmada.clone();
        let get = move || {
            karmada.attempt(
                &["get", CONFIGURATION, "--ignore-not-found", "--output=json"],
                "",
            )
        };
        let reading = tokio::task::spawn_blocking(get);
        let (started, ports) = (Instant::now(), record.lock().unwrap().ports.clone());
        let operations = pairs(&configuration);
        let operations = operations
            .iter()
            .filter_map(|pair| pair.strip_prefix("example.io/v1 Puppet "));
        let target = &configuration["webhooks"][0]["clientConfig"];
        let bundle = target["caBundle"].as_str().unwrap_or_default();
        let client = client(bundle);
        while !reading.is_finished() || started.elapsed() < LAG {
            for operation in operations.clone() {
                for &port in &ports {
                    let result = call(&client, &target["service"], port, operation).await;
                    let mut record = record.lock().unwrap();
                    record.bundles.insert(bundle.into());
                    match result {
                        Ok(()) => record.answers += 1,
                        Err(why) => record.failures.push(format!("{operation}: {why:#}")),
                    }
                }
            }
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        // While the API server is away, Karmada goes by what it last heard.
        if let Ok(text) = reading.await.unwrap() {
            configuration = text.parse().unwrap_or_default();
        }
        record.lock().unwrap().rounds += 1;
    }
}

fn client(bundle: &str) -> reqwest::Client {
    let authorities =
        reqwest::Certificate::from_pem_bundle(&BASE64_STANDARD.decode(bundle).unwrap());
    reqwest::Client::builder()
        .no_proxy()
        .resolve(
            &format!("wasmada.{NAMESPACE}.svc"),
            ([127, 0, 0, 1], 0).into(),
        )
        .tls_certs_only(authorities.unwrap())
        .build()
        .unwrap()
}

async fn call(
    client: &reqwest::Client,
    service: &Value,
    port: u16,
    operation: &str,
) -> anyhow::Result<()> {
    // Any other name would be looked up beyond loopback.
    anyhow::ensure!(
        service["name"] == "wasmada" && service["namespace"] == NAMESPACE,
        "it names {service}"
    );
    let url = format!(
        "https://wasmada.{NAMESPACE}.svc:{port}{}",
        service["path"].as_str().unwrap()
    );
    let request = client
        .post(url)
        .body(calls::body(&puppet_request(operation)));
    let answer: Value = request.send().await?.error_for_status()?.json().await?;
    anyhow::ensure!(answer["response"]["successful"] == true, "{answer}");
    Ok(())
}
