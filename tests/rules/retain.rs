use serde_json::Value;

use crate::fixtures::{Rules, retain_request, thing, yaml};

const LISTS: &str = "
retain:
  - path: spec.named[name].value
  - path: spec.ordered[*].value
  - path: spec.whole[id]
  - path: spec.nested[name].inner[name].value
  - {path: spec.soft.value, unlessSet: true}
";

fn request(ours: &str, theirs: &str) -> Value {
    let [ours, theirs] = [ours, theirs].map(|spec| thing(&format!("spec: {{{spec}}}")));
    retain_request(ours, theirs)
}

#[tokio::test]
async fn items_are_paired_and_never_added_removed_or_moved() {
    let rules = Rules::new(LISTS).await;
    // The template's spec, the member's, and the result if it is not the template's.
    for [ours, theirs, wanted] in [
        ["", "named: [{name: a, value: 1}]", ""],
        ["named: []", "named: [{name: a, value: 1}]", ""],
        [
            "named: [{name: a, value: 1}]",
            "named: [{name: b, value: 2}]",
            "",
        ],
        [
            "named: [{name: a, value: 1}]",
            "named: [{name: a, value: null}]",
            "",
        ],
        ["named: [{name: 1}]", "named: [{name: '1', value: 2}]", ""],
        ["named: [{}, {}]", "named: [{value: 1}, {value: 2}]", ""],
        ["named: [{}]", "named: [{name: a, value: 1}]", ""],
        ["named: [{}]", "named: [{value: 1}]", "named: [{value: 1}]"],
        [
            "named: [{name: a}, {name: b}, {name: a}]",
            "named: [{name: a, value: 1}, {name: a, value: 2}]",
            "named: [{name: a, value: 1}, {name: b}, {name: a, value: 2}]",
        ],
        [
            "ordered: [{}, {}]",
            "ordered: [{value: 1}]",
            "ordered: [{value: 1}, {}]",
        ],
        [
            "ordered: [{}]",
            "ordered: [{value: 1}, {value: 2}]",
            "ordered: [{value: 1}]",
        ],
        [
            "whole: [{id: 1, a: 1}, {id: 2}]",
            "whole: [{id: 3}, {id: 1, b: 2}]",
            "whole: [{id: 1, b: 2}, {id: 2}]",
        ],
        [
            "nested: [{name: a, inner: [{name: x}]}, {name: b}]",
            "nested: [{name: b, inner: [{name: x, value: 1}]}, {name: a, inner: [{name: x, value: 2}]}]",
            "nested: [{name: a, inner: [{name: x, value: 2}]}, {name: b}]",
        ],
        ["soft: {value: 0}", "soft: {value: 1}", ""],
        ["", "soft: {}", ""],
        ["", "soft: {value: {}}", "soft: {value: {}}"],
    ] {
        let wanted = if wanted.is_empty() { ours } else { wanted };
        let retained = rules.patched(&request(ours, theirs)).await;
        assert_eq!(
            retained["spec"],
            yaml(&format!("{{{wanted}}}")),
            "{ours} with {theirs}"
        );
    }
}

#[tokio::test]
async fn a_wrong_type_or_a_doubtful_pair_fails_and_names_the_path() {
    let rules = Rules::new(LISTS).await;
    for [ours, theirs, wanted] in [
        [
            "named: []",
            "named: {}",
            "retaining spec.named[name].value: the member's copy: spec.named is a map, not a list",
        ],
        [
            "named: text",
            "named: []",
            "value: spec.named is a string, not a list",
        ],
        [
            "named: [3]",
            "named: []",
            "spec.named[0] is a number, not a map",
        ],
        [
            "ordered: [{}]",
            "ordered: [[]]",
            "copy: spec.ordered[0] is a list, not a map",
        ],
        [
            "soft: 1",
            "soft: {value: 1}",
            "value: spec.soft is a number, not a map",
        ],
        [
            "named: [{name: a}]",
            "named: [{name: a, value: 1}, {name: a, value: 2}]",
            "spec.named[0] cannot be paired: its name is on 1 of the template's items and 2 of the member's",
        ],
    ] {
        rules.fails(&request(ours, theirs), wanted).await;
    }
}

#[tokio::test]
async fn when_selects_as_kubernetes_does_by_the_labels_that_the_template_came_with() {
    let rules = Rules::new(
        "
retain:
  - path: metadata.labels.tier
  - {path: spec.always, when: {}}
  - {path: spec.both, when: {matchLabels: {tier: web, zone: a}}}
  - {path: spec.in, when: {matchExpressions: [{key: tier, operator: In, values: [web, db]}]}}
  - {path: spec.notIn, when: {matchExpressions: [{key: tier, operator: NotIn, values: [web]}]}}
  - {path: spec.exists, when: {matchExpressions: [{key: tier, operator: Exists}]}}
  - {path: spec.absent, when: {matchExpressions: [{key: tier, operator: DoesNotExist}]}}
",
    )
    .await;
    let theirs = thing(
        "{metadata: {labels: {tier: web}}, spec: {always: 1, both: 1, in: 1, notIn: 1, exists: 1, absent: 1}}",
    );
    for (labels, wanted) in [
        ("null", "{always: 1, notIn: 1, absent: 1}"),
        ("{tier: ''}", "{always: 1, notIn: 1, exists: 1}"),
        (
            "{tier: db, zone: a}",
            "{always: 1, in: 1, notIn: 1, exists: 1}",
        ),
        (
            "{tier: web, zone: a}",
            "{always: 1, both: 1, in: 1, exists: 1}",
        ),
    ] {
        let ours = thing(&format!("metadata: {{labels: {labels}}}"));
        let retained = rules.patched(&retain_request(ours, theirs.clone())).await;
        assert_eq!(retained["spec"], yaml(wanted), "{labels}");
    }
}

#[tokio::test]
async fn a_wildcard_target_keeps_each_kinds_native_retention() {
    let rules = Rules::new(LISTS).await;
    for (kind, wanted) in [
        ("apiVersion: v1, kind: Service", "{clusterIP: 192.0.2.9}"),
        (
            "apiVersion: v1, kind: PersistentVolumeClaim",
            "{volumeName: pv}",
        ),
        ("apiVersion: serving.knative.dev/v1, kind: Service", "{}"),
    ] {
        let [ours, theirs] = ["", "clusterIP: 192.0.2.9, volumeName: pv"]
            .map(|spec| thing(&format!("{{{kind}, spec: {{{spec}}}}}")));
        let retained = rules.patched(&retain_request(ours, theirs)).await;
        assert_eq!(retained["spec"], yaml(wanted), "{kind}");
    }
}
