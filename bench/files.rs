//! What ten times as much in users' files costs: CRDs in one file, one script, and a folder at rest.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use wasmada_core::yaml;

use crate::median;
use crate::sharing::start;
use crate::support::{self, Host, crds};

const SIZES: [usize; 2] = [400, 4000];
const ROUNDS: usize = 3;
const AUTO: &str = "apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata: {name: auto}
spec: {module: builtin:auto}
";

pub async fn run() {
    let cache = TempDir::new().unwrap();
    println!("\n| grows | measured | 400 | 4,000 | × |\n| --- | --- | ---: | ---: | ---: |");
    let [few, many] = SIZES;
    let ready = [one_file(few, &cache).await, one_file(many, &cache).await];
    row("CRDs in one file", "ms until ready", ready);
    row(
        "rules in one script",
        "ms to migrate",
        SIZES.map(one_script),
    );
    let both = [folder(few, &cache).await, folder(many, &cache).await];
    for (index, measured) in FOLDER.into_iter().enumerate() {
        row("files in a folder", measured, both.map(|it| it[index]));
    }
}

fn row(grows: &str, measured: &str, [few, many]: [f64; 2]) {
    let times = many / few;
    println!("| {grows} | {measured} | {few:.1} | {many:.1} | {times:.1} |");
}

fn milliseconds(samples: Vec<Duration>) -> f64 {
    median(samples) / 1000.0
}

/// The CRD of a kind that refers to a Secret in this field.
fn crd(index: usize, field: &str) -> String {
    yaml::write(&crds::definition("example.io", &kind(index), field))
}

fn kind(index: usize) -> String {
    format!("Kind{index:04}")
}

async fn one_file(count: usize, cache: &TempDir) -> f64 {
    let folder = TempDir::new().unwrap();
    let all = Vec::from_iter((0..count).map(|index| crd(index, "tlsSecretRef")));
    fs::write(folder.path().join("crds.yaml"), all.join("---\n")).unwrap();
    fs::write(folder.path().join("auto.yaml"), AUTO).unwrap();
    let mut samples = Vec::new();
    for _ in 0..ROUNDS {
        let (host, ready) = start(&folder, cache).await;
        assert_eq!(crds::shipped(&host, &kind(count - 1)).await, json!(["tls"]));
        samples.push(ready);
    }
    milliseconds(samples)
}

/// Each rule has all that `migrate` must look up in the rest of the script. The last has a finding.
fn one_script(rules: usize) -> f64 {
    let rule = |index| {
        format!(
            "do local ns = o.metadata.namespace local on\n\
             if o.spec.part{index} then on = o.spec.part{index} end\n\
             seen = o.spec.all and on\n\
             refs[#refs + 1] = {{apiVersion = 'v1', kind = 'Secret', labelSelector = seen, namespace = ns}} end\n"
        )
    };
    let body = String::from_iter((0..rules).map(rule));
    let script =
        format!("function GetDependencies(o) local refs = {{}}\n{body}return refs, unset end");
    let customization = json!({
        "apiVersion": "config.karmada.io/v1alpha1",
        "kind": "ResourceInterpreterCustomization",
        "metadata": {"name": "long"},
        "spec": {
            "target": {"apiVersion": "example.io/v1", "kind": "Widget"},
            "customizations": {"dependencyInterpretation": {"luaScript": script}},
        },
    });
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("long.yaml"), yaml::write(&customization)).unwrap();
    let migrate = |_| {
        let (mut command, started) = (support::wasmada(), Instant::now());
        command
            .args(["migrate", "--accept=long"])
            .arg(folder.path());
        let (out, said) = support::run(&mut command).unwrap();
        let took = started.elapsed();
        let manifest: Value = yaml::documents(&out).remove(0).unwrap();
        assert_eq!(
            manifest["spec"]["config"],
            customization["spec"]["customizations"]
        );
        let finding = format!("line {}: the global `unset`", rules * 4 + 2);
        assert!(
            said.contains(&finding) && said.contains("1 warning"),
            "{said}"
        );
        took
    };
    milliseconds((0..ROUNDS).map(migrate).collect())
}

const FOLDER: [&str; 3] = [
    "% of a core at rest",
    "ms until a rename serves",
    "ms until a write in place serves",
];

async fn folder(files: usize, cache: &TempDir) -> [f64; 3] {
    const REST: Duration = Duration::from_secs(10);
    let folder = TempDir::new().unwrap();
    let file = |index| folder.path().join(format!("{}.yaml", kind(index)));
    for index in 0..files {
        fs::write(file(index), crd(index, "tlsSecretRef")).unwrap();
    }
    fs::write(folder.path().join("auto.yaml"), AUTO).unwrap();
    let host = start(&folder, cache).await.0;
    crate::footprint::settle().await;
    let before = time_on_a_core(&host);
    tokio::time::sleep(REST).await;
    let at_rest = 100.0 * (time_on_a_core(&host) - before).div_duration_f64(REST);

    // The last files wait longest for their turn.
    let mut waits = [0.0; 2];
    for (way, wait) in waits.iter_mut().enumerate() {
        let (index, draft) = (files - 1 - way, folder.path().join(".draft"));
        let (text, started) = (crd(index, "unrelated"), Instant::now());
        match way {
            0 => fs::write(&draft, text).and_then(|()| fs::rename(&draft, file(index))),
            _ => fs::write(file(index), text),
        }
        .unwrap();
        let request = crds::request(&kind(index), "InterpretDependency");
        while host.call(&request).await["dependencies"][0]["name"] == "tls" {
            assert!(started.elapsed().as_secs() < 60, "the change is not seen");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        *wait = milliseconds(vec![started.elapsed()]);
        crate::footprint::settle().await;
    }
    [at_rest, waits[0], waits[1]]
}

/// Of all its threads, also those that have ended. Linux counts it in hundredths of a second.
fn time_on_a_core(host: &Host) -> Duration {
    let facts = fs::read_to_string(format!("/proc/{}/stat", host.id())).unwrap();
    let times = facts
        .rsplit(") ")
        .next()
        .unwrap()
        .split(' ')
        .skip(11)
        .take(2);
    Duration::from_millis(10 * times.map(|it| it.parse::<u64>().unwrap()).sum::<u64>())
}
