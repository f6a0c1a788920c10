//! What ten times the object, or ten times the members, costs.

mod rules;

use std::time::Duration;

use serde_json::{Value, json};

use crate::direct::Engine;
use crate::support::calls::{self, Call};
use crate::support::{Host, path};
use crate::{mebibytes, median, workload};

/// The sizes take turns, so that they share any drift in the machine's speed.
const ROUNDS: usize = 12;
const TURN: Duration = Duration::from_millis(250);

/// `aggregate-20` with each member there this many times.
fn members(times: usize) -> Call {
    let mut call = workload("aggregate-20");
    let members = call.request["aggregatedStatus"].as_array_mut().unwrap();
    *members = members
        .iter()
        .cycle()
        .take(members.len() * times)
        .cloned()
        .collect();
    for (key, value) in call.expect["status"].as_object_mut().unwrap() {
        if key.to_lowercase().ends_with("replicas") {
            *value = json!(value.as_u64().unwrap() * times as u64);
        }
    }
    call
}

/// `aggregate-3` with its object made this many times as large, by more managedFields.
fn object(times: usize) -> Call {
    let mut call = workload("aggregate-3");
    let object = &mut call.request["object"];
    let size = object.to_string().len();
    let fields = object["metadata"]["managedFields"].as_array_mut().unwrap();
    let more = size * (times - 1) / fields[0].to_string().len();
    fields.extend(vec![fields[0].clone(); more]);
    call
}

pub async fn run() {
    let kruise = path("target/plugins/kruise.wasm");
    let engine = Engine::load(&kruise).await;
    println!("| grows | request | µs | × | MiB | × |\n| --- | ---: | ---: | ---: | ---: | ---: |");
    for (name, grown) in [
        ("object", object as fn(usize) -> Call),
        ("members", members),
    ] {
        let (all, mut samples) = ([1, 10, 100, 1000].map(grown), [const { Vec::new() }; 4]);
        for _ in 0..ROUNDS {
            for (call, samples) in all.iter().zip(&mut samples) {
                samples.extend(engine.sample(call, TURN).await);
            }
        }
        let mut before = None;
        for (call, time) in all.into_iter().zip(samples.map(median)) {
            let memory = mebibytes(memory_of(&Host::serve(&kruise).await, &call).await);
            let [slower, larger] = match before.replace((time, memory)) {
                Some((then, held)) => {
                    [time / then, memory / held].map(|ratio| format!("{ratio:.1}"))
                }
                None => Default::default(),
            };
            let size = calls::body(&call.request).len() / 1000;
            println!("| {name} | {size} KB | {time:.0} | {slower} | {memory:.1} | {larger} |");
        }
    }
    rules::run().await;
}

/// How far a host's resident memory rises for its first call.
async fn memory_of(host: &Host, call: &Call) -> u64 {
    host.post(Value::Null.to_string()).await;
    crate::footprint::settle().await;
    // This resets the peak.
    std::fs::write(format!("/proc/{}/clear_refs", host.id()), "5").unwrap();
    let before = host.memory("VmRSS");
    host.passes([call.clone()]).await;
    host.memory("VmHWM") - before
}
