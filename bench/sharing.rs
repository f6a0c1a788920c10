//! What each further rules plugin costs.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::direct::Engine;
use crate::footprint::{settle, snapshots};
use crate::support::calls::{self, Call};
use crate::support::{Host, path};
use crate::{mebibytes, median};

pub async fn run() {
    println!("| rules plugins | ready, cold | ready, warm | resident | peak | descriptors |");
    println!("| ---: | ---: | ---: | ---: | ---: | ---: |");
    let mut rows = Vec::new();
    for count in [1, 10, 500, 2000] {
        rows.push(measure(count).await);
    }
    let figures = json!({"hosts": rows, "call_us": call_times().await});
    let figures = serde_json::to_string_pretty(&figures).unwrap();
    fs::write(path("target/bench-sharing.json"), figures).unwrap();
}

async fn measure(count: usize) -> Value {
    let (folder, cache) = (plugins(count), tempfile::tempdir().unwrap());
    let (_, cold) = start(&folder, &cache).await;
    let mut warm = Vec::new();
    for _ in 0..5 {
        warm.push(start(&folder, &cache).await.1);
    }
    let (cold, warm) = (cold.as_secs_f64(), median(warm) / 1e6);

    let (host, _) = start(&folder, &cache).await;
    host.passes((0..count).map(health)).await;
    settle().await;
    let [resident, peak] =
        ["VmRSS", "VmHWM"].map(|figure| mebibytes(host.memory(figure) + snapshots(&host)));
    let open = fs::read_dir(format!("/proc/{}/fd", host.id()));
    let open = open.unwrap().count();
    println!(
        "| {count} | {cold:.2} s | {warm:.3} s | {resident:.0} MiB | {peak:.0} MiB | {open} |"
    );
    json!({
        "plugins": count, "cold_s": cold, "warm_s": warm,
        "resident_mib": resident, "peak_mib": peak, "descriptors": open,
    })
}

/// A host, and the time from starting its process until it is ready.
pub async fn start(folder: &TempDir, cache: &TempDir) -> (Host, Duration) {
    let mut command = Host::command();
    command.args(["--listen=127.0.0.1:0", "--plugins"]);
    command.arg(folder.path());
    let started = Instant::now();
    let mut host = Host::spawn(command.arg("--cache-dir").arg(cache.path())).await;
    // The tests' own wait looks too seldom for this.
    while host.get("/readyz").await.0 != 200 {
        tokio::time::sleep(Duration::from_millis(4)).await;
    }
    let ready = started.elapsed();
    host.until_ready().await;
    assert_eq!(host.lines_with("not loaded"), [""; 0]);
    (host, ready)
}

/// A call to a plugin that is alone, to a busy one of 500, and to each of 500 in turn.
async fn call_times() -> Value {
    const ROUND: Duration = Duration::from_millis(100);
    let one = Engine::load(plugins(1).path()).await;
    let many = Engine::load(plugins(500).path()).await;
    let (mut alone, mut busy, mut in_turn) = (Vec::new(), Vec::new(), Vec::new());
    let all: Vec<_> = (0..500).map(health).collect();
    for _ in 0..7 {
        alone.extend(one.sample(&all[0], ROUND).await);
        busy.extend(many.sample(&all[250], ROUND).await);
        in_turn.extend(many.sample_each(&all).await);
    }
    let [alone, busy, in_turn] = [alone, busy, in_turn].map(median);
    println!(
        "\nA call: {alone} µs alone, {busy} µs to a busy one of 500, {in_turn} µs to each in turn."
    );
    json!({"alone": alone, "busy": busy, "in_turn": in_turn})
}

/// Manifests like the first of `docs/reference/rules.md`, each with a kind and fields of its own.
fn plugins(count: usize) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for index in 0..count {
        let manifest = format!(
            "apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata: {{name: rules-{index}}}
spec:
  module: builtin:rules
  targets: [{{apiVersion: example.io/v1, kind: Kind{index}}}]
  config:
    replicas: {{path: spec.replicas, podTemplate: spec.template}}
    dependencies: [{{podTemplate: spec.template}}]
    aggregate:
      ready{index}: sum
      phase: {{worst: [Failed, Pending, Running]}}
      conditions: conditions
      observedGeneration: generation
    health: self.?status.ready{index}.orValue(0) >= self.spec.replicas
"
        );
        fs::write(folder.path().join(format!("{index}.yaml")), manifest).unwrap();
    }
    folder
}

/// A call that only this plugin's config finds healthy.
fn health(index: usize) -> Call {
    let object = json!({
        "apiVersion": "example.io/v1",
        "kind": format!("Kind{index}"),
        "metadata": {"name": "one", "namespace": "shop"},
        "spec": {"replicas": 3},
        "status": {format!("ready{index}"): 3},
    });
    Call {
        name: format!("rules-{index}"),
        request: calls::request("InterpretHealth", object),
        expect: [("healthy".into(), json!(true))].into_iter().collect(),
    }
}
