use serde_json::{Value, json};

use crate::harness::{Live, becomes, stays};
use crate::support;

const ENGINE: &str = "engine/main";

#[test]
fn each_touch_makes_karmada_ask_again_and_only_two_of_them_write_to_a_member() {
    let Some(live) = Live::take("reinterpret") else {
        return;
    };
    live.define("again.example.io/v1", "Engine");
    live.propagate("again.example.io/v1", "Engine", json!({}));
    let spec = json!({"size": 3, "settings": "tuning", "owner": "karmada"});
    live.karmada.create([
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "tuning"}}),
        json!({"apiVersion": "again.example.io/v1", "kind": "Engine", "metadata": {"name": "main"}, "spec": spec}),
    ]);
    for (member, ready) in live.members.iter().zip([1, 2]) {
        member.receive(ENGINE);
        member.report(ENGINE, json!({"ready": ready}));
    }
    becomes("the reflections", json!([1, 2]), || {
        live.reported(ENGINE, "/status/ready")
    });
    let in_members = |object: &str, pointer: &str| -> Value {
        let each = live.members.iter();
        each.map(|member| member.get(object).pointer(pointer).cloned())
            .collect()
    };
    let versions = || in_members(ENGINE, "/metadata/resourceVersion");
    let total = || live.karmada.get(ENGINE)["status"]["ready"].take();

    let mut config = json!({});
    let mut change = |hook: &str, script: &str, when: &str| {
        config[hook] = json!({"luaScript": script});
        let targets = json!([{"apiVersion": "again.example.io/v1", "kind": "Engine"}]);
        let spec = json!({"module": "builtin:lua", "targets": targets, "reinterpret": when, "config": config});
        let plugin = json!({"apiVersion": "wasmada.io/v1alpha1", "kind": "InterpreterPlugin", "metadata": {"name": "engine"}, "spec": spec});
        live.install(hook, &plugin.to_string(), "Engine");
    };
    let command = |operation: &str| {
        let mut command = support::wasmada();
        command.args([
            "reinterpret",
            "engines",
            "--operation",
            operation,
            "--kubeconfig",
        ]);
        support::run(command.arg(&live.karmada.kubeconfig)).unwrap();
    };

    let untouched = versions();
    let sum = "function AggregateStatus(object, items)
        object.status = {ready = 0}
        for _, item in ipairs(items) do object.status.ready = object.status.ready + item.status.ready end
        return object
    end";
    change("statusAggregation", sum, "Never");
    stays("the total", Value::Null, total);
    command("AggregateStatus");
    becomes("the total", json!(3), total);

    let needs = "function GetDependencies(object)
        return {{apiVersion = 'v1', kind = 'ConfigMap', namespace = object.metadata.namespace, name = object.spec.settings}}
    end";
    change("dependencyInterpretation", needs, "OnChange");
    becomes("the dependency", json!(["tuning", "tuning"]), || {
        in_members("configmap/tuning", "/metadata/name")
    });
    assert_eq!(versions(), untouched);

    // A member is written only where the answer differs.
    let keep = "function Retain(desired, observed)
        if observed.status.ready == 2 then desired.spec.owner = 'member' end
        return desired
    end";
    change("retention", keep, "OnChange");
    becomes("the owners", json!(["karmada", "member"]), || {
        in_members(ENGINE, "/spec/owner")
    });
    assert_eq!(versions()[0], untouched[0]);

    let generations = || in_members(ENGINE, "/metadata/generation");
    let specs = generations();
    let tenfold = "function ReflectStatus(object) return {ready = object.status.ready * 10} end";
    change("statusReflection", tenfold, "OnChange");
    becomes("the total", json!(30), total);
    let health = "function InterpretHealth(object) return object.status.ready == 2 end";
    change("healthInterpretation", health, "OnChange");
    becomes("the health", json!(["Unhealthy", "Healthy"]), || {
        live.reported(ENGINE, "/health")
    });

    let count = "function GetReplicas(object) return object.spec.size, nil end";
    change("replicaResource", count, "OnChange");
    becomes("the binding's replicas", json!(3), || {
        live.binding(ENGINE)["spec"]["replicas"].take()
    });
    stays("the generations of the members' specs", specs, generations);
}
