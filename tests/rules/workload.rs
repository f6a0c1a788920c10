//! `replicas` and `health`. The crate's own tests try many more expressions.

use crate::fixtures::{Rules, thing, yaml};
use crate::support::calls::request;

const RULES: &str = r#"
replicas: {path: 'spec["pool.size"].count'}
health: >
  self.?status.conditions.orValue([]).exists(c, c.type.matches('^Read(y|ied)$') &&
    timestamp(c.since) < timestamp('2026-01-01T00:00:00Z')) && self.spec.level > 1
"#;

#[tokio::test]
async fn a_count_is_read_and_revised_and_never_guessed() {
    let rules = Rules::new(RULES).await;
    let counted = |count: &str| thing(&format!("spec: {{pool.size: {{count: {count}}}}}"));
    let response = rules
        .answer(&request("InterpretReplica", counted("3")))
        .await;
    assert_eq!(response["replicas"], 3);
    assert!(response["replicaRequirements"].is_null());

    let mut revise = request("ReviseReplica", thing("{}"));
    revise["replicas"] = 2.into();
    assert_eq!(rules.patched(&revise).await, counted("2"));

    for (operation, count, wanted) in [
        ("InterpretReplica", "null", "is missing"),
        ("InterpretReplica", "-1", "is not a count"),
        ("InterpretReplica", "1.5", "is a number, not a whole number"),
        ("ReviseReplica", "50%", "is a string, not a whole number"),
    ] {
        let wanted = format!(r#"spec["pool.size"].count {wanted}"#);
        rules
            .fails(&request(operation, counted(count)), &wanted)
            .await;
    }
}

#[tokio::test]
async fn health_is_judged_in_the_sandbox_and_a_failure_quotes_no_value() {
    let rules = Rules::new(RULES).await;
    let health = |since: &str, level: &str| {
        let mut object = thing(&format!("spec: {{level: {level}}}"));
        object["status"] = yaml(&format!("conditions: [{{type: Ready, since: '{since}'}}]"));
        request("InterpretHealth", object)
    };
    let (early, late) = ("2025-06-01T00:00:00Z", "2026-06-01T00:00:00Z");
    assert_eq!(rules.answer(&health(early, "2")).await["healthy"], true);
    assert_eq!(rules.answer(&health(late, "2")).await["healthy"], false);
    let bare = request("InterpretHealth", thing("{}"));
    assert_eq!(rules.answer(&bare).await["healthy"], false);

    for (request, wanted) in [
        (health(early, "hunter2"), "spec.level is a string"),
        (health("hunter2", "2"), "timestamp()"),
    ] {
        let message = rules.host.failure(&request).await;
        assert!(
            message.contains(wanted) && !message.contains("hunter2"),
            "{message}"
        );
    }
}

#[tokio::test]
async fn the_deepest_expression_that_loads_also_runs() {
    let sum = format!("health: self.spec.count{} == 99", " + 1".repeat(97));
    let rules = Rules::new(&sum).await;
    let response = rules
        .answer(&request("InterpretHealth", thing("spec: {count: 2}")))
        .await;
    assert_eq!(response["healthy"], true);
}

#[tokio::test]
async fn the_deepest_nest_of_macros_that_loads_also_runs() {
    let nest = |depth| {
        format!(
            "{}self.spec.fine{}",
            "[1].all(i, v, ".repeat(depth),
            ")".repeat(depth)
        )
    };
    let chain = ".optMap(x, x)".repeat(92);
    let rules = format!("health: '{} && self.?spec.fine{chain}.value()'", nest(24));
    let rules = Rules::new(&rules).await;
    let call = request("InterpretHealth", thing("spec: {fine: true}"));
    assert_eq!(rules.answer(&call).await["healthy"], true);
}

#[tokio::test]
async fn only_the_hooks_that_a_config_defines_are_served() {
    let rules = Rules::new(RULES).await;
    for operation in [
        "Retain",
        "AggregateStatus",
        "InterpretStatus",
        "InterpretDependency",
        "InterpretComponent",
    ] {
        rules
            .fails(&request(operation, thing("{}")), "no plugin")
            .await;
    }
}

#[tokio::test]
async fn each_part_of_a_pods_needs_can_have_a_path_of_its_own() {
    let rules = "replicas: {path: spec.size, default: 2, podTemplate: spec.template, \
                 resources: spec.needs, affinity: spec.near, tolerations: spec.bears}";
    let rules = Rules::new(rules).await;
    let call = |spec: &str| request("InterpretReplica", thing(&format!("spec: {{{spec}}}")));
    let template =
        "template: {spec: {nodeSelector: {a: b}, containers: [{resources: {requests: {cpu: 1}}}]}}";
    let terms = "{nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}";
    let required = format!("{{requiredDuringSchedulingIgnoredDuringExecution: {terms}}}");
    for (spec, count, wanted) in [
        ("size: 0".into(), 0, "null".into()),
        (
            template.into(),
            2,
            "{resourceRequest: {cpu: '1'}, nodeClaim: {nodeSelector: {a: b}}}".into(),
        ),
        (
            format!("{template}, needs: {{limits: {{memory: 1Gi}}}}"),
            2,
            "{resourceRequest: {memory: 1Gi}, nodeClaim: {nodeSelector: {a: b}}}".into(),
        ),
        (
            "needs: {cpu: 500m}".into(),
            2,
            "{resourceRequest: {cpu: 500m}}".into(),
        ),
        (
            format!("near: {{nodeAffinity: {required}}}, bears: [{{key: a}}]"),
            2,
            format!("{{nodeClaim: {{hardNodeAffinity: {terms}, tolerations: [{{key: a}}]}}}}"),
        ),
    ] {
        let response = rules.answer(&call(&spec)).await;
        assert_eq!(response["replicas"], count, "{spec}");
        let found = serde_json::json!([response["replicaRequirements"]]);
        assert_eq!(found, yaml(&format!("[{wanted}]")), "{spec}");
    }
    for (spec, wanted) in [
        ("needs: {cores: 2}", "spec.needs has none of requests"),
        ("needs: {cpu: many}", "spec.needs does not fit a pod's spec"),
        ("bears: {key: a}", "spec.bears does not fit a pod's spec"),
        (&format!("near: {required}"), "spec.near is a node affinity"),
    ] {
        rules.fails(&call(spec), wanted).await;
    }
}

#[tokio::test]
async fn components_are_named_by_the_rule_by_a_field_or_by_their_key() {
    let rules = "
components:
  - {name: head, each: spec.head, default: 1, resources: resources}
  - {each: 'spec.groups[*]', nameFrom: id, path: size}
  - {each: spec.roles.*, path: size, default: 3}
";
    let rules = Rules::new(rules).await;
    let call = |spec: &str| request("InterpretComponent", thing(&format!("spec: {{{spec}}}")));
    let spec = "head: {resources: {cpu: 1}}, groups: [{id: a, size: 2}], roles: {b: {}}";
    let wanted = "[{name: head, replicas: 1, replicaRequirements: {resourceRequest: {cpu: '1'}}}, \
                  {name: a, replicas: 2}, {name: b, replicas: 3}]";
    assert_eq!(rules.answer(&call(spec)).await["components"], yaml(wanted));
    for (spec, wanted) in [
        ("", "none of the components"),
        ("groups: [{id: a}]", "spec.groups[0].size is missing"),
        (
            "groups: [{size: 1}]",
            "spec.groups[0] is a component without a name",
        ),
        (
            "head: {}, roles: {head: {}}",
            "spec.roles.head is a component without a name of its own",
        ),
    ] {
        rules.fails(&call(spec), wanted).await;
    }
}
