//! What `interpret` and `test` warn of in an answer that is valid.

use crate::desk::{Desk, SCRIPTS, WIDGET, customization};

/// What `interpret` says on standard error about one script's answer.
fn warnings(hook: &str, script: &str, operation: &str) -> String {
    let desk = Desk::new();
    desk.put("own.yaml", &[customization("own", &[(hook, script)])]);
    desk.write("members.yaml", "{clusterName: a, status: {ready: 1}}");
    let files = "-f own.yaml --desired-file widget.yaml";
    let ran = desk.run(&format!("interpret {files} --operation {operation}"));
    ran.exits(0).err
}

const AGGREGATE: &str = "aggregateStatus --status-file members.yaml";
const RETAIN: &str = "retain --observed-file widget.yaml";
const REVISE: &str = "reviseReplica --desired-replica 1";

#[test]
fn each_mistake_is_named_with_its_field_and_without_its_value() {
    let aggregate = |body| {
        let script = format!("function AggregateStatus(o, items) {body} return o end");
        warnings("statusAggregation", &script, AGGREGATE)
    };
    let retain = "function Retain(d, o) d.spec = {replicas = 1} return d end";
    let revise = "function ReviseReplica(o, n) o.spec.config = nil return o end";
    let depend = "function GetDependencies(o) return {{apiVersion = 'v1', kind = 'ConfigMap', name = 'c'}} end";
    for (said, expected) in [
        (
            aggregate("o.status.ready = o.status.ready + items[1].status.ready"),
            "aggregating again changes status.ready, so Karmada would write",
        ),
        (
            aggregate("o.status.at = os.date('%H:%M')"),
            "aggregating again changes status.at,",
        ),
        (
            aggregate("o.status.status = {ready = 1}"),
            "the aggregation writes status.status",
        ),
        (
            warnings("retention", retain, RETAIN),
            "Retain removes spec.config, spec.mode from",
        ),
        (
            warnings("replicaRevision", revise, REVISE),
            "ReviseReplica removes spec.config from",
        ),
        (
            warnings("dependencyInterpretation", depend, "interpretDependency"),
            "Karmada ignores the dependency on ConfigMap c, which has no namespace",
        ),
    ] {
        assert!(said.contains(expected), "no {expected:?} in {said:?}");
        assert!(!said.contains("settings"), "{said}");
    }
}

#[test]
fn sound_hooks_draw_no_warning() {
    for (hook, operation) in [
        ("statusAggregation", AGGREGATE),
        ("retention", RETAIN),
        ("replicaRevision", REVISE),
        ("dependencyInterpretation", "interpretDependency"),
    ] {
        let (_, script) = SCRIPTS.iter().find(|(name, _)| *name == hook).unwrap();
        assert_eq!(warnings(hook, script, operation), "");
    }
}

#[test]
fn a_case_that_passes_is_warned_of_by_name() {
    let desk = Desk::new();
    let script = "function ReviseReplica(o, n) o.spec = nil return o end";
    desk.put(
        "own.yaml",
        &[customization("own", &[("replicaRevision", script)])],
    );
    let object = WIDGET.replace('\n', "\n  ");
    let case = format!(
        "name: shrink\noperation: ReviseReplica\ninputReplicas: 1\ndesiredObj:\n  {object}"
    );
    desk.write("case.yaml", &case);
    let ran = desk.run("test -f own.yaml case.yaml").exits(0);
    ran.complains("shrink")
        .complains("ReviseReplica removes spec from");
}
