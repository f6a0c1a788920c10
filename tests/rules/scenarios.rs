use serde_json::Value;

use crate::support::{self, Host, calls};

async fn passes(scenario: &str) {
    let folder = support::path("tests/data/scenarios").join(scenario);
    let host = Host::serve(&folder).await;
    let mut all = calls::read(folder.join("calls.jsonl"));
    for call in &mut all {
        if let Some(allowed) = call.expect.remove("conditions") {
            let object = calls::patched(&call.request, &host.call(&call.request).await);
            has_conditions(&call.name, &object, &allowed);
        }
    }
    host.passes(all).await;
}

/// Each type has one of the statuses that are listed for it, where null is absent.
fn has_conditions(name: &str, object: &Value, allowed: &Value) {
    for (type_, statuses) in allowed.as_object().unwrap() {
        let conditions = object["status"]["conditions"]
            .as_array()
            .into_iter()
            .flatten();
        let mut found = conditions.filter(|condition| condition["type"] == *type_);
        let status = found.next().map_or(&Value::Null, |found| &found["status"]);
        let is_allowed = statuses.as_array().unwrap().contains(status);
        assert!(
            is_allowed && found.next().is_none(),
            "{name}: {type_} in {object}"
        );
    }
}

#[tokio::test]
async fn a_member_keeps_the_fields_that_it_owns() {
    passes("retain-fields").await;
}

#[tokio::test]
async fn the_members_statuses_become_the_templates() {
    passes("aggregate-status").await;
}

#[tokio::test]
async fn references_travel_within_their_namespace() {
    passes("dependencies").await;
}

#[tokio::test]
async fn one_members_trouble_shows_in_the_template() {
    passes("member-trouble").await;
}

#[tokio::test]
async fn rules_say_what_operators_need() {
    passes("rules-reach").await;
}
