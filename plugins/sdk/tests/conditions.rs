use wasmada_sdk::prelude::*;

fn member(cluster: &str, conditions: &[[&str; 4]]) -> Member {
    let condition = |[type_, status, message, time]: &[&str; 4]| {
        object! {
            "type" => *type_, "status" => *status, "reason" => format!("Is{status}"),
            "message" => *message, "lastTransitionTime" => *time, "observedGeneration" => 7,
        }
    };
    let conditions: Json = conditions.iter().map(condition).collect();
    Member::new(cluster, object! { "a" => object! { "b" => conditions } })
}

fn merged(template: &Json, members: &[Member]) -> Result<Option<Json>> {
    let mut status = Aggregation::new(template, members);
    status.merge_conditions("a.b")?;
    Ok(status.finish())
}

fn three() -> [Member; 3] {
    [
        member(
            "x",
            &[
                ["Ready", "False", "no", "1"],
                ["Degraded", "False", "", "1"],
            ],
        ),
        member(
            "y",
            &[
                ["Degraded", "True", "slow", "2"],
                ["Ready", "True", "ok", "9"],
            ],
        ),
        member(
            "z",
            &[
                ["Ready", "False", "never", "3"],
                ["Degraded", "Unknown", "", "3"],
            ],
        ),
    ]
}

#[test]
fn the_worst_status_of_each_type_wins_and_names_its_clusters() {
    let wanted = r#"{"a": {"b": [
        {"type": "Degraded", "status": "True", "reason": "IsTrue", "message": "y=slow", "lastTransitionTime": "2"},
        {"type": "Ready", "status": "False", "reason": "IsFalse", "message": "x=no, z=never", "lastTransitionTime": "3"}
    ]}}"#;
    assert_eq!(merged(&Json::Null, &three()), wanted.parse().map(Some));
}

#[test]
fn merging_again_in_any_order_changes_nothing() {
    let mut members = three();
    let template = object! { "status" => merged(&Json::Null, &members).unwrap() };
    for step in 0..6 {
        members.swap(step % 2, 2);
        assert_eq!(merged(&template, &members), Ok(None));
    }
    assert_eq!(merged(&template, &[Member::default()]), Ok(None));
}

#[test]
fn a_message_stays_within_what_the_api_server_accepts() {
    let long = "é".repeat(10_000);
    let members = ["x", "y"].map(|name| member(name, &[["Ready", "False", &long, "1"]]));
    let status = merged(&Json::Null, &members).unwrap().unwrap();
    let condition = status.at("a.b").items().unwrap().next().unwrap();
    let message = condition.at("message").str().unwrap().unwrap();
    assert!(message.len() <= 32_768 && message.ends_with("é..."));
}

#[test]
fn a_condition_without_a_type_fails_and_names_its_place() {
    let member = Member::new(
        "x",
        r#"{"a": {"b": [{"status": "True"}]}}"#.parse().unwrap(),
    );
    let error = merged(&Json::Null, &[member]).unwrap_err();
    assert_eq!(error.to_string(), "x: a.b[0].type is missing");
}
