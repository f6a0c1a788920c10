//! What `builtin:auto` costs with a whole collection of CRDs, and for a call.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use wasmada_inspect::cases::read;

use crate::direct::Engine;
use crate::footprint::{settle, snapshots};
use crate::sharing::start;
use crate::support::calls::Call;
use crate::support::{crds, folder_from, path};
use crate::{mebibytes, median};

const HEAD: &str = "apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata: {name: own}
spec:
";
const DERIVED: &str = "  module: builtin:auto
  operations: [AggregateStatus, InterpretStatus, InterpretDependency, InterpretHealth]";
const WRITTEN: &str = "  module: builtin:rules
  targets: [{apiVersion: example.io/v1, kind: Widget}]
  config:
    aggregate: {readyReplicas: sum}
    dependencies: [{apiVersion: v1, kind: Secret, name: spec.tlsSecretRef.name}]
    health: self.?status.readyReplicas.orValue(0) >= self.spec.replicas
";

pub async fn run() {
    let figures = json!({"collection": collection().await, "call_us": call_times().await});
    fs::write(path("target/bench-auto.json"), format!("{figures:#}")).unwrap();
}

fn folder(spec: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("own.yaml"), [HEAD, spec].concat()).unwrap();
    let widget = crds::definition("example.io", "Widget", "tlsSecretRef");
    fs::write(folder.path().join("widget.json"), widget.to_string()).unwrap();
    folder
}

async fn collection() -> Option<Value> {
    let files = read::files(&folder_from("CRD_CATALOG")?, &["yaml"], true).unwrap();
    let (folder, cache) = (folder(DERIVED), tempfile::tempdir().unwrap());
    for (index, file) in files.iter().enumerate() {
        fs::copy(file, folder.path().join(format!("{index}.yaml"))).unwrap();
    }
    let cold = start(&folder, &cache).await.1.as_secs_f64();
    let (host, warm) = start(&folder, &cache).await;
    assert_eq!(crds::shipped(&host, "Widget").await, json!(["tls"]));
    settle().await;
    let [resident, peak] =
        ["VmRSS", "VmHWM"].map(|figure| mebibytes(host.memory(figure) + snapshots(&host)));
    let (count, warm) = (files.len(), warm.as_secs_f64());
    println!("| CRDs | ready, cold | ready, warm | resident | peak |");
    println!("| ---: | ---: | ---: | ---: | ---: |");
    println!("| {count} | {cold:.1} s | {warm:.1} s | {resident:.0} MiB | {peak:.0} MiB |\n");
    Some(json!({
        "crds": count, "cold_s": cold, "warm_s": warm, "resident_mib": resident, "peak_mib": peak,
    }))
}

async fn call_times() -> Value {
    const ROUND: Duration = Duration::from_millis(100);
    let derived = Engine::load(folder(DERIVED).path()).await;
    let written = Engine::load(folder(WRITTEN).path()).await;
    let member =
        |name| json!({"clusterName": name, "applied": true, "status": {"readyReplicas": 2}});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "namespace": "shop", "name": "tls"});
    let mut figures = json!({});
    println!("| call | derived | written by hand |\n| --- | ---: | ---: |");
    for (operation, key, expected) in [
        ("AggregateStatus", "status", json!({"readyReplicas": 6})),
        ("InterpretHealth", "healthy", json!(true)),
        ("InterpretDependency", "dependencies", json!([secret])),
    ] {
        let mut request = crds::request("Widget", operation);
        request["object"]["status"] = json!({"readyReplicas": 2});
        if operation == "AggregateStatus" {
            request["aggregatedStatus"] = ["a", "b", "c"].into_iter().map(member).collect();
        }
        let call = Call {
            name: operation.into(),
            request,
            expect: [(key.into(), expected)].into_iter().collect(),
        };
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..7 {
            samples[0].extend(derived.sample(&call, ROUND).await);
            samples[1].extend(written.sample(&call, ROUND).await);
        }
        let [derived, written] = samples.map(median);
        println!("| {operation} | {derived} µs | {written} µs |");
        figures[operation] = json!({"derived": derived, "written": written});
    }
    figures
}
