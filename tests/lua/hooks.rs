//! What each hook is given, and what is made of its result.

use serde_json::{Value, json};

use crate::fixtures::{case, choice, config, serve, widget};
use crate::support::calls::{self, Call};

/// Runs bodies of one hook's function. Each has what is expected, as in a file of calls.
async fn check(
    key: &str,
    function: &str,
    request: impl Fn(usize) -> Value,
    cases: &[(&str, Value)],
) {
    let script = choice(function, cases.iter().map(|(body, _)| *body));
    let (host, _folder) = serve(&config(key, &script)).await;
    let calls = cases
        .iter()
        .enumerate()
        .map(|(index, (body, expect))| Call {
            name: (*body).into(),
            request: request(index),
            expect: expect.as_object().unwrap().clone(),
        });
    host.passes(calls).await;
}

fn plain(operation: &str) -> impl Fn(usize) -> Value {
    move |index| case(operation, index, &json!({"replicas": 3, "selector": {}}))
}

#[tokio::test]
async fn health_is_a_boolean() {
    check(
        "healthInterpretation",
        "InterpretHealth",
        plain("InterpretHealth"),
        &[
            ("return object.spec.replicas == 3", json!({"healthy": true})),
            ("return false", json!({"healthy": false})),
            ("", json!({"failure": "it returned nil, not a boolean"})),
            (
                "return 'true'",
                json!({"failure": "it returned a string, not a boolean"}),
            ),
        ],
    )
    .await;
}

#[tokio::test]
async fn a_reflected_status_is_a_table() {
    check(
        "statusReflection",
        "ReflectStatus",
        plain("InterpretStatus"),
        &[
            (
                "return {n = object.spec.replicas}",
                json!({"rawStatus": {"n": 3}}),
            ),
            ("return {}", json!({"rawStatus": {}})),
            (
                "return nil",
                json!({"failure": "it returned nil, not a table"}),
            ),
            ("return {1}", json!({"failure": "status"})),
        ],
    )
    .await;
}

#[tokio::test]
async fn replicas_are_a_count_and_requirements() {
    let needs = json!({
        "resourceRequest": {"cpu": "500m", "Name": "1Gi"},
        "nodeClaim": {
            "nodeSelector": {"Kind": "fast"},
            "tolerations": [{"key": "k", "tolerationSeconds": 5}],
            "hardNodeAffinity": {"nodeSelectorTerms": [{"matchFields": [{"key": "n", "operator": "Exists"}]}]},
        },
        "namespace": "shop",
        "priorityClassName": "high",
    });
    check("replicaResource", "GetReplicas", plain("InterpretReplica"), &[
        ("return object.spec.replicas", json!({"replicas": 3, "replicaRequirements": null})),
        ("return 2.9, {}", json!({"replicas": 2})),
        ("return 1, {resourceRequest = {cpu = 0.5, Name = '1Gi'}, namespace = 'shop', PriorityClassName = 'high', unknown = 1,
            NodeClaim = {nodeSelector = {Kind = 'fast'}, tolerations = {{Key = 'k', tolerationSeconds = 5}},
              hardNodeAffinity = {nodeSelectorTerms = {{matchFields = {{key = 'n', operator = 'Exists', values = {}}}}}}}}",
            json!({"replicas": 1, "replicaRequirements": needs})),
        ("return '3'", json!({"failure": "it returned a string, not a number"})),
        ("return -1", json!({"failure": "a count that is not from 0"})),
        ("return 2^31", json!({"failure": "a count that is not from 0"})),
        ("return 0/0", json!({"failure": "a count that is not from 0"})),
        ("return 1, 'cpu'", json!({"failure": "not a table of requirements or nil"})),
        ("return 1, {resourceRequest = {cpu = 'much'}}", json!({"failure": "resourceRequest.cpu is a string, not a quantity"})),
    ]).await;
}

#[tokio::test]
async fn components_are_a_list_or_nil() {
    let two = json!([
        {"name": "a", "replicas": 2, "replicaRequirements": {"resourceRequest": {"cpu": "1"}}},
        {"name": "b", "replicas": 0},
    ]);
    check("componentResource", "GetComponents", plain("InterpretComponent"), &[
        ("return {{name = 'a', replicas = 2, replicaRequirements = {resourceRequest = {cpu = 1}}}, {name = 'b'}}", json!({"components": two})),
        ("return nil", json!({"components": []})),
        ("return {}", json!({"components": []})),
        ("return {name = 'a'}", json!({"failure": "is a map, not a list"})),
        ("return {{name = 'a', replicas = 1.5}}", json!({"failure": "[0].replicas is a number, not a whole number"})),
    ]).await;
}

#[tokio::test]
async fn dependencies_are_a_list_of_references() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "namespace": "shop", "name": "a"});
    let selected = json!({"apiVersion": "v1", "kind": "Secret", "namespace": "shop", "labelSelector": {"matchLabels": {"Name": "x"}}});
    check("dependencyInterpretation", "GetDependencies", plain("InterpretDependency"), &[
        ("local a = {APIVersion = 'v1', Kind = 'Secret', namespace = 'shop', name = 'a'} return {a, a}", json!({"dependencies": [secret]})),
        ("return {{apiVersion = 'v1', kind = 'Secret', namespace = 'shop', labelSelector = {matchLabels = {Name = 'x'}}}}", json!({"dependencies": [selected]})),
        ("return {}", json!({"dependencies": []})),
        ("return nil", json!({"failure": "it returned nil, not a table"})),
        ("return {{kind = 'Secret', name = 'a'}}", json!({"failure": "no apiVersion"})),
        ("return {{apiVersion = 'v1', kind = 'Secret', name = 1}}", json!({"failure": "[0].name is a number, not a string"})),
        // If this selector were kept, it would select every Secret.
        ("return {{apiVersion = 'v1', kind = 'Secret', labelSelector = object.spec.selector}}", json!({"failure": "neither a name nor a label selector"})),
    ]).await;
}

#[tokio::test]
async fn a_revision_is_the_whole_object() {
    let request = |index| {
        let mut request = plain("ReviseReplica")(index);
        request["replicas"] = 7.into();
        request
    };
    let mut revised = request(0)["object"].take();
    revised["spec"]["replicas"] = 7.into();
    check(
        "replicaRevision",
        "ReviseReplica",
        request,
        &[
            (
                "object.spec.replicas = other return object",
                json!({"object": revised}),
            ),
            (
                "object.spec.replicas = 3 return object",
                json!({"noPatch": true}),
            ),
            (
                "object.spec.replicas = other",
                json!({"failure": "it returned nil, not a table"}),
            ),
            (
                "return object.spec",
                json!({"failure": "return the whole object"}),
            ),
        ],
    )
    .await;
}

#[tokio::test]
async fn aggregation_sees_the_members_and_changes_only_the_status() {
    let members = json!([
        {"clusterName": "east", "status": {"ready": 2}, "applied": true, "health": "Healthy"},
        {"clusterName": "west", "appliedMessage": "quota"},
    ]);
    let request = |index| {
        let mut request = plain("AggregateStatus")(index);
        request["object"]["status"] = json!({"old": 1});
        if index > 0 {
            request["aggregatedStatus"] = members.clone();
        }
        request
    };
    check(
        "statusAggregation",
        "AggregateStatus",
        request,
        &[
            (
                "object.status.items = type(other) return object",
                json!({"status": {"old": 1, "items": "nil"}}),
            ),
            (
                "object.status = {items = other} return object",
                json!({"status": {"items": members}}),
            ),
            ("object.spec = nil return object", json!({"noPatch": true})),
            ("object.status = nil return object", json!({"status": {}})),
            (
                "return object.status",
                json!({"failure": "return the whole object"}),
            ),
            (
                "object.status.l = {{f = print}} return object",
                json!({"failure": "cannot encode function to JSON, at status.l[1].f"}),
            ),
        ],
    )
    .await;
}

#[tokio::test]
async fn a_hook_without_a_script_is_not_offered() {
    let (host, _folder) = serve(&json!({
        "healthInterpretation": {"luaScript": "\u{feff}-- saved on Windows\r\nfunction InterpretHealth()\r\nreturn true\r\nend\r\n"},
        "retention": {"luaScript": ""},
        "statusReflection": null,
    }))
    .await;
    let request = |operation| calls::request(operation, widget(json!({})));
    assert_eq!(
        host.call(&request("InterpretHealth")).await["healthy"],
        true
    );
    for operation in ["Retain", "InterpretStatus", "InterpretReplica"] {
        let message = host.failure(&request(operation)).await;
        assert!(message.contains("no plugin"), "{message}");
    }
}
