use serde_json::{Value, json};

use crate::fixtures::{Rules, aggregate_request, thing, yaml};
use crate::support::calls;

const VALUES: &str = "
aggregate:
  least: min
  most: max
  every: all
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
        [
            "",
            "{every: true, some: true}, {every: false, some: false}",
            "every: false, some: true",
        ],
        [
            "",
            "{every: true, some: false}, {}",
            "every: true, some: false",
        ],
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
async fn with_nothing_to_combine_a_field_is_kept_and_no_status_is_made() {
    let rules = Rules::new(VALUES).await;
    let full = "least: 1, most: 2, every: false, some: true, one: {part: 1}, set: [a], phase: Odd, \
                conditions: [{type: Ready}], slots: [{used: true}]";
    gives(&rules, &[[full, "", full], [full, "null, {}", full]]).await;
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
            "{}",
            "pools: [{name: a, ready: 0, since: 7}]",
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
            "{every: false}, {every: 'true'}",
            "m2: every is a string, not a boolean",
        ),
        ("{set: {}}", "m1: set is a map, not a list"),
        (
            "{phase: Odd}",
            r#"m1: phase is none of ["Failed","Running"]"#,
        ),
        ("{conditions: [{}]}", "m1: conditions[0].type is missing"),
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
