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
