//! Calls the Service without pause, as Karmada would: by its name, trusting only the `caBundle`.

use std::time::Duration;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio_util::sync::CancellationToken;

use crate::CONFIGURATION;
use crate::site::NAMESPACE;
use crate::support::calls;
use crate::support::kubernetes::Cluster;

/// Of each of its connections, after which it reads the configuration again.
const CALLS: usize = 50;

pub struct Caller {
    stop: CancellationToken,
    task: JoinHandle<Result<usize>>,
}

impl Caller {
    pub fn start(karmada: &Cluster) -> Self {
        _ = wasmada_tls::provider().install_default();
        let stop = CancellationToken::new();
        let task = tokio::spawn(run(karmada.clone(), stop.clone()));
        Self { stop, task }
    }

    /// Fails if any call has.
    pub async fn finish(self) {
        self.stop.cancel();
        let count = self.task.await.unwrap().unwrap();
        assert!(count > 0);
        println!("  {count} calls, of which none failed");
    }
}

async fn run(karmada: Cluster, stop: CancellationToken) -> Result<usize> {
    let widget =
        json!({"apiVersion": "example.io/v1", "kind": "Widget", "metadata": {"name": "one"}});
    let (body, mut count) = (calls::body(&calls::request("AggregateStatus", widget)), 0);
    while !stop.is_cancelled() {
        let karmada = karmada.clone();
        let hook = spawn_blocking(move || karmada.get(CONFIGURATION)["webhooks"][0].take()).await?;
        let bundle = BASE64_STANDARD.decode(
            hook["clientConfig"]["caBundle"]
                .as_str()
                .unwrap_or_default(),
        )?;
        let authorities = reqwest::Certificate::from_pem_bundle(&bundle)?;
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only(authorities)
            .timeout(Duration::from_secs(30))
            .build()?;
        for _ in 0..CALLS {
            let request = client
                .post(format!("https://wasmada.{NAMESPACE}.svc/interpret"))
                .body(body.clone());
            let answer: Value = request.send().await?.error_for_status()?.json().await?;
            ensure!(answer["response"]["successful"] == true, "{answer}");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        count += CALLS;
    }
    Ok(count)
}
