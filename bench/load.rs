//! The host under load, over TLS on loopback.

use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::join_all;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::support::calls::{self, Call};
use crate::support::{self, Host, path};
use crate::{percentile, workload};

const TIME: Duration = Duration::from_secs(5);

/// A caller that costs less than the host does, so that it is the host that is measured.
struct Caller {
    stream: BufReader<TlsStream<TcpStream>>,
    request: Vec<u8>,
}

impl Caller {
    async fn new(host: &Host, request: &Value) -> Self {
        let mut roots = rustls::RootCertStore::empty();
        roots
            .add(CertificateDer::from_pem_slice(host.get("/ca.crt").await.1.as_bytes()).unwrap())
            .unwrap();
        let config = rustls::ClientConfig::builder_with_provider(wasmada_tls::provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        let stream = TcpStream::connect(host.url.split('/').nth(2).unwrap())
            .await
            .unwrap();
        stream.set_nodelay(true).unwrap();
        let stream =
            TlsConnector::from(Arc::new(config)).connect("localhost".try_into().unwrap(), stream);
        let body = calls::body(request);
        let head = format!(
            "POST /interpret HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        Self {
            stream: BufReader::new(stream.await.unwrap()),
            request: (head + &body).into(),
        }
    }

    async fn call(&mut self) -> Vec<u8> {
        self.stream.write_all(&self.request).await.unwrap();
        let (mut line, mut body) = (String::new(), Vec::new());
        while line != "\r\n" {
            line.clear();
            assert!(
                self.stream.read_line(&mut line).await.unwrap() > 0,
                "the host hung up"
            );
            if let Some(length) = line.strip_prefix("content-length:") {
                body.resize(length.trim().parse().unwrap(), 0);
            }
        }
        self.stream.read_exact(&mut body).await.unwrap();
        body
    }
}

/// Repeats a call for [`TIME`], and returns the time of each. Every answer must be right.
async fn repeat(host: &Host, call: &Call) -> Vec<Duration> {
    let mut caller = Caller::new(host, &call.request).await;
    let right = caller.call().await;
    call.judge(&serde_json::from_slice::<Value>(&right).unwrap()["response"])
        .unwrap();
    let (begun, mut samples) = (Instant::now(), Vec::new());
    while begun.elapsed() < TIME {
        let started = Instant::now();
        assert_eq!(caller.call().await, right);
        samples.push(started.elapsed());
    }
    samples
}

pub async fn throughput() {
    let plain = Host::command();
    let mut command = Command::new("taskset");
    command
        .args(["--cpu-list", "0"])
        .arg(plain.get_program())
        .args(plain.get_args());
    command
        .args(["--listen=127.0.0.1:0", "--cache-size=0", "--plugins"])
        .arg(path("target/plugins"));
    let mut host = Host::spawn(&mut command).await;
    host.until_ready().await;
    let call = workload("health");
    let count: usize = join_all((0..16).map(|_| repeat(&host, &call)))
        .await
        .iter()
        .map(Vec::len)
        .sum();
    let rate = count as f64 / TIME.as_secs_f64();
    println!(
        "On one core, with 16 connections making the `health` call: {rate:.0} calls a second."
    );
}

pub async fn isolation() {
    let folder = tempfile::tempdir().unwrap();
    for module in [support::puppet(), path("target/plugins/kruise.wasm")] {
        std::fs::copy(&module, folder.path().join(module.file_name().unwrap())).unwrap();
    }
    let host = Host::serve(&folder).await;
    let spinner = json!({"apiVersion": "example.io/v1", "kind": "Puppet", "spec": {"do": "spin"}});
    let (spin, call) = (
        calls::request("InterpretHealth", spinner),
        workload("health"),
    );
    let pester = async || {
        let mut caller = Caller::new(&host, &spin).await;
        loop {
            caller.call().await;
        }
    };
    let samples = tokio::select! {
        _ = join_all((0..64).map(|_| pester())) => unreachable!(),
        samples = repeat(&host, &call) => samples,
    };
    let [middle, tail, worst] =
        [0.5, 0.99, 1.0].map(|share| percentile(samples.clone(), share) / 1000.0);
    println!(
        "While 64 callers keep a plugin spinning, {} calls to another all succeed: \
         median {middle:.2} ms, p99 {tail:.2} ms, worst {worst:.1} ms.",
        samples.len()
    );
}
