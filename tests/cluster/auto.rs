//! `builtin:auto` with the API server's CRDs.

use serde_json::{Value, json};

use crate::release::*;
use crate::support;
use crate::support::crds::{definition, shipped, underivable, until_ships};
use crate::support::kubernetes::until;

const PAIRS: [&str; 4] = [
    "example.io/v1 Widget AggregateStatus",
    "example.io/v1 Widget InterpretDependency",
    "example.io/v1 Widget InterpretHealth",
    "example.io/v1 Widget InterpretStatus",
];

fn define(release: &Release, crd: Value) {
    let apply = ["apply", "--server-side", "--filename=-"];
    release.karmada.attempt(&apply, &crd.to_string()).unwrap();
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
    define(
        &release,
        definition("example.io", "Widget", "authSecretRef"),
    );
    until_ships(&first, "Widget", json!(["auth"])).await;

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
    let mine =
        json!({"module": "builtin:rules", "targets": targets, "config": config, "limits": limits});
    release.declare("mine", mine);
    until_ships(&first, "Widget", json!([])).await;
    let serving = || release.plugin("auto")["status"]["serving"].to_string();
    until("it gives way", serving, |it| !it.contains("Dependency"));
    release.karmada.run(&["delete", "interpreterplugin/mine"]);
    until("it takes over", serving, |it| it.contains("Dependency"));

    define(&release, underivable("Widget"));
    let record = || release.plugin("auto")["status"]["lastGood"].to_string();
    until("rules are kept", record, |it| it.contains("authSecretRef"));
    let message = release.message("auto", "Warned", "NotDerived");
    assert!(message.contains("its last good rules serve"), "{message}");
    first.terminate();
    first.ended().await;
    let later = release.replica().await;
    assert_eq!(shipped(&later, "Widget").await, json!(["auth"]));
    release.until_registered(&PAIRS);

    release.karmada.run(&["delete", "crd/widgets.example.io"]);
    release.until_registered(&[]);
}
