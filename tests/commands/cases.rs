use serde_json::{Value, json};
use wasmada_inspect::cases::judge::{Rules, compare};

use crate::desk::{Desk, widget};

pub fn case(name: &str, operation: &str, output: Value) -> Value {
    json!({"name": name, "operation": operation, "desiredObj": widget(), "output": output})
}

fn same(expected: &Value, actual: &Value, strict: bool) -> bool {
    let (expected, actual) = (expected.as_object().unwrap(), actual.as_object().unwrap());
    let rules = Rules::ignoring(&[], strict).excluding_marked(expected);
    compare(expected, actual, &rules).is_none()
}

#[test]
fn what_go_decodes_alike_is_the_same() {
    for pair in [
        json!([{"requires": {"resourceRequest": {"cpu": 0.5, "memory": "1024Mi"}, "nodeClaim": {}}},
               {"requires": {"resourceRequest": {"cpu": "500m", "memory": "1073741824"}}}]),
        json!([{"components": [{"name": "b"}, {"name": "a"}]},
               {"components": [{"name": "a", "replicas": 0}, {"name": "b"}]}]),
        json!([{"dependencies": null}, {"dependencies": []}]),
        json!([{"status": {"n": 3}}, {"status": {"n": 3.0}}]),
        json!([{"retained": {"a": [{"at": "{{EXCLUDE}}"}], "b": "{{EXCLUDE}}"}}, {"retained": {"a": [{"at": 1}]}}]),
    ] {
        assert!(same(&pair[0], &pair[1], true), "{pair}");
    }
}

#[test]
fn what_karmada_would_act_on_differs() {
    for pair in [
        json!([{"requires": {"resourceRequest": {"memory": "1G"}}}, {"requires": {"resourceRequest": {"memory": "1Gi"}}}]),
        json!([{"requires": {"nodeClaim": {"nodeSelector": {"gpu": ""}}}}, {"requires": null}]),
        json!([{"dependencies": [{"name": "a", "labelSelector": {}}]}, {"dependencies": [{"name": "a"}]}]),
        json!([{"status": {"n": 9007199254740993_i64}}, {"status": {"n": 9007199254740992.0}}]),
        json!([{"status": {"n": 0}}, {"status": {}}]),
        json!([{"status": {"n": "1"}}, {"status": {"n": 1}}]),
        json!([{"status": {"list": [1, 2]}}, {"status": {"list": [2, 1]}}]),
        json!([{"retained": {"emptyDir": {}}}, {"retained": {}}]),
        json!([{"retained": {"a": [{"at": "{{EXCLUDE}}"}, {}]}}, {"retained": {"a": [{}, {"at": 1}]}}]),
    ] {
        assert!(!same(&pair[0], &pair[1], false), "{pair}");
    }
}

#[test]
fn what_karmadas_lua_loses_counts_only_when_strict() {
    for pair in [
        json!([{"status": {}}, {"status": {"conditions": []}}]),
        json!([{"retained": {}}, {"retained": {"creationTimestamp": null}}]),
        json!([{"aggregatedStatus": {"status": {"n": 1}}}, {"aggregatedStatus": {"spec": 1, "status": {"n": 1}}}]),
    ] {
        assert!(same(&pair[0], &pair[1], false), "{pair}");
        assert!(!same(&pair[0], &pair[1], true), "{pair}");
    }
}

#[test]
fn a_folder_is_searched_and_a_customization_among_the_cases_is_the_plugin() {
    let desk = Desk::new();
    desk.put(
        "testdata/a/health.yml",
        &[case("well", "InterpretHealth", json!({"healthy": true}))],
    );
    desk.put(
        "testdata/count.yaml",
        &[case("three", "interpretReplica", json!({"replica": 3}))],
    );
    desk.write("testdata/README.md", "# Cases");
    desk.run("test . -v")
        .exits(0)
        .prints("PASS three")
        .prints("2 passed, 0 failed");
    desk.run("test -f lua.yaml testdata --only well")
        .exits(0)
        .prints("1 passed, 0 failed, 1 skipped");
}

#[test]
fn a_failure_shows_the_case_the_field_and_a_diff() {
    let desk = Desk::new();
    let wrong = case(
        "two ready",
        "InterpretStatus",
        json!({"status": {"ready": 2}}),
    );
    desk.put("cases.yaml", &[wrong]);
    assert_eq!(
        desk.run("test -f lua.yaml cases.yaml").exits(1).out,
        "FAIL two ready (cases.yaml:1)
    status.ready: expected 2, got 3
    --- expected
    +++ got
    @@ -1,2 +1,2 @@
     status:
    -  ready: 2
    +  ready: 3

0 passed, 1 failed
"
    );
}

#[test]
fn a_case_may_expect_a_failure() {
    let desk = Desk::new();
    let run = |status: Value, text: &str| {
        let mut case = case("fails", "InterpretHealth", Value::Null);
        (case["desiredObj"]["status"], case["failure"]) = (status, text.into());
        desk.pipe(&case.to_string(), "test -f lua.yaml -")
    };
    run(Value::Null, "line 2").exits(0);
    run(Value::Null, "line 9").exits(1);
    run(json!({}), "line 2")
        .exits(1)
        .prints("but the call succeeded");
}

#[test]
fn a_run_that_checks_less_than_it_was_given_does_not_pass() {
    let desk = Desk::new();
    let good = case("well", "InterpretHealth", json!({"healthy": true}));
    desk.put("good.yaml", std::slice::from_ref(&good));
    desk.run("test -f lua.yaml widget.yaml")
        .exits(2)
        .complains("found no case in widget.yaml");
    desk.run("test -f lua.yaml good.yaml --only other").exits(2);
    desk.run("test -f builtin:noop good.yaml")
        .exits(1)
        .prints("no plugin serves it");
    desk.run("test -f lua.yaml -f builtin:gone good.yaml")
        .exits(1)
        .prints("1 plugin did not load");
    for (from, to, message) in [
        ("output", "ouput", "unknown field `ouput`"),
        ("healthy", "health", "InterpretHealth has no `health`"),
        ("\"operation\"", "\"name\"", "duplicate"),
    ] {
        desk.write("bad.yaml", &good.to_string().replace(from, to));
        let ran = desk.run("test -f lua.yaml good.yaml bad.yaml");
        ran.exits(2)
            .complains("bad.yaml")
            .complains(message)
            .prints("1 unreadable");
    }
}

#[test]
fn recording_changes_only_the_outputs_that_are_wrong_or_missing() {
    let object = "observedObj: {apiVersion: example.io/v1, kind: Widget, spec: {replicas: 1}, status: {ready: 1}}";
    let file = |first: &str, second: &str| {
        format!(
            "\u{feff}# Widgets\n---\noperation: InterpretHealth # why\n{object}\n{first}\n# Next\n---\n\
             operation: ReviseReplica\n{second}\n# The input\n{object}\n---\n\
             operation: InterpretHealth\n{object}\noutput: {{healthy: yes}}"
        )
        .replace('\n', "\r\n")
    };
    let desk = Desk::new();
    desk.write(
        "cases.yaml",
        &file(
            "",
            "output:\n  revised:\n# old\n    status: '{{EXCLUDE}}'\n",
        ),
    );
    desk.run("test -f lua.yaml cases.yaml --record")
        .exits(0)
        .prints("1 passed, 0 failed, 2 recorded");
    let revised = "output:\n  revised:\n    apiVersion: example.io/v1\n    kind: Widget\n    spec:\n      replicas: 0\n    status: \"{{EXCLUDE}}\"\n";
    assert_eq!(
        desk.read("cases.yaml"),
        file("output:\n  healthy: true\n", revised)
    );
    desk.run("test -f lua.yaml cases.yaml --strict")
        .exits(0)
        .prints("3 passed");

    desk.write(
        "case.json",
        &case("json", "InterpretHealth", Value::Null).to_string(),
    );
    desk.run("test -f lua.yaml case.json --record").exits(0);
    let recorded: Value = serde_json::from_str(&desk.read("case.json")).unwrap();
    assert_eq!(
        recorded,
        case("json", "InterpretHealth", json!({"healthy": true}))
    );
}
