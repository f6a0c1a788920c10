//! What a plugin says about a Secret may quote it.

use serde_json::json;

use crate::fixtures::{about, puppet_host};
use crate::support::calls;

#[tokio::test]
async fn a_plugins_words_about_a_secret_reach_neither_karmada_nor_the_log() {
    let any = json!([{"apiVersion": "*", "kind": "*"}]);
    let (host, _folder) = puppet_host(json!({"targets": any, "limits": {"timeout": "2s"}})).await;
    let secret = |spec| {
        let metadata = json!({"name": "one", "namespace": "shop"});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "spec": spec})
    };
    let foreign = json!({"dependencies": [{"namespace": "other", "name": "hunter2"}]});
    for (operation, spec) in [
        ("Retain", json!({"do": "log print hunter2"})),
        ("Retain", json!({"do": "panic"})),
        ("InterpretDependency", foreign),
    ] {
        let message = host.failure(&calls::request(operation, secret(spec))).await;
        let wanted =
            format!("{operation} of v1 Secret failed: plugin puppet: the message is withheld");
        assert!(message.starts_with(&wanted), "{message}");
    }
    // The host's own words stay.
    let slow = calls::request("Retain", secret(json!({"do": "sleep"})));
    assert!(host.failure(&slow).await.contains("its time limit"));

    // This comes last in the log, and shows that the same words are logged for another kind.
    host.failure(&about("Retain", json!({"do": "last"}))).await;
    host.logged("there is no trick last").await;
    for words in ["hunter2", "asked to panic", "printed", "level=ERROR"] {
        assert_eq!(host.lines_with(words), [""; 0]);
    }
}
