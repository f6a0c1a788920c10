use serde_json::{Value, json};
use wasmada_rules_config::Config;
use wasmada_sdk::prelude::*;

use super::{aggregator, member, ours, unapplied};

fn with(rules: Value, current: &Value, members: &[Member]) -> Value {
    aggregator(&json!({"aggregate": rules}))(current, members).unwrap()
}

fn auto(current: &Value, members: &[Member]) -> Value {
    with(json!("auto"), current, members)
}

fn ready(status: &str, observed: i64) -> Value {
    json!({"type": "Ready", "status": status, "reason": "Why", "message": "m", "observedGeneration": observed})
}

fn well() -> Value {
    json!({
        "observedGeneration": 2, "phase": "Succeeded", "ready": true, "message": "fine",
        "completionTime": "2026-01-02T00:00:00Z", "conditions": [ready("True", 2)],
        "parents": [{"parentRef": {"name": "g"}, "conditions": [ready("True", 2)]}],
    })
}

#[test]
fn one_member_gives_its_status_with_the_templates_generation() {
    let mut wanted = well();
    wanted["observedGeneration"] = 7.into();
    wanted["conditions"][0] = ready("True", 7);
    wanted["parents"][0]["conditions"][0] = ready("True", 7);
    assert_eq!(auto(&json!({"old": 1}), &[member("a", &well())]), wanted);
}

#[test]
fn a_member_that_lags_leaves_the_generations_as_they_were() {
    let status =
        |observed| json!({"observedGeneration": observed, "conditions": [ready("True", observed)]});
    assert_eq!(auto(&status(6), &[member("a", &status(1))]), status(6));
    let merged = auto(
        &status(6),
        &[member("a", &status(2)), member("b", &status(1))],
    );
    assert_eq!(merged["observedGeneration"], 6);
    assert_eq!(merged["conditions"][0]["observedGeneration"], 6);
}

#[test]
fn a_status_keeps_its_own_generation_field_and_a_generations_type() {
    let status = json!({"generation": 40, "observedGeneration": "2"});
    let wanted = json!({"generation": 40, "observedGeneration": "7"});
    assert_eq!(auto(&Value::Null, &[member("a", &status)]), wanted);
    assert_eq!(
        auto(&Value::Null, &[member("a", &status), member("b", &status)]),
        wanted
    );
}

#[test]
fn several_members_are_merged_by_the_names_of_their_fields() {
    let a = json!({
        "readyReplicas": 2, "port": 80, "id": "a", "version": "1", "phase": "Running", "message": "fine",
        "startTime": "2026-01-01T00:00:00Z", "lastSyncTime": "2026-01-03T00:00:00Z", "paused": false,
        "pools": [{"name": "x", "ready": 1}], "hosts": ["a"],
    });
    let b = json!({
        "readyReplicas": 1, "port": 80, "id": "b", "version": "1", "phase": "Failed", "message": "disk",
        "startTime": "2026-01-02T00:00:00Z", "lastSyncTime": "2026-01-02T00:00:00Z", "paused": true,
        "pools": [{"name": "x", "ready": 2}, {"name": "y", "ready": 5}], "hosts": ["b"],
    });
    let wanted = json!({
        "readyReplicas": 3, "port": 80, "version": "1", "phase": "Failed", "message": "disk",
        "startTime": "2026-01-01T00:00:00Z", "lastSyncTime": "2026-01-03T00:00:00Z", "paused": true,
        "pools": [{"name": "x", "ready": 3}, {"name": "y", "ready": 5}], "hosts": ["b", "a"],
    });
    let (a, b) = (member("a", &a), member("b", &b));
    assert_eq!(auto(&Value::Null, &[a.clone(), b.clone()]), wanted);
    assert_eq!(auto(&wanted, &[b, a]), wanted);
}

#[test]
fn nothing_is_ready_while_a_member_is_silent_or_unapplied() {
    let (good, silent) = (member("a", &well()), Member::new("b", Json::Null));
    let before = auto(&Value::Null, std::slice::from_ref(&good));
    for members in [
        vec![good.clone(), silent.clone()],
        vec![good.clone(), member("b", &Value::Null)],
        vec![good.clone(), unapplied(member("b", &well()))],
        vec![unapplied(good)],
        vec![silent],
    ] {
        let status = auto(&before, &members);
        assert_eq!(status["ready"], false, "{status}");
        assert_eq!(status["conditions"][0]["status"], "Unknown", "{status}");
        assert_eq!(
            status["parents"][0]["conditions"][0]["status"], "Unknown",
            "{status}"
        );
        assert!(
            status["phase"].is_null() && status["completionTime"].is_null(),
            "{status}"
        );
        assert_eq!(auto(&status, &members), status);
    }
    assert_eq!(auto(&before, &[]), before);
}

#[test]
fn other_rules_are_exceptions() {
    let rules = json!({
        "*": "auto", "replicas": "max", "id": "first", "quota.*": "sum", "hosts": {"auto": {"maxItems": 1}},
        "disks[path].bytes": "min", "members": {"cel": "size(members)"},
    });
    let status = |name: &str, n: i64| {
        json!({
            "replicas": n, "id": name, "quota": {name: n, "cpu": n}, "hosts": [name], "disks": [{"path": "/", "bytes": n}],
        })
    };
    let members = [member("b", &status("b", 2)), member("a", &status("a", 1))];
    let wanted = json!({
        "replicas": 2, "id": "a", "quota": {"a": 1, "b": 2, "cpu": 3}, "hosts": ["a"],
        "disks": [{"path": "/", "bytes": 1}], "members": 2,
    });
    assert_eq!(with(rules.clone(), &Value::Null, &members), wanted);
    assert_eq!(with(rules, &Value::Null, &members[..1])["members"], 1);
}

#[test]
fn phases_and_conditions_can_be_kept_within_a_schema() {
    let rules = json!({
        "phase": {"phase": {"unknown": "Pending"}},
        "conditions": {"conditions": {"verbatim": ["message", "reason"], "unknown": "False"}},
    });
    let status = |phase, holds| json!({"phase": phase, "conditions": [{"type": "Ready", "status": holds, "reason": "Up"}]});
    let members = [
        member("a", &status("Running", "True")),
        Member::new("b", Json::Null),
    ];
    assert_eq!(
        with(rules, &Value::Null, &members),
        status("Pending", "False")
    );
}

#[test]
fn values_of_unlike_types_cost_only_their_field() {
    let members = [
        member("a", &json!({"state": 1, "pods": 1})),
        member("b", &json!({"state": "Up", "pods": 1})),
    ];
    assert_eq!(auto(&Value::Null, &members), json!({"pods": 2}));
}

#[test]
fn auto_for_one_field_needs_auto_for_all() {
    let refused = Config::<String>::read(&ours(&json!({"aggregate": {"a": "auto"}})));
    let wanted = r#"config.aggregate.a is auto, which needs "*": auto beside it"#;
    assert_eq!(refused.err().unwrap().to_string(), wanted);
}

#[test]
fn addresses_are_a_union_even_if_they_have_names() {
    let address = |host: &str| json!({"name": "https", "url": host});
    let status = |host| json!({"addresses": [address(host)], "ips": [host]});
    let members = [member("a", &status("east")), member("b", &status("west"))];
    let wanted = json!({"addresses": [address("east"), address("west")], "ips": ["east", "west"]});
    assert_eq!(auto(&Value::Null, &members), wanted);
    let bounded = json!({"ips": {"union": {"maxItems": 1}}});
    assert_eq!(
        with(bounded, &Value::Null, &members),
        json!({"ips": ["east"]})
    );
}

/// Sixty members, each of which reports something under its own name.
fn each_with_its_own(status: impl Fn(&str) -> Value) -> Vec<Member> {
    let names = (10..70).map(|number| format!("m{number}"));
    names.map(|name| member(&name, &status(&name))).collect()
}

#[test]
fn a_key_that_one_member_has_is_still_lacked_by_all_the_others() {
    let members = each_with_its_own(
        |name| json!({"by": {name: {"pods": 2, "ready": true, "id": name}}, "own": {name: true}}),
    );
    let status = auto(&Value::Null, &members);
    assert_eq!(status["by"].as_object().unwrap().len(), 60);
    assert_eq!(status["by"]["m42"], json!({"pods": 2, "ready": false}));
    let rules = json!({
        "by.*.pods": "sum", "by.*.id": "agreed", "own.*": "all", "by.*.of": {"cel": "size(members)"},
    });
    let status = with(rules, &Value::Null, &members);
    assert_eq!(status["by"]["m42"], json!({"pods": 2, "of": 60}));
    assert_eq!(status["own"]["m42"], false);
}

#[test]
fn an_item_names_a_few_silent_members_and_counts_the_rest() {
    let mut members = each_with_its_own(
        |name| json!({"pools": [{"name": name, "conditions": [{"type": "Ready", "status": "True"}]}]}),
    );
    members.extend((100..300).map(|number| Member::new(&format!("s{number}"), Json::Null)));
    let status = auto(&Value::Null, &members);
    let ready = &status["pools"][59]["conditions"][0];
    assert_eq!(ready["status"], "Unknown");
    assert_eq!(
        ready["message"],
        "198 more=no status yet, s100=no status yet, s101=no status yet"
    );
    members.reverse();
    assert_eq!(auto(&status, &members), status);
}

#[test]
fn a_computed_value_for_each_item_reads_the_template_as_one_for_all_does() {
    let members = [member(
        "a",
        &json!({"pools": [{"name": "x", "n": 1}, {"name": "y", "n": 2}]}),
    )];
    let computed = |cel: &str| {
        let status = aggregator(&json!({"aggregate": {"pools[name].n": {"cel": cel}}}))(
            &Value::Null,
            &members,
        )?;
        Result::<_>::Ok([0, 1].map(|item| status["pools"][item]["n"].clone()))
    };
    for (cel, wanted) in [
        ("values[0] * self.metadata.generation", [7, 14]),
        ("has(self.spec) ? self.spec.size : values[0]", [1, 2]),
        ("self.?spec.size.orValue(3) + values[0]", [4, 5]),
        ("values.map(self, self + 1)[0]", [2, 3]),
        (
            "cel.bind(v, values[0], [self.metadata.generation].map(g, g + v)[0])",
            [8, 9],
        ),
    ] {
        assert_eq!(computed(cel).unwrap(), wanted, "{cel}");
    }
    let failure = computed("self.spec.size + values[0]")
        .unwrap_err()
        .to_string();
    assert!(failure.contains("needs the key spec"), "{failure}");
}
