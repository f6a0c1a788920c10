//! `builtin:auto` with the API server's CRDs.

use serde_json::{Value, json};

use crate::release::*;
use crate::support;
use crate::support::crds::{definition, shipped, underivable, until_ships};
use crate::support::kubernetes::{condition, until};

const PAIRS: [&str; 3] = [
    "example.io/v1 Widget AggregateStatus",
    "example.io/v1 Widget InterpretDependency",
    "example.io/v1 Widget InterpretStatus",
];

fn define(release: &Release, crd: Value) {
    let apply = ["apply", "--server-side", "--filename=-"];
    release.karmada.attempt(&apply, &crd.to_string()).unwrap();
}

/// Ships a ConfigMap of the Widget's own name.
fn adding() -> Value {
    json!({
        "module": "builtin:rules",
        "targets": [{"apiVersion": "example.io/v1", "kind": "Widget"}],
        "config": {"dependencies": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "metadata.name"}]},
        "limits": {"timeout": "30s"},
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn crds_are_followed_and_their_last_good_rules_outlive_the_replicas() {
    let mut release = Release::new();
    let mut first = release.replica().await;
    let limits = json!({"timeout": "30s"});
    release.declare("auto", json!({"module": "builtin:auto", "limits": limits}));
    release.until("auto", "Ready", "Serving");
    define(&release, definition("example.io", "Widget", "tlsSecretRef"));
    release.until_registered(&PAIRS);
    assert_eq!(shipped(&first, "Widget").await, json!(["tls"]));
    assert!(condition(&release.plugin("auto"), "Unmatched").is_null());
    define(
        &release,
        definition("example.io", "Widget", "authSecretRef"),
    );
    until_ships(&first, "Widget", json!(["auth"])).await;
    assert_eq!(release.event("auto", "RulesChanged"), "Normal");
    let events = [
        "get",
        "events",
        "--field-selector=reason=RulesChanged",
        "--output=jsonpath={.items[*].message}",
    ];
    let told = release.karmada.in_namespace("default").run(&events);
    let wanted = "example.io/v1 Widget: dependencies gained the Secret at spec.authSecretRef.name";
    assert!(told.starts_with(wanted), "{told}");

    let derive = |kind| {
        let mut command = support::wasmada();
        command.args(["derive", kind, "--kubeconfig"]);
        support::run(command.arg(&release.karmada.kubeconfig))
    };
    for kind in ["Widget", "widgets.example.io", "example.io/v1/Widget"] {
        assert!(derive(kind).unwrap().0.contains("spec.authSecretRef.name"));
    }
    support::assert_fails(derive("widgets.other.io"), "has no CRD for");

    let targets = json!([{"apiVersion": "example.io/v1", "kind": "Widget"}]);
    let config = json!({"dependencies": []});
    let mine = json!({"module": "builtin:rules", "extends": "none", "targets": targets, "config": config, "limits": limits});
    release.declare("mine", mine);
    until_ships(&first, "Widget", json!([])).await;
    let serving = || release.plugin("auto")["status"]["serving"].to_string();
    until("it gives way", serving, |it| !it.contains("Dependency"));
    release.karmada.run(&["delete", "interpreterplugin/mine"]);
    until("it takes over", serving, |it| it.contains("Dependency"));

    // The rules that this one stands on must outlive the replicas too.
    release.declare("adds", adding());
    release.until("adds", "Ready", "Serving");
    define(&release, underivable("Widget"));
    let record = || release.plugin("auto")["status"]["lastGood"].to_string();
    until("rules are kept", record, |it| it.contains("authSecretRef"));
    let message = release.message("auto", "Warned", "NotDerived");
    assert!(message.contains("its last good rules serve"), "{message}");
    first.terminate();
    first.ended().await;
    let later = release.replica().await;
    assert_eq!(shipped(&later, "Widget").await, json!(["auth", "one"]));
    release.until_registered(&PAIRS);

    release.karmada.run(&["delete", "interpreterplugin/adds"]);
    release.karmada.run(&["delete", "crd/widgets.example.io"]);
    release.until_registered(&[]);
}

#[tokio::test(flavor = "multi_thread")]
async fn it_takes_no_pair_from_another_webhook_and_while_it_has_never_worked_it_blocks_none() {
    let mut release = Release::new();
    let host = release.replica().await;
    define(&release, definition("example.io", "Widget", "tlsSecretRef"));
    release.declare(
        "auto",
        json!({"module": "builtin:auto", "config": {"typo": 1}}),
    );
    release.until("auto", "Ready", "LoadFailed");
    release.declare("adds", adding());
    until_ships(&host, "Widget", json!(["one"])).await;
    release
        .karmada
        .run(&["delete", "interpreterplugins", "--all"]);

    let rule = json!({"apiGroups": ["example.io"], "apiVersions": ["*"], "kinds": ["*"], "operations": ["InterpretDependency"]});
    let other = json!({
        "apiVersion": "config.karmada.io/v1alpha1",
        "kind": "ResourceInterpreterWebhookConfiguration",
        "metadata": {"name": "zoo"},
        "webhooks": [{"name": "zoo.example.io", "clientConfig": {"url": "https://127.0.0.1:1"}, "interpreterContextVersions": ["v1alpha1"], "rules": [rule]}],
    });
    release.karmada.create([other.clone()]);
    release.declare("auto", json!({"module": "builtin:auto"}));
    release.until_registered(&[PAIRS[0], PAIRS[2]]);
    release.until("auto", "Ready", "Serving");
    release
        .karmada
        .run(&["delete", "resourceinterpreterwebhookconfiguration/zoo"]);
    release.until_registered(&PAIRS);
    release.karmada.create([other]);
    release.until_registered(&[PAIRS[0], PAIRS[2]]);
}
