use wasmada_sdk::prelude::*;
use wasmada_sdk::retention;

/// An object of a kind such as `v1 Pod`. Its fields are JSON, with `'` for `"`.
fn object(kind: &str, fields: &str) -> Json {
    let mut object: Json = format!("{{{fields}}}").replace('\'', "\"").parse().unwrap();
    let (api_version, kind) = kind.split_once(' ').unwrap();
    object.set("apiVersion", api_version).unwrap();
    object.set("kind", kind).unwrap();
    object
}

fn retained(kind: &str, desired: &str, observed: &str) -> Result<Json> {
    let (mut desired, observed) = (object(kind, desired), object(kind, observed));
    retention::native(&mut desired, &observed)?;
    let once = desired.clone();
    retention::native(&mut desired, &observed)?;
    assert_eq!(desired, once, "retaining again changed it");
    Ok(desired)
}

#[track_caller]
fn gives(kind: &str, desired: &str, observed: &str, wanted: &str) {
    assert_eq!(retained(kind, desired, observed), Ok(object(kind, wanted)));
}

#[track_caller]
fn keeps(kind: &str, desired: &str, observed: &str) {
    gives(kind, desired, observed, desired);
}

#[test]
fn a_deployment_keeps_its_replicas_only_if_the_template_asks() {
    let spec = |label: &str, count: u8| {
        format!(
            "'metadata': {{'labels': {{'resourcetemplate.karmada.io/retain-replicas': '{label}'}}}}, \
             'spec': {{'replicas': {count}}}"
        )
    };
    let kind = "apps/v1 Deployment";
    gives(
        kind,
        &spec("true", 2),
        "'spec': {'replicas': 0}",
        &spec("true", 0),
    );
    keeps(kind, &spec("false", 2), &spec("true", 0));
    keeps("apps/v1 StatefulSet", &spec("true", 2), &spec("true", 0));
    let error = retained(kind, &spec("true", 2), "").unwrap_err();
    assert_eq!(
        error.to_string(),
        "the member's copy: spec.replicas is missing"
    );
}

#[test]
fn a_service_keeps_what_was_allocated() {
    gives(
        "v1 Service",
        "'spec': {'clusterIP': '192.0.2.1'}",
        "'spec': {'clusterIP': 'None', 'clusterIPs': ['None'], 'healthCheckNodePort': 30001}",
        "'spec': {'clusterIP': 'None', 'healthCheckNodePort': 30001}",
    );
    keeps(
        "v1 Service",
        "'spec': {}",
        "'spec': {'clusterIP': '', 'healthCheckNodePort': 0}",
    );
    keeps(
        "example.io/v1 Service",
        "'spec': {}",
        "'spec': {'clusterIP': 'None'}",
    );
    let error = retained("v1 Service", "", "'spec': {'clusterIP': 1}").unwrap_err();
    assert_eq!(
        error.to_string(),
        "the member's copy: spec.clusterIP is a number, not a string"
    );
}

#[test]
fn a_claim_and_its_volume_stay_bound() {
    let (claim, volume) = (
        "'spec': {'volumeName': 'a'}",
        "'spec': {'claimRef': {'uid': 'b'}}",
    );
    gives("v1 PersistentVolumeClaim", "", claim, claim);
    keeps(
        "v1 PersistentVolumeClaim",
        claim,
        "'spec': {'volumeName': ''}",
    );
    gives(
        "v1 PersistentVolume",
        "'spec': {'claimRef': {'name': 'a'}}",
        volume,
        volume,
    );
    keeps("v1 PersistentVolume", volume, "'spec': {}");
}

#[test]
fn a_job_keeps_the_members_selector_and_pod_labels_whole() {
    let job = |labels: &str| {
        format!(
            "'spec': {{'selector': {{'matchLabels': {{{labels}}}}}, \
             'template': {{'metadata': {{'labels': {{{labels}}}}}}}}}"
        )
    };
    gives(
        "batch/v1 Job",
        &job("'a': '1'"),
        &job("'uid': '2'"),
        &job("'uid': '2'"),
    );
    keeps("batch/v1 Job", &job("'a': '1'"), "'spec': {}");
}

#[test]
fn only_a_token_secret_keeps_its_data() {
    let token = "'type': 'kubernetes.io/service-account-token'";
    let filled = format!("{token}, 'data': {{'token': 'YQ=='}}");
    gives(
        "v1 Secret",
        &format!("{token}, 'data': {{'old': ''}}"),
        &filled,
        &filled,
    );
    keeps("v1 Secret", &filled, token);
    keeps("v1 Secret", "'type': 'Opaque'", &filled);
}

#[test]
fn an_account_gains_the_members_secrets_after_its_own() {
    gives(
        "v1 ServiceAccount",
        "'secrets': [{'name': 'a'}]",
        "'secrets': [{'name': 'b'}, {'name': 'a', 'uid': '1'}, {'name': 'b'}], 'imagePullSecrets': [{'name': 'a'}]",
        "'secrets': [{'name': 'a'}, {'name': 'b'}], 'imagePullSecrets': [{'name': 'a'}]",
    );
    keeps("v1 ServiceAccount", "", "'secrets': []");
}

#[test]
fn a_pod_follows_the_member_even_where_it_has_nothing() {
    gives(
        "v1 Pod",
        "'spec': {'serviceAccountName': 'a', 'initContainers': [{'name': 'i', 'volumeMounts': [{'name': 'x'}]}], \
         'containers': [{'name': 'new', 'volumeMounts': [{'name': 'x'}]}, {'name': 'app', 'image': '2'}]}",
        "'spec': {'nodeName': 'n', 'volumes': [{'name': 'v'}], 'initContainers': [{'name': 'i'}], \
         'containers': [{'name': 'app', 'image': '1', 'volumeMounts': [{'name': 'v'}]}, {'name': 'injected'}]}",
        "'spec': {'nodeName': 'n', 'volumes': [{'name': 'v'}], 'initContainers': [{'name': 'i'}], \
         'containers': [{'name': 'new', 'volumeMounts': [{'name': 'x'}]}, \
         {'name': 'app', 'image': '2', 'volumeMounts': [{'name': 'v'}]}]}",
    );
}
