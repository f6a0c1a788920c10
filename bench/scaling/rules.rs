//! Shapes in which `builtin:rules` could pay for each pair of members, keys or items.

use std::fs;

use serde_json::{Value, json};

use super::TURN;
use crate::direct::Engine;
use crate::median;
use crate::support::calls::{self, Call};

const ROUNDS: usize = 4;
/// Members, or tens of items.
const SIZES: [usize; 2] = [20, 200];
/// The keys or items that each member has of its own.
const OWN: usize = 50;

/// What grows, a config, and a call of some size.
type Shape = (&'static str, Value, fn(usize) -> Call);

fn shapes() -> [Shape; 9] {
    let auto = || json!({"aggregate": "auto"});
    let share = "double(values[0]) / double(self.spec.pools.map(pool, pool.size).sum())";
    let reference = json!({
        "apiVersion": "v1", "kind": "Secret", "each": "spec.pools[*]", "name": "name",
        "if": "ref.size < self.?spec.pools.orValue([]).size()",
    });
    [
        ("own keys, `auto`", auto(), own_keys),
        (
            "own keys, `c.*: sum`",
            json!({"aggregate": {"c.*": "sum"}}),
            own_keys,
        ),
        (
            "own keys, as derived",
            json!({"aggregate": {"*": "auto", "c.*": "sum"}}),
            own_keys,
        ),
        ("own items, `auto`", auto(), own_items),
        ("own items, and as many unapplied members", auto(), |size| {
            with_unapplied(own_items(size))
        }),
        (
            "conditions, and as many unapplied members",
            auto(),
            own_conditions,
        ),
        (
            "ports without a protocol",
            json!({"retain": [{"path": "spec.ports[port,protocol].nodePort"}]}),
            ports,
        ),
        (
            "`cel` on `self` for each item",
            json!({"aggregate": {"pools[name].share": {"cel": share}}}),
            shares,
        ),
        (
            "`if` on `self` for each reference",
            json!({"dependencies": [reference]}),
            references,
        ),
    ]
}

fn call(operation: &str, spec: Value, expect: Value) -> Call {
    let metadata = json!({"name": "one", "namespace": "shop"});
    let object = json!({"apiVersion": "example.io/v1", "kind": "Widget", "metadata": metadata, "spec": spec});
    Call {
        name: operation.into(),
        request: calls::request(operation, object),
        expect: serde_json::from_value(expect).unwrap(),
    }
}

fn aggregation(spec: Value, statuses: impl Iterator<Item = Value>, expect: Value) -> Call {
    let mut call = call("AggregateStatus", spec, expect);
    let member = |(number, status)| json!({"clusterName": format!("m{number:03}"), "applied": true, "status": status});
    call.request["aggregatedStatus"] = statuses.enumerate().map(member).collect();
    call
}

fn with_unapplied(mut call: Call) -> Call {
    let members = call.request["aggregatedStatus"].as_array_mut().unwrap();
    let unapplied = |number| json!({"clusterName": format!("u{number:03}"), "appliedMessage": "denied ".repeat(20)});
    members.extend((0..members.len()).map(unapplied));
    call
}

/// Some members' statuses and their merger, where each thing that is listed stays as it is.
fn own(size: usize, status: fn(Vec<String>) -> Value) -> Call {
    let names = |member| (0..OWN).map(move |own| format!("of-{member:03}-{own:02}-pods"));
    let all = status((0..size).flat_map(names).collect());
    let statuses = (0..size).map(|member| status(names(member).collect()));
    aggregation(json!({}), statuses, json!({"status": all}))
}

fn own_keys(size: usize) -> Call {
    own(
        size,
        |names| json!({"c": Value::from_iter(names.into_iter().map(|name| (name, 1)))}),
    )
}

fn own_items(size: usize) -> Call {
    own(
        size,
        |names| json!({"pools": Value::from_iter(names.iter().map(|name| json!({"name": name, "pods": 1})))}),
    )
}

/// Its answer is checked by [`is_in_doubt`], since the words of a message are not the point.
fn own_conditions(size: usize) -> Call {
    let condition = |member| json!({"type": format!("Zone{member}Ready"), "status": "True"});
    let statuses = (0..size).map(|member| json!({"conditions": [condition(member)]}));
    with_unapplied(aggregation(json!({}), statuses, json!({})))
}

fn is_in_doubt(call: &Call, answer: &Value) -> bool {
    let object = calls::patched(&call.request, &answer["response"]);
    let conditions = object["status"]["conditions"].as_array().unwrap();
    2 * conditions.len() == call.request["aggregatedStatus"].as_array().unwrap().len()
        && conditions.iter().all(|it| it["status"] == "Unknown")
}

fn ports(size: usize) -> Call {
    let spec =
        |port: fn(usize) -> Value| json!({"ports": Value::from_iter((1..=10 * size).map(port))});
    let mut call = call("Retain", spec(|port| json!({"port": port})), json!({}));
    call.request["observedObject"]["spec"] =
        spec(|port| json!({"port": port, "protocol": "TCP", "nodePort": 30_000 + port}));
    let mut retained = call.request["object"].clone();
    retained["spec"] = spec(|port| json!({"port": port, "nodePort": 30_000 + port}));
    call.expect.insert("object".into(), retained);
    call
}

fn pools(size: usize, field: &str, value: Value) -> Value {
    let pool = |number| json!({"name": format!("pool-{number}"), field: value});
    json!({"pools": Value::from_iter((0..10 * size).map(pool))})
}

fn shares(size: usize) -> Call {
    let halves = pools(size, "share", json!(5 * size));
    let expect = json!({"status": pools(size, "share", json!(0.5))});
    aggregation(pools(size, "size", json!(1)), [halves].into_iter(), expect)
}

fn references(size: usize) -> Call {
    let secret = |number| json!({"apiVersion": "v1", "kind": "Secret", "namespace": "shop", "name": format!("pool-{number}")});
    let expect = json!({"dependencies": Value::from_iter((0..10 * size).map(secret))});
    call("InterpretDependency", pools(size, "size", json!(1)), expect)
}

async fn load(config: Value) -> Engine {
    let manifest = json!({
        "apiVersion": "wasmada.io/v1alpha1", "kind": "InterpreterPlugin", "metadata": {"name": "rules"},
        "spec": {
            "module": "builtin:rules", "targets": [{"apiVersion": "example.io/v1", "kind": "Widget"}],
            "config": config,
        },
    });
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rules.json"), manifest.to_string()).unwrap();
    Engine::load(folder.path()).await
}

pub async fn run() {
    println!("\n| shape, in `builtin:rules` | request | answer | µs | × |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    for (name, config, grown) in shapes() {
        let (engine, all) = (load(config).await, SIZES.map(grown));
        let mut samples = SIZES.map(|_| Vec::new());
        for _ in 0..ROUNDS {
            for (call, samples) in all.iter().zip(&mut samples) {
                samples.extend(engine.sample(call, TURN).await);
            }
        }
        let mut before = None;
        for (call, time) in all.iter().zip(samples.map(median)) {
            let answer = engine.answer(call).await;
            let is_checked = !call.expect.is_empty();
            assert!(is_checked || is_in_doubt(call, &serde_json::from_str(&answer).unwrap()));
            let slower = before
                .replace(time)
                .map(|then| format!("{:.1}", time / then));
            let [request, answer] = [calls::body(&call.request), answer].map(|it| it.len() / 1000);
            println!(
                "| {name} | {request} KB | {answer} KB | {time:.0} | {} |",
                slower.unwrap_or_default()
            );
        }
    }
}
