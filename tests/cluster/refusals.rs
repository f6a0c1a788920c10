//! An API server that refuses some of the leader's writes.

use serde_json::{Value, json};

use crate::release::*;
use crate::support::kubernetes::{condition, until};

/// Refuses the objects of `sample`'s kind for which a CEL expression holds, as it does for `sample`.
fn refuse(release: &Release, sample: Value, when: &str, message: &str) {
    let resource = sample["kind"].as_str().unwrap().to_lowercase() + "s";
    let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": [resource]});
    let object = |kind: &str, spec| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "refusal"}, "spec": spec});
    let validation = json!({"expression": format!("!({when})"), "message": message});
    release.karmada.create([
        object(
            "ValidatingAdmissionPolicy",
            json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]}),
        ),
        object(
            "ValidatingAdmissionPolicyBinding",
            json!({"policyName": "refusal", "validationActions": ["Deny"]}),
        ),
    ]);
    let create = ["create", "--dry-run=server", "--filename=-"];
    let attempt = || release.karmada.attempt(&create, &sample.to_string());
    _ = until("the policy is in force", attempt, |result| {
        result.as_ref().is_err_and(|why| why.contains(message))
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn an_operation_that_an_older_karmada_refuses_is_left_out_and_named() {
    let mut release = Release::new();
    let rule = json!({"apiGroups": ["a"], "apiVersions": ["v1"], "kinds": ["A"], "operations": ["InterpretComponent"]});
    let hook = json!({"name": "hook.example.io", "clientConfig": {"url": "https://127.0.0.1:1"}, "rules": [rule], "interpreterContextVersions": ["v1alpha1"]});
    refuse(
        &release,
        json!({"apiVersion": "config.karmada.io/v1alpha1", "kind": "ResourceInterpreterWebhookConfiguration", "metadata": {"name": "sample"}, "webhooks": [hook]}),
        "object.webhooks.exists(h, h.rules.exists(r, 'InterpretComponent' in r.operations))",
        r#"Unsupported value: "InterpretComponent""#,
    );
    let _host = release.replica().await;
    release.store("puppet", &puppet_module());
    let mut spec = puppet_spec("configmap://karmada-system/puppet/module.wasm", "one");
    spec["operations"] = json!(["InterpretStatus", "InterpretComponent"]);
    release.declare("puppet", spec.clone());
    let message = release.message("puppet", "Ready", "Serving");
    let named = "only from v1.16: InterpretComponent of example.io/v1 Puppet";
    assert!(message.ends_with(named), "{message}");
    release.until_registered(&[PUPPET_PAIR]);

    spec["operations"] = json!(["InterpretComponent"]);
    release.declare("puppet", spec);
    assert!((release.message("puppet", "Ready", "NotRegistered")).ends_with(named));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_version_is_not_the_last_good_one_until_its_module_has_been_copied() {
    let mut release = Release::new();
    let _host = release.replica().await;
    let before = release.puppet("puppet", "one");
    refuse(
        &release,
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "wasmada-sample"}}),
        "object.metadata.name.startsWith('wasmada-')",
        "there is no room",
    );
    let next = puppet_variant(b'n');
    release.store("puppet", &next);
    let after = release.until("puppet", "Ready", "CopyFailed");
    let message = condition(&after, "Ready")["message"].as_str().unwrap();
    assert!(message.contains("there is no room"), "{message}");
    assert_eq!(after["status"]["lastGood"], before["status"]["lastGood"]);
    assert_eq!(release.copies(), 1);

    (release.karmada).run(&["delete", "validatingadmissionpolicybinding/refusal"]);
    let after = release.until("puppet", "Ready", "Serving");
    assert_eq!(after["status"]["digest"], digest(&next));
}
