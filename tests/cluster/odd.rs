//! Objects that a JSON library refuses, beside ordinary ones.

use serde_json::{Value, json};

use crate::release::*;
use crate::support::Host;
use crate::support::crds::{definition, shipped, until_ships};
use crate::support::kubernetes::until;

/// A CRD with a field that nests so many levels deep.
fn deep(kind: &str, levels: usize) -> Value {
    let wrap = |inner, _| json!({"type": "object", "properties": {"inner": inner}});
    let field = (0..levels).fold(json!({"type": "string", "description": "innermost"}), wrap);
    let mut crd = definition("example.io", kind, "authSecretRef");
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["tree"] =
        field;
    crd
}

#[tokio::test(flavor = "multi_thread")]
async fn a_deep_crd_stops_no_other_and_leaves_its_kind_served() {
    let mut release = Release::new();
    let mut command = release.command("Deployment", None);
    let everything = "trace,kube_client=trace,hyper_util=trace,[{message}]=trace";
    let mut host = Host::spawn(command.env("WASMADA_LOG", everything)).await;
    host.until_ready().await;
    release.karmada.until_served("interpreterplugins");
    let define = |crd: Value| release.karmada.apply(&crd.to_string());
    define(deep("Abyss", 70));
    define(definition("example.io", "Widget", "tlsSecretRef"));
    release.declare(
        "auto",
        json!({"module": "builtin:auto", "limits": {"timeout": "30s"}}),
    );
    until_ships(&host, "Widget", json!(["tls"])).await;

    define(deep("Widget", 200));
    define(definition("example.io", "Gadget", "authSecretRef"));
    until_ships(&host, "Gadget", json!(["auth"])).await;
    let warning = || release.message("auto", "Warned", "NotDerived");
    until("it says so", warning, |it| {
        it.contains("Widget, so its last good rules serve")
    });
    assert_eq!(shipped(&host, "Widget").await, json!(["tls"]));

    // The schemas of both are known, as far as a path goes.
    for kind in ["Abyss", "Widget"] {
        let targets = json!([{"apiVersion": "example.io/v1", "kind": kind}]);
        let config = json!({"replicas": {"path": "spec.replicsa"}});
        let name = kind.to_lowercase();
        release.declare(
            &name,
            json!({"module": "builtin:rules", "targets": targets, "config": config}),
        );
        let status = || release.plugin(&name)["status"].to_string();
        until("the slip is found", status, |it| {
            it.contains("did you mean spec.replicas?")
        });
    }

    assert_eq!(host.lines_with("innermost"), [""; 0]);
    for line in host.lines_with(r#""target":"#) {
        let line: Value = line.parse().unwrap();
        let target = line["target"].as_str().unwrap();
        assert!(
            target.starts_with("wasmada") || target == "plugin",
            "{line}"
        );
    }
}
