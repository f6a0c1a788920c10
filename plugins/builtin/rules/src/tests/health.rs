use std::path::Path;

use serde_json::{Value, json};

use super::{config, ours, outside};

fn judge(rule: Value, object: &Value) -> bool {
    let rule = config(&json!({"health": rule})).health.unwrap();
    crate::health::judge(&rule, &ours(object)).unwrap()
}

fn conditions(list: &[(&str, &str)]) -> Value {
    let list = list
        .iter()
        .map(|(type_, status)| json!({"type": type_, "status": status}));
    json!({"conditions": Vec::from_iter(list)})
}

#[test]
fn a_status_is_judged_by_conventions() {
    let healthy = [
        conditions(&[("Ready", "True"), ("Degraded", "False")]),
        conditions(&[
            ("Ready", "True"),
            ("LastBackupSucceeded", "False"),
            ("Warning", "True"),
        ]),
        conditions(&[
            ("Available", "True"),
            ("Progressing", "False"),
            ("Upgradeable", "False"),
        ]),
        conditions(&[("Ready", "False"), ("Ready", "True")]),
        json!({"phase": "Running", "observedGeneration": 3}),
        json!({"phase": "Running", "history": [{"phase": "Failed"}]}),
        json!({"readyReplicas": 3}),
        json!({"ready": true}),
        json!({"parents": [conditions(&[("Accepted", "True")])]}),
    ];
    let unhealthy = [
        Value::Null,
        json!({}),
        json!("Ready"),
        conditions(&[]),
        conditions(&[("Ready", "Unknown")]),
        conditions(&[("Ready", "True"), ("Synced", "False")]),
        conditions(&[("Available", "True"), ("Degraded", "True")]),
        json!({"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 2}]}),
        json!({"phase": "Running", "observedGeneration": "2"}),
        json!({"phase": "Running", "readyReplicas": 2}),
        json!({"phase": "Ready", "health": "red"}),
        json!({"state": "Upgrading"}),
        json!({"replicas": 3}),
        json!({"desiredNumberScheduled": 4, "numberReady": 3}),
        json!({"id": "a", "error": "refused"}),
        json!({"parents": [conditions(&[("Accepted", "True")]), conditions(&[("Accepted", "False")])]}),
    ];
    for (wanted, statuses) in [(true, &healthy[..]), (false, &unhealthy[..])] {
        for status in statuses {
            let object =
                json!({"metadata": {"generation": 3}, "spec": {"replicas": 3}, "status": status});
            assert_eq!(judge(json!("auto"), &object), wanted, "{status}");
        }
    }
}

#[test]
fn an_optional_status_excuses_silence_but_not_trouble_or_deletion() {
    let judge = |object| judge(json!({"auto": {"statusOptional": true}}), &object);
    assert!(judge(json!({})));
    assert!(!judge(json!({"status": {"phase": "Failed"}})));
    assert!(!judge(
        json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}})
    ));
}

/// Whether a group's project was kept out of sight while the rules were written.
fn is_held_out(group: &str) -> bool {
    let labels = if group.ends_with("k8s.io") { 3 } else { 2 };
    let start = group
        .rmatch_indices('.')
        .nth(labels - 1)
        .map_or(0, |(dot, _)| dot + 1);
    group[start..].bytes().map(u32::from).sum::<u32>() % 3 == 0
}

#[test]
fn health_agrees_with_argo_cd() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/health/calls.jsonl");
    let Some(file) = outside(Some(file), "../shared/health is not there") else {
        return;
    };
    let mut cases = Vec::new();
    for line in std::fs::read_to_string(file).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let name = case["name"].as_str().unwrap();
        let held_out = is_held_out(name.split('/').next().unwrap());
        let (wanted, given) = (
            case["expect"]["healthy"] == true,
            judge(json!("auto"), &case["request"]["object"]),
        );
        if wanted != given && !held_out {
            println!("{name}: healthy is {given}");
        }
        cases.push((held_out, wanted, given));
    }
    let score = |set: &str, only_held_out: bool| {
        let cases = Vec::from_iter(cases.iter().filter(|case| case.0 || !only_held_out));
        let agreed = cases.iter().filter(|case| case.1 == case.2).count();
        let falsely = cases.iter().filter(|case| !case.1 && case.2).count();
        println!(
            "{set}: {agreed} of {} agree, and {falsely} are falsely healthy",
            cases.len()
        );
        [agreed, falsely].map(|count| 100.0 * count as f64 / cases.len() as f64)
    };
    let (all, held_out) = (score("all", false), score("held out", true));
    assert!(all[0] >= 90.0 && all[1] <= 5.0, "{all:?}");
    assert!(held_out[0] >= 85.0 && held_out[1] <= 7.0, "{held_out:?}");
}
