//! What Karmada is told of a reference into another namespace, under `Grant`.

use serde_json::{Value, json};

use crate::fixtures::{Folder, about_kind};
use crate::support::grants::{appliance, grant, plugin};
use crate::support::{self, Host, calls, eventually};

fn asking(owner: &str, disks: &[&str]) -> Value {
    calls::request("InterpretDependency", appliance(owner, disks))
}

async fn until_succeeds(host: &Host, request: &Value, wanted: bool) {
    let look = async || (host.call(request).await["successful"] == wanted).then_some(());
    eventually("the grants have changed", look).await;
}

#[tokio::test]
async fn a_granted_reference_is_left_out_and_any_other_fails_with_the_grant_that_it_needs() {
    let folder = Folder::new();
    let given = grant("vendor", json!({"namespace": "team-a"}));
    folder.write("all.yaml", format!("{}\n---\n{given}", plugin()));
    let host = Host::serve(&folder).await;
    let answer = host
        .call(&asking("team-a/shop", &["vendor/disk", "team-a/own"]))
        .await;
    let own =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "namespace": "team-a", "name": "own"});
    assert_eq!(answer["dependencies"], json!([own]));
    host.failure(&asking("team-a/shop", &["vendor/disk", "bank/key"]))
        .await;

    let stranger = asking("team-b/shop", &["vendor/disk"]);
    let message = host.failure(&stranger).await;
    folder.write("suggested.yaml", &message[message.find('{').unwrap()..]);
    until_succeeds(&host, &stranger, true).await;
    host.failure(&asking("team-b/shop", &["vendor/other"]))
        .await;

    // A file that cannot be read revokes nothing, and one that is removed does.
    folder.write("suggested.yaml", "spec: [");
    host.logged("suggested.yaml").await;
    assert_eq!(host.call(&stranger).await["successful"], true);
    std::fs::remove_file(folder.path("suggested.yaml")).unwrap();
    until_succeeds(&host, &stranger, false).await;
}

#[tokio::test]
async fn a_grant_does_nothing_for_a_plugin_that_does_not_ask_for_it() {
    let (folder, mut refusing) = (Folder::new(), plugin());
    refusing["spec"]["crossNamespaceDependencies"] = "Refuse".into();
    let given = grant("vendor", json!({"namespaceSelector": {}}));
    folder
        .write("plugin.yaml", refusing.to_string())
        .write("grant.yaml", given.to_string());
    let host = Host::serve(&folder).await;
    let message = host.failure(&asking("team-a/shop", &["vendor/disk"])).await;
    assert!(
        message.contains("crossNamespaceDependencies: Grant"),
        "{message}"
    );
}

#[tokio::test]
async fn no_form_of_reference_gets_more_than_is_granted() {
    // These plugins return the reference that they are given.
    let scenario = support::path("tests/data/scenarios/selectors/plugins.yaml");
    let mut echo = wasmada_core::yaml::documents(&std::fs::read_to_string(scenario).unwrap())
        .remove(0)
        .unwrap();
    echo["spec"]["crossNamespaceDependencies"] = "Grant".into();
    let mut given = grant(
        "vendor",
        json!({"namespaceSelector": {"matchLabels": {"tier": "gold"}}}),
    );
    given["spec"]["to"] = json!([
        {"apiVersion": "v1", "kind": "ConfigMap"},
        {"apiVersion": "v1", "kind": "Secret", "name": "login"},
        {"apiVersion": "v1", "kind": "Node"},
    ]);
    let shop = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"tier": "gold"}}});
    let folder = Folder::new();
    folder.write(
        "all.yaml",
        json!({"apiVersion": "v1", "kind": "List", "items": [echo, given, shop]}).to_string(),
    );
    let host = Host::serve(&folder).await;

    let all = json!({"matchLabels": {"a": "b"}});
    for (mut reference, failure) in [
        (
            json!({"kind": "Secret", "namespace": "vendor", "name": "login"}),
            None,
        ),
        (json!({"kind": "Secret", "name": "vendor/login"}), None),
        (
            json!({"kind": "ConfigMap", "namespace": "vendor", "labelSelector": all}),
            None,
        ),
        (
            json!({"kind": "Secret", "namespace": "vendor", "labelSelector": all}),
            Some("no DependencyGrant allows"),
        ),
        (
            json!({"kind": "Secret", "name": "vendor/key"}),
            Some("no DependencyGrant allows"),
        ),
        (
            json!({"kind": "ConfigMap", "labelSelector": all}),
            Some("in every namespace"),
        ),
        (
            json!({"kind": "ConfigMap", "namespace": "vendor", "name": "../bank/key"}),
            Some("no object can be"),
        ),
        (
            json!({"kind": "*", "namespace": "vendor", "name": "login"}),
            Some("no object can be"),
        ),
        (
            json!({"kind": "Node", "namespace": "vendor", "name": "one"}),
            Some("has no namespace"),
        ),
    ] {
        reference["apiVersion"] = "v1".into();
        let request = about_kind(
            "Machine",
            "InterpretDependency",
            json!({"reference": reference}),
        );
        let answer = host.call(&request).await;
        let message = answer["status"]["message"].as_str().unwrap_or_default();
        assert_eq!(
            answer["successful"],
            failure.is_none(),
            "{reference}: {answer}"
        );
        assert!(
            message.contains(failure.unwrap_or_default()),
            "{reference}: {message}"
        );
        assert!(
            answer["dependencies"].as_array().is_none_or(Vec::is_empty),
            "{answer}"
        );
    }
}
