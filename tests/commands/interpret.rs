use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::json;

use crate::desk::{Desk, WIDGET, rules};
use crate::support;

const HEALTH: &str = "--operation interpretHealth --observed-file widget.yaml";
const HEALTHY: &str = "---\n# [1/1] healthy:\ntrue\n";

#[test]
fn outputs_are_printed_as_karmadactl_prints_them() {
    let ran = Desk::new()
        .run("interpret -f lua.yaml --operation INTERPRETREPLICA --desired-file widget.yaml");
    assert_eq!(
        ran.exits(0).out,
        "---\n# [1/2] replica:\n3\n---\n# [2/2] requires:\nresourceRequest:\n  cpu: 500m\n  memory: 1Gi\n"
    );
}

#[test]
fn a_change_is_shown_as_json_as_a_diff_or_as_a_patch() {
    let desk = Desk::new();
    let revise = |rest| {
        desk.run(&format!("interpret -f lua.yaml --operation reviseReplica --observed-file widget.yaml --desired-replica {rest}"))
    };
    assert_eq!(
        revise("5 -o json").json()["revised"]["spec"],
        json!({"config": "settings", "mode": 420, "replicas": 5})
    );
    revise("5 -o diff")
        .exits(0)
        .prints("   mode: 420\n-  replicas: 3\n+  replicas: 5\n");
    assert_eq!(revise("3 -o diff").exits(0).out, "# no change\n");
    let mut object = crate::desk::widget();
    let patch: json_patch::Patch = serde_json::from_value(revise("5 -o patch").json()).unwrap();
    json_patch::patch(&mut object, &patch).unwrap();
    assert_eq!(object["spec"]["replicas"], 5);
}

#[test]
fn status_items_come_as_documents_as_a_list_or_in_a_binding() {
    let desk = Desk::new();
    let (one, two) = (
        "{clusterName: a, status: {ready: 1}}",
        "{clusterName: b, status: {ready: 4}}",
    );
    let line = "interpret -f lua.yaml --operation aggregateStatus --desired-file widget.yaml --status-file - -o json";
    for text in [
        format!("{one}\n---\n{two}"),
        format!("\u{feff}- {one}\r\n- {two}\r\n"),
        format!("kind: ResourceBinding\nstatus: {{aggregatedStatus: [{one}, {two}]}}"),
    ] {
        let status = &desk.pipe(&text, line).json()["aggregatedStatus"]["status"];
        assert_eq!(status, &json!({"ready": 5}), "{text}");
    }
    desk.pipe("ready: 1", line)
        .exits(2)
        .complains("status item 1 has none of the fields");
}

#[test]
fn a_plugin_may_be_given_in_any_form() {
    let desk = Desk::new();
    let config = json!({"health": "self.status.ready == 3"});
    desk.put("config.yaml", std::slice::from_ref(&config));
    desk.put("deep/er/rules.yaml", &[rules("widget", config)]);
    std::fs::copy(
        support::path("host/builtin/rules.wasm"),
        desk.path("own.wasm"),
    )
    .unwrap();
    for plugin in [
        "--plugin deep/er/rules.yaml",
        "--plugins deep/er",
        "--filename deep -R",
        "lua.yaml",
        "-f -",
        "-f builtin:rules --config config.yaml",
        "-f own.wasm --config config.yaml --target example.io/v1/Widget",
    ] {
        let ran = desk.pipe(
            &desk.read("lua.yaml"),
            &format!("interpret {plugin} {HEALTH}"),
        );
        assert_eq!(ran.exits(0).out, HEALTHY, "{plugin}");
    }
}

#[test]
fn an_object_may_come_from_a_url() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream)
            .lines()
            .find(|line| line.as_ref().unwrap().is_empty());
        write!(
            stream,
            "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{WIDGET}",
            WIDGET.len()
        )
    });
    let desk = Desk::new();
    let mut command = desk.command(&format!(
        "interpret -f lua.yaml --operation interpretHealth --observed-file http://{address}/widget.yaml"
    ));
    let ran = crate::desk::run(command.env("NO_PROXY", "127.0.0.1"), "");
    assert_eq!(ran.exits(0).out, HEALTHY);
}

#[test]
fn a_module_with_kinds_of_its_own_is_not_tried_on_another() {
    let desk = Desk::new();
    std::fs::copy(support::puppet(), desk.path("puppet.wasm")).unwrap();
    let ran = desk.run(&format!("interpret -f puppet.wasm {HEALTH}"));
    ran.exits(1)
        .complains("InterpretHealth of example.io/v1 Widget failed: no plugin serves it");
}

#[test]
fn a_plugin_that_did_not_load_is_shown_and_fails_the_command() {
    let desk = Desk::new();
    let beside = |name| {
        desk.put("bad.yaml", &[rules(name, json!({"health": "self.("}))]);
        desk.run(&format!("interpret -f lua.yaml -f bad.yaml {HEALTH}"))
    };
    beside("worse")
        .exits(1)
        .prints(HEALTHY)
        .complains("plugin worse (bad.yaml) did not load");
    // With an earlier name, it would have won the tie.
    beside("bad")
        .exits(1)
        .complains("plugin bad is declared for it but did not load");
    desk.run("interpret -f bad.yaml --check").exits(1);
    desk.run("interpret -f lua.yaml --check")
        .exits(0)
        .prints("ReviseReplica");
}

#[test]
fn bad_input_is_named_and_exits_with_2() {
    let desk = Desk::new();
    desk.write("two.yaml", &format!("{WIDGET}---\n{WIDGET}"));
    desk.write("kindless.yaml", "apiVersion: v1");
    for (rest, message) in [
        (
            "retain --desired-file widget.yaml",
            "needs both --desired-file and --observed-file",
        ),
        ("interpretHealth", "needs --desired-file or --observed-file"),
        (
            "interpretHealth --desired-file widget.yaml --observed-file widget.yaml",
            "not both",
        ),
        (
            "interpretHealth --observed-file two.yaml",
            "two.yaml holds 2 documents",
        ),
        (
            "interpretHealth --observed-file kindless.yaml",
            "--observed-file: the object has no kind",
        ),
        (
            "interpretHealth --observed-file gone.yaml",
            "cannot read gone.yaml",
        ),
        (
            "retain --desired-file - --observed-file -",
            "only one standard input",
        ),
        (
            "reviseReplica --desired-file widget.yaml --desired-replica=-1",
            "negative",
        ),
        ("prune", "is not one of AggregateStatus"),
    ] {
        let ran = desk.pipe(WIDGET, &format!("interpret -f lua.yaml --operation {rest}"));
        ran.exits(2).complains(message);
    }
}

const AGGREGATE: &str = "interpret -f lua.yaml --operation aggregateStatus --desired-file widget.yaml --status-file - -o json";

#[test]
fn a_wrong_status_file_is_not_taken_for_members_without_a_status() {
    let desk = Desk::new();
    for (text, message) in [
        ("", "it is empty"),
        ("# nothing\n---\n", "it is empty"),
        ("{kind: List, items: []}", "it is empty"),
        ("{}", "none of the fields"),
        (
            "{kind: Work, status: {manifestStatuses: [{status: {ready: 1}}]}}",
            "of kind Work",
        ),
        (WIDGET, "of kind Widget"),
        (
            "[{clusterName: a}, {clusterName: b, staus: {ready: 1}}]",
            "item 2 has the unknown field `staus`",
        ),
        ("statusitems: [{clusterName: a}]", "none of the fields"),
        (
            "{kind: ResourceBinding, status: {aggregateStatus: []}}",
            "unknown field `aggregateStatus`",
        ),
        (
            "{kind: ResourceBinding, Status: {aggregatedStatus: []}}",
            "has no status",
        ),
    ] {
        let ran = desk.pipe(text, AGGREGATE).exits(2);
        ran.complains("--status-file").complains(message);
    }
}

#[test]
fn a_status_file_may_say_that_there_are_no_members() {
    let desk = Desk::new();
    for text in ["[]", "{kind: ResourceBinding, status: {conditions: []}}"] {
        let status = &desk.pipe(text, AGGREGATE).json()["aggregatedStatus"]["status"];
        assert_eq!(status, &json!({"ready": 0}), "{text}");
    }
}

#[test]
fn other_objects_beside_a_customization_are_passed_over_but_a_misspelt_one_is_not() {
    let desk = Desk::new();
    let (lua, line) = (desk.read("lua.yaml"), format!("interpret -f - {HEALTH}"));
    let policy =
        "apiVersion: policy.karmada.io/v1alpha1\nkind: PropagationPolicy\nmetadata: {name: a}\n";
    let ran = desk.pipe(&format!("{policy}---\n{lua}---\n{WIDGET}"), &line);
    assert_eq!(ran.exits(0).out, HEALTHY);
    desk.pipe(policy, &line)
        .exits(2)
        .complains("declare no plugin");

    let misspelt = lua.replace("InterpreterCustomization", "InterpreterCustomisation");
    for wrong in [misspelt.replace("config.karmada", "karmada"), misspelt] {
        let ran = desk.pipe(&format!("{lua}---\n{wrong}"), &line);
        ran.exits(1).complains("ResourceInterpreterCustomisation");
    }
}
