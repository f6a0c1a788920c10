use serde_json::{Value, json};

use crate::fixtures::{Rules, aggregate_request, thing, yaml};
use crate::support::calls;

const VALUES: &str = "
aggregate:
  least: min
  most: max
  some: any
  one: first
  outer: first
  outer.part: max
  set: union
  phase: {worst: [Failed, Running]}
  conditions: conditions
  '[\"a.b/c\"]': first
  pools[name].ready: sum
  pools[name].since: min
  slots[*].used: any
";

fn request(status: &str, members: &str) -> Value {
    let template = thing(&format!(
        "{{metadata: {{generation: 5}}, status: {{{status}}}}}"
    ));
    aggregate_request(template, yaml(&format!("[{members}]")).as_array().unwrap())
}

/// Each case is the template's status, the members', and the result.
async fn gives(rules: &Rules, cases: &[[&str; 3]]) {
    for [status, members, wanted] in cases {
        let template = rules.patched(&request(status, members)).await;
        assert_eq!(
            template["status"],
            yaml(&format!("{{{wanted}}}")),
            "{status} with {members}"
        );
    }
}

#[tokio::test]
async fn each_rule_combines_what_members_report_and_skips_the_rest() {
    let cases = [
        ["", "{least: 10}, {least: 9.5}, {}, null", "least: 9.5"],
        [
            "",
            "{most: 9007199254740992}, {most: 9007199254740993}",
            "most: 9007199254740993",
        ],
        [
            "",
            "{least: '2026-01-05T09:00:00Z'}, {least: '2026-01-05T10:00:00+02:00'}",
            "least: '2026-01-05T10:00:00+02:00'",
        ],
        [
            "",
            "{most: '2026-01-05T09:00:00Z'}, {most: '2026-01-05T09:00:00.5Z'}",
            "most: '2026-01-05T09:00:00.5Z'",
        ],
        ["", "{some: true}, {some: false}", "some: true"],
        ["", "{some: false}, {}", "some: false"],
        [
            "",
            "{least: 2Gi}, {least: 900Mi}, {least: 1e12}",
            "least: 900Mi",
        ],
        ["", "{most: 500m}, {most: 1}", "most: 1"],
        [
            "one: old",
            "null, {one: null}, {one: false}, {one: 2}",
            "one: false",
        ],
        [
            "",
            "{outer: {part: 1, rest: a}}, {outer: {part: 2}}",
            "outer: {part: 2, rest: a}",
        ],
        ["", "{a.b/c: 1}", "a.b/c: 1"],
        [
            "set: [old]",
            "{set: [b, {x: 1, z: 2}, b]}, {set: [{z: 2, x: 1}, a]}",
            "set: [b, {x: 1, z: 2}, a]",
        ],
        ["set: [old]", "{set: []}", "set: []"],
        [
            "phase: Failed",
            "{phase: Running}, {phase: ''}",
            "phase: Running",
        ],
    ];
    gives(&Rules::new(VALUES).await, &cases).await;
}

#[tokio::test]
async fn a_field_stays_while_no_member_reports_and_goes_once_they_have_cleared_it() {
    let rules = Rules::new(VALUES).await;
    let full = "least: 1, most: 2, some: true, one: {part: 1}, set: [a], phase: Odd, other: 1, \
                conditions: [{type: Ready}], slots: [{used: true}]";
    let cases = [
        [full, "", full],
        [full, "null, null", full],
        [full, "null, {}", "other: 1"],
        ["phase: Failed, other: 1", "{phase: ''}", "other: 1"],
    ];
    gives(&rules, &cases).await;
    let bare = aggregate_request(thing("{}"), &[json!({})]);
    assert_eq!(rules.patched(&bare).await, thing("{}"));
}

#[tokio::test]
async fn a_list_has_the_items_that_members_report() {
    let cases = [
        [
            "pools: [{name: gone, ready: 9}, {name: a, note: kept}]",
            "{pools: [{name: b, ready: 1, extra: 1}, {name: a, ready: 2, since: 7}]}, {pools: [{name: a, ready: 3}]}",
            "pools: [{name: b, ready: 1}, {name: a, note: kept, ready: 5, since: 7}]",
        ],
        [
            "pools: [{name: a, ready: 2, since: 7}]",
            "null",
            "pools: [{name: a, ready: 0, since: 7}]",
        ],
        [
            "pools: [{name: a, ready: 2, since: 7}]",
            "{pools: [{name: a}]}",
            "pools: [{name: a, ready: 0}]",
        ],
        [
            "",
            "{slots: [{used: false}]}, {slots: [{used: true}, {used: false}]}",
            "slots: [{used: true}, {used: false}]",
        ],
    ];
    gives(&Rules::new(VALUES).await, &cases).await;
}

#[tokio::test]
async fn conditions_merge_by_type_and_name_their_clusters() {
    let cases = [[
        "conditions: [{type: Stale, status: 'True'}]",
        "{conditions: [{type: Ready, status: 'True', message: fine}, {type: Bound, status: 'True', message: a}]}, \
         {conditions: [{type: Ready, status: 'False', reason: Pull, message: no image}, {type: Bound, status: 'True', message: b}]}",
        "conditions: [{type: Bound, status: 'True', message: 'm1=a, m2=b'}, \
         {type: Ready, status: 'False', reason: Pull, message: m2=no image}]",
    ]];
    gives(&Rules::new(VALUES).await, &cases).await;
}

#[tokio::test]
async fn a_wrong_type_fails_and_names_the_rule_and_the_member() {
    let rules = Rules::new(VALUES).await;
    for (members, wanted) in [
        (
            "{least: soon}",
            "aggregating status.least: m1: least is neither a number nor an RFC 3339 time",
        ),
        (
            "{most: 1}, {most: '2026-01-05T09:00:00Z'}",
            "m2: most is a number in one member and a time in another",
        ),
        (
            "{some: true}, {some: 'true'}",
            "m2: some is a string, not a boolean",
        ),
        ("{set: {}}", "m1: set is a map, not a list"),
        (
            "{phase: Odd}",
            r#"m1: phase is none of ["Failed","Running"]"#,
        ),
        ("{conditions: [{}]}", "m1: conditions[0].type is missing"),
        (
            "{pools: [{name: a}]}, {pools: [{name: a}, {name: a}]}",
            "m2: pools[1] has the same name as an earlier item",
        ),
        ("{slots: {a: 1}}", "each key of a map is written .*"),
        ("{pools: [{ready: 1}]}", "m1: pools[0].name is missing"),
        (
            "{pools: [{name: a, ready: x}]}",
            "status.pools[name].ready: m1: ready is a string, not a number",
        ),
    ] {
        rules.fails(&request("", members), wanted).await;
    }
}

#[tokio::test]
async fn a_generation_is_observed_once_every_member_has_acted_on_it() {
    let rules = Rules::new("aggregate: {seen.at: generation, ready: sum}").await;
    let report = async |stamp: u32, status: &str| {
        let copy = thing(&format!(
            "{{metadata: {{generation: 2, annotations: {{resourcetemplate.karmada.io/generation: '{stamp}'}}}}, status: {status}}}"
        ));
        rules.answer(&calls::request("InterpretStatus", copy)).await["rawStatus"].to_string()
    };
    let current = report(5, "{seen: {at: 2}, ready: 1}").await;
    for (other, seen) in [
        (current.clone(), 5),
        (report(4, "{seen: {at: 2}}").await, 4),
        (report(5, "{seen: {at: 1}}").await, 4),
        (report(5, "{}").await, 4),
        (report(5, "null").await, 4),
        ("null".into(), 4),
    ] {
        let template = rules
            .patched(&request("seen: {at: 4}", &format!("{current}, {other}")))
            .await;
        assert_eq!(template["status"]["seen"]["at"], seen, "{other}");
    }
    let cases = [
        ["", &format!("{current}, {{}}"), "seen: {at: 0}, ready: 1"],
        ["seen: {at: 4}", "", "seen: {at: 4}, ready: 0"],
    ];
    gives(&rules, &cases).await;
}

#[tokio::test]
async fn all_and_agreed_need_every_member_and_in_a_list_those_that_have_the_item() {
    let rules = Rules::new("aggregate: {up: all, deep.v: agreed, 'routes[a,b].up': all}").await;
    let cases = [
        ["", "{up: true}, {up: true}", "up: true"],
        ["", "{up: true}, {}", "up: false"],
        ["", "{up: true}, null", "up: false"],
        ["up: true", "{}, {}", "up: false"],
        ["up: true, deep: {v: 1}", "null", "up: true, deep: {v: 1}"],
        [
            "",
            "{deep: {v: [1]}}, {deep: {v: [1]}}",
            "up: false, deep: {v: [1]}",
        ],
        [
            "deep: {v: 1}",
            "{deep: {v: 1}}, {deep: {v: 2}}",
            "up: false, deep: {}",
        ],
        [
            "deep: {v: 1, w: 1}",
            "{deep: {v: 1}}, null",
            "up: false, deep: {w: 1}",
        ],
        ["deep: {v: 1}", "{}", "up: false"],
        [
            "routes: [{a: 1, note: kept}]",
            "{routes: [{a: 1, b: 1, up: true}, {a: 1, b: 2, up: true}]}, \
             {routes: [{a: 1, b: 2}, {a: 1, up: true}]}, null",
            "up: false, routes: [{a: 1, b: 1, up: true}, {a: 1, b: 2, up: false}, \
             {a: 1, note: kept, up: true}]",
        ],
    ];
    gives(&rules, &cases).await;
}

#[tokio::test]
async fn a_sum_takes_quantities_and_can_leave_a_field_out() {
    let rules = Rules::new("aggregate: {size: sum, few: {sum: {omitUnreported: true}}}").await;
    let cases = [
        ["", "{size: 1Gi}, {size: 512Mi}", "size: 1536Mi"],
        [
            "",
            "{size: 1}, {size: 500m}, {few: 0}",
            "size: 1500m, few: 0",
        ],
        ["", "{size: 1Ki}, {size: '1024'}", "size: '2048'"],
        ["", "{size: '1024'}, {size: 1Ki}", "size: '2048'"],
        ["size: 1Gi, few: 2", "{}", "size: '0'"],
        ["few: 2", "null", "size: 0, few: 2"],
    ];
    gives(&rules, &cases).await;
    let wanted = "m2: size is a string, not a number or a quantity";
    rules
        .fails(&request("", "{size: 1}, {size: 1GB}"), wanted)
        .await;
}

#[tokio::test]
async fn unlisted_phases_rank_at_the_star_in_any_order_of_members() {
    let rules = Rules::new("aggregate: {phase: {worst: [Failed, '*', Running]}}").await;
    let cases = [
        ["", "{phase: Odd}, {phase: Failed}", "phase: Failed"],
        ["", "{phase: Running}, {phase: Odd}", "phase: Odd"],
        ["", "{phase: Odd}, {phase: New}", "phase: New"],
        ["", "{phase: New}, {phase: Odd}", "phase: New"],
        ["", "{phase: ''}, {phase: Running}", "phase: Running"],
    ];
    gives(&rules, &cases).await;
}

#[tokio::test]
async fn a_star_stands_for_what_no_other_rule_names() {
    let rules = Rules::new(
        "aggregate: {'*': sum, phase: first, a.*: max, a.low: min, b.x: first, \
         'c.*.up': max, 'pools[name].id': first, 'slots[*]': max}",
    );
    let cases = [
        [
            "gone: 1",
            "{up: 1, phase: A}, {up: 2, m: 1}",
            "up: 3, m: 1, phase: A",
        ],
        ["gone: 1", "null", "gone: 1"],
        [
            "a: {gone: 1}",
            "{a: {p: 1, low: 1}}, {a: {p: 2, low: 2}}",
            "a: {p: 2, low: 1}",
        ],
        ["a: {gone: 1}, c: {gone: {up: 1}}", "{up: 1}", "up: 1"],
        ["", "{b: {x: s, z: 1}}, {b: {z: 2}}", "b: {x: s, z: 3}"],
        [
            "",
            "{c: {k: {up: 1, m: 1}}}, {c: {k: {up: 2, m: 2}}}",
            "c: {k: {up: 2, m: 3}}",
        ],
        [
            "",
            "{pools: [{name: p, id: s, up: 1}], slots: [1]}, {pools: [{name: p, up: 2}], slots: [2]}",
            "pools: [{name: p, id: s, up: 3}], slots: [2]",
        ],
        [
            "",
            "{up: 1, generation: 2, resourceTemplateGeneration: 5}",
            "up: 1",
        ],
    ];
    let rules = rules.await;
    gives(&rules, &cases).await;
    let wanted = "aggregating status.*: m1: note is a string";
    rules.fails(&request("", "{note: a}"), wanted).await;
}

#[tokio::test]
async fn the_manifest_can_overrule_a_types_polarity() {
    let rules = "aggregate: {c: {conditions: {trueWins: [Active], falseWins: [Paused]}}}";
    let member = |status| {
        format!(
            "{{c: [{{type: Active, status: '{status}'}}, {{type: Paused, status: '{status}'}}]}}"
        )
    };
    let cases = [
        [
            "",
            &format!("{}, {}", member("True"), member("False")),
            "c: [{type: Active, status: 'True', message: m1=}, {type: Paused, status: 'False', message: m2=}]",
        ],
        [
            "",
            &format!("{}, null", member("True")),
            "c: [{type: Active, status: 'True', message: m1=}, \
             {type: Paused, status: Unknown, reason: MemberNotReporting, message: m2=no status yet}]",
        ],
    ];
    gives(&Rules::new(rules).await, &cases).await;
}

#[tokio::test]
async fn a_value_can_be_computed() {
    let rules = r#"
aggregate:
  mean: {cel: "values.size() == 0 ? optional.none() : optional.of(values.sum() / values.size())"}
  waiting: {cel: "members.filter(m, !has(m.status)).map(m, m.name + '/' + self.metadata.name)"}
"#;
    let rules = Rules::new(rules).await;
    let cases = [
        [
            "",
            "{mean: 2}, null, {mean: 6}",
            "mean: 4, waiting: [m2/one]",
        ],
        ["mean: 4", "{}", "waiting: []"],
        ["mean: 4", "null", "mean: 4"],
    ];
    gives(&rules, &cases).await;
    let wanted = "aggregating status.mean: the expression found string";
    rules.fails(&request("", "{mean: a}"), wanted).await;
}

#[tokio::test]
async fn a_member_can_be_made_to_report_its_whole_status() {
    let rules = Rules::new("{status: whole, aggregate: {ready: sum}}").await;
    let job =
        thing("{apiVersion: batch/v1, kind: Job, metadata: {generation: 2}, status: {ready: 1}}");
    let response = rules.answer(&calls::request("InterpretStatus", job)).await;
    assert_eq!(response["rawStatus"], json!({"ready": 1}));
}
