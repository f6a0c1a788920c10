use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{calls, eventually, wasmada};

/// A running `wasmada serve`, which is killed when this is dropped.
pub struct Host {
    pub url: String,
    pub admin: String,
    pub client: reqwest::Client,
    process: Child,
    log: Arc<Mutex<Vec<String>>>,
}

impl Host {
    /// `wasmada serve` with its admin listener on a free port, and JSON logs.
    pub fn command() -> Command {
        let mut command = wasmada();
        command.args(["serve", "--admin-listen=127.0.0.1:0", "--log-format=json"]);
        command
    }

    /// Serves a folder over TLS, and waits until it is ready.
    pub async fn serve(folder: impl AsRef<Path>) -> Self {
        Self::serve_with(folder, &[]).await
    }

    /// The same, with more flags.
    pub async fn serve_with(folder: impl AsRef<Path>, flags: &[&str]) -> Self {
        let mut command = Self::command();
        command
            .arg("--listen=127.0.0.1:0")
            .arg("--plugins")
            .arg(folder.as_ref())
            .args(flags);
        let mut host = Self::spawn(&mut command).await;
        host.until_ready().await;
        host
    }

    /// Starts a [`command`](Self::command), and waits only until it listens.
    pub async fn spawn(command: &mut Command) -> Self {
        _ = wasmada_tls::provider().install_default();
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let log = Arc::<Mutex<Vec<String>>>::default();
        let kept = log.clone();
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .for_each(|line| kept.lock().unwrap().push(line))
        });
        let mut host = Self {
            url: String::new(),
            admin: String::new(),
            client: client(""),
            process,
            log,
        };
        let line = eventually("the host listens", async || {
            assert_eq!(host.process.try_wait().unwrap(), None, "the host has ended");
            host.lines_with(r#""listening""#).pop()
        });
        let line: Value = serde_json::from_str(&line.await).unwrap();
        host.url = line["url"].as_str().unwrap().into();
        host.admin = line["admin"].as_str().unwrap().into();
        host
    }

    /// Waits for `/readyz`, and then trusts the host's own authority, if it has one.
    pub async fn until_ready(&mut self) {
        eventually("the host is ready", async || {
            (self.get("/readyz").await.0 == 200).then_some(())
        })
        .await;
        if let (200, pem) = self.get("/ca.crt").await {
            self.trust(&pem);
        }
    }

    /// Makes new connections from now on, trusting only these authorities.
    pub fn trust(&mut self, pem: &str) {
        self.client = client(pem);
    }

    /// The status and body of a path of the admin listener.
    pub async fn get(&self, path: &str) -> (u16, String) {
        let response = self
            .client
            .get(format!("{}{path}", self.admin))
            .send()
            .await
            .unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    /// The value of one series of `/metrics`, given with its labels.
    pub async fn metric(&self, series: &str) -> Option<f64> {
        let (_, text) = self.get("/metrics").await;
        text.lines()
            .find_map(|line| line.strip_prefix(series)?.trim().parse().ok())
    }

    /// Sends any body to the webhook.
    pub async fn post(&self, body: impl Into<reqwest::Body>) -> reqwest::Response {
        self.client
            .post(format!("{}?timeout=30s", self.url))
            .body(body)
            .send()
            .await
            .unwrap()
    }

    /// Sends a `request`, and returns the `response`.
    pub async fn call(&self, request: &Value) -> Value {
        let response = self.post(calls::body(request)).await;
        assert_eq!(response.status(), 200, "{}", response.text().await.unwrap());
        let response = response.json::<Value>().await.unwrap()["response"].take();
        assert_eq!(response["uid"], json!(calls::UID));
        response
    }

    /// Sends a `request` that must fail, and returns the message.
    pub async fn failure(&self, request: &Value) -> String {
        let response = self.call(request).await;
        assert_eq!(response["successful"], false, "{response}");
        response["status"]["message"].as_str().unwrap().into()
    }

    /// Sends each call, and fails with all that were answered wrongly.
    pub async fn passes(&self, all: impl IntoIterator<Item = calls::Call>) -> usize {
        let (mut count, mut wrong) = (0, Vec::new());
        for call in all {
            count += 1;
            let verdict = call.judge(&self.call(&call.request).await);
            wrong.extend(verdict.err().map(|why| format!("{}: {why}", call.name)));
        }
        assert!(count > 0, "there were no calls");
        assert!(
            wrong.is_empty(),
            "{} of {count} failed:\n{}",
            wrong.len(),
            wrong.join("\n")
        );
        count
    }

    /// The log's lines that contain a text.
    pub fn lines_with(&self, text: &str) -> Vec<String> {
        let log = self.log.lock().unwrap();
        log.iter()
            .filter(|line| line.contains(text))
            .cloned()
            .collect()
    }

    /// Waits for a line of the log that contains a text, and returns it.
    pub async fn logged(&self, text: &str) -> String {
        eventually(&format!("{text:?} is logged"), async || {
            self.lines_with(text).pop()
        })
        .await
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// A figure of the process's `/proc/PID/status`, such as `VmRSS`, in bytes.
    pub fn memory(&self, figure: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let line = status
            .lines()
            .find(|line| line.starts_with(figure))
            .unwrap();
        line.split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<u64>()
            .unwrap()
            << 10
    }

    /// Sends SIGTERM.
    pub fn terminate(&self) {
        assert!(
            Command::new("kill")
                .arg(self.id().to_string())
                .status()
                .unwrap()
                .success()
        );
    }

    /// Waits for the process to end.
    pub async fn ended(&mut self) -> ExitStatus {
        eventually("the host ends", async || self.process.try_wait().unwrap()).await
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        if std::thread::panicking() {
            let log = self.lines_with("");
            eprintln!(
                "the end of the host's log:\n{}",
                log[log.len().saturating_sub(40)..].join("\n")
            );
        }
    }
}

fn client(pem: &str) -> reqwest::Client {
    let authorities = reqwest::Certificate::from_pem_bundle(pem.as_bytes()).unwrap();
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only(authorities)
        .build()
        .unwrap()
}
