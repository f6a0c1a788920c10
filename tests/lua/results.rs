//! How JSON becomes Lua values, and comes back.

use serde_json::{Value, json};

use crate::fixtures::{Karmada, ask_karmada, case, choice, config, serve};
use crate::support::calls;
use crate::support::peer::Peer;

/// Each case is a desired spec, what the script does to it as `spec`, and the spec that results
/// or a part of the error. The observed spec is `seen`.
async fn retain(karmada: Karmada, cases: &[(Value, &str, Result<Value, &str>)]) {
    let bodies = Vec::from_iter(cases.iter().map(|(_, edit, _)| {
        format!("local spec, seen = object.spec, other.spec {edit} return object")
    }));
    let config = config(
        "retention",
        &choice("Retain", bodies.iter().map(String::as_str)),
    );
    let (host, _folder) = serve(&config).await;
    let mut peer = Peer::start();

    for (index, (spec, edit, expected)) in cases.iter().enumerate() {
        let mut request = case("Retain", index, spec);
        request["observedObject"]["spec"] =
            json!({"map": {}, "list": [], "id": 9007199254740995_u64});
        let agrees = |answer: &Result<Value, String>| match (answer, expected) {
            (Ok(spec), Ok(expected)) => spec == expected,
            (Err(message), Err(part)) => message.contains(part),
            _ => false,
        };
        let response = host.call(&request).await;
        let ours = match response["status"]["message"].as_str() {
            Some(message) => Err(message.to_owned()),
            None => Ok(calls::patched(&request, &response)["spec"].take()),
        };
        assert!(agrees(&ours), "{edit}: we gave {ours:?}");
        let theirs =
            ask_karmada(&mut peer, &config, &request).map(|mut out| out["object"]["spec"].take());
        assert_eq!(
            agrees(&theirs),
            karmada == Karmada::Agrees,
            "{edit}: Karmada gave {theirs:?}"
        );
    }
}

#[tokio::test]
async fn values_convert_as_in_karmada() {
    let one = || json!({"a": 1});
    retain(
        Karmada::Agrees,
        &[
            (
                one(),
                "spec.a = {true, false, 6 / 2, 0.1, -1e15, 'é\"\\n'}",
                Ok(json!({"a": [true, false, 3, 0.1, -1_000_000_000_000_000_i64, "é\"\n"]})),
            ),
            (one(), "spec.a = 'x\\255'", Ok(json!({"a": "x\u{fffd}"}))),
            (json!({"a": 1, "b": 2}), "spec.b = nil", Ok(one())),
            (
                json!({"l": [1, null, 3]}),
                "spec.l = {#spec.l, spec.l[2]}",
                Ok(json!({"l": [2, 3]})),
            ),
            (
                json!({"l": [1, null, 3]}),
                "spec.l[1] = 0",
                Ok(json!({"l": [0, 3]})),
            ),
            (
                json!({"l": [{"n": 2}, {"n": 1}]}),
                "table.sort(spec.l, function(a, b) return a.n < b.n end)",
                Ok(json!({"l": [{"n": 1}, {"n": 2}]})),
            ),
            (
                json!({"l": [], "m": {"a": 1}}),
                "table.insert(spec.l, 1) spec.m.b = 2",
                Ok(json!({"l": [1], "m": {"a": 1, "b": 2}})),
            ),
            (
                json!({"m": {"a": 1, "b": 2}}),
                "spec.m.a = nil",
                Ok(json!({"m": {"b": 2}})),
            ),
            (
                json!({"m": {}, "l": []}),
                "assert(next(spec.m) == nil and #spec.l == 0)",
                Ok(json!({"m": {}, "l": []})),
            ),
            (one(), "spec.made = {}", Ok(one())),
            (
                one(),
                "spec.made = {inner = {}}",
                Ok(json!({"a": 1, "made": {}})),
            ),
            (one(), "spec.a = {{}, 1}", Ok(json!({"a": [1]}))),
            (json!({"a": 1, "m": {"k": 1}}), "spec.m.k = nil", Ok(one())),
            (
                one(),
                "spec.map = {} spec.list = {}",
                Ok(json!({"a": 1, "map": {}, "list": []})),
            ),
            (
                json!({"l": [{"e": {}}]}),
                "spec.l[2] = {e = {}}",
                Ok(json!({"l": [{"e": {}}, {"e": {}}]})),
            ),
            (
                one(),
                "spec.a = {1, nil, 3}",
                Err("cannot encode sparse array"),
            ),
            (
                one(),
                "spec.a = {[0] = 1}",
                Err("cannot encode sparse array"),
            ),
            (
                one(),
                "spec.a = {1, k = 2}",
                Err("cannot encode mixed or invalid key types"),
            ),
            (
                one(),
                "spec.a = {[true] = 1}",
                Err("cannot encode mixed or invalid key types"),
            ),
            (
                one(),
                "spec.a = {spec}",
                Err("cannot encode recursively nested tables to JSON"),
            ),
            (
                one(),
                "spec.a = print",
                Err("cannot encode function to JSON"),
            ),
            (one(), "spec.a = spec.a / 0", Err("+Inf")),
        ],
    )
    .await;
}

#[tokio::test]
async fn what_a_script_leaves_alone_stays_as_it_was() {
    let nulls = json!({"a": null, "m": {"b": null}, "l": [1, null, {"c": null}]});
    let large = json!({"a": 9007199254740993_u64, "b": 9007199254740992_u64, "l": [i64::MAX]});
    let read_all = "local function walk(t) for _, v in pairs(t) do if type(v) == 'table' then walk(v) end end end walk(spec)";
    retain(
        Karmada::Differs,
        &[
            (nulls.clone(), "", Ok(nulls.clone())),
            (nulls.clone(), read_all, Ok(nulls)),
            (
                json!({"a": null, "b": null}),
                "spec.a = 1",
                Ok(json!({"a": 1, "b": null})),
            ),
            (large.clone(), "", Ok(large.clone())),
            (large.clone(), read_all, Ok(large)),
            (
                json!({}),
                "spec.id = seen.id",
                Ok(json!({"id": 9007199254740995_u64})),
            ),
            (
                json!({}),
                "spec.x, spec.y = seen.map, seen.list",
                Ok(json!({"x": {}, "y": []})),
            ),
            (
                json!({}),
                "spec.x = {1} spec.y = spec.x",
                Ok(json!({"x": [1], "y": [1]})),
            ),
        ],
    )
    .await;
}

#[tokio::test]
async fn a_large_integer_that_is_copied_never_becomes_its_neighbour() {
    // These round to one float, as does the 9007199254740995 of the observed object.
    let (even, odd) = (9007199254740996_u64, 9007199254740997_u64);
    let both = json!({"a": even, "b": odd});
    retain(
        Karmada::Differs,
        &[
            (
                json!({"id": odd}),
                "spec.id = seen.id",
                Ok(json!({"id": 9007199254740995_u64})),
            ),
            (
                both.clone(),
                "spec.a = spec.b",
                Ok(json!({"a": odd, "b": odd})),
            ),
            (
                both.clone(),
                "spec.l = {spec.b, spec.a}",
                Ok(json!({"a": even, "b": odd, "l": [odd, even]})),
            ),
            // What the first run remembers is the wrong neighbour.
            (
                both.clone(),
                "kept = kept or spec.b math.runs = (math.runs or 0) + 1 spec.c, spec.n = kept, math.runs",
                Ok(json!({"a": even, "b": odd, "c": odd, "n": 1})),
            ),
            (
                both,
                "spec.same = spec.a == spec.b",
                Err("integers above 2^53 that Lua cannot tell apart"),
            ),
        ],
    )
    .await;
}

#[tokio::test]
async fn a_template_reads_the_same_whether_or_not_the_script_has_looked_into_it() {
    let spec = json!({"pod": {"Spec": {
        "nodeSelector": {"Name": "a", "odd": "b"},
        "affinity": {},
        "tolerations": [null, {}, {"KEY": "spot", "odd": 1}],
        "initContainers": null,
        "containers": [{
            "odd": {"env": 1},
            "Resources": {"requests": {"cpu": 0.5, "example.io/GPU": 2}, "limits": {}},
            "env": [{"valueFrom": {"SecretKeyRef": {"name": "db"}}}],
        }],
    }}});
    let read = "local kube, pod = require('kube'), spec.pod
        object.spec = {needs = kube.accuratePodRequirements(pod), uses = kube.getPodDependencies(pod, 'shop')}";
    let look = "local function look(t) for _, v in pairs(t) do if type(v) == 'table' then look(v) end end end";
    let expected = json!({
        "needs": {
            "nodeClaim": {"nodeSelector": {"Name": "a", "odd": "b"}, "tolerations": [{"key": "spot"}]},
            "resourceRequest": {"cpu": "500m", "example.io/GPU": "2"},
        },
        "uses": [{"apiVersion": "v1", "kind": "Secret", "namespace": "shop", "name": "db"}],
    });
    let looked = format!("{look} look(spec) {read}");
    let cases = [read, &looked].map(|edit| (spec.clone(), edit, Ok(expected.clone())));
    retain(Karmada::Agrees, &cases).await;
}
