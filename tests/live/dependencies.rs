use serde_json::{Value, json};

use crate::harness::{Live, becomes, stays, until};

#[crate::support::needs("KARMADA_BIN", "KARMADA_SRC")]
#[test]
fn a_dependency_arrives_and_one_in_another_namespace_never_does() {
    let live = Live::take("machines");
    let ship = |name: &str, reference: Value| {
        let machine = json!({
            "apiVersion": "example.io/v1",
            "kind": "Machine",
            "metadata": {"name": name},
            "spec": {"disks": [{"configMap": reference}]},
        });
        live.karmada.apply(&machine.to_string());
        for member in &live.members {
            member.receive(&format!("machine/{name}"));
        }
    };
    let members_with = |name: &str| {
        let selector = format!("--field-selector=metadata.name={name}");
        let anywhere = [
            "get",
            "configmaps",
            "--all-namespaces",
            "--output=name",
            &selector,
        ];
        let having = live
            .members
            .iter()
            .filter(|member| !member.run(&anywhere).is_empty());
        having.map(|member| member.name).collect::<Value>()
    };
    live.define("example.io/v1", "Machine");
    live.propagate("example.io/v1", "Machine", json!({}));
    live.add_namespace("vendor");
    live.karmada.run(&["create", "configmap", "boot"]);
    live.karmada
        .in_namespace("vendor")
        .run(&["create", "configmap", "driver"]);

    ship("local", json!({"name": "boot"}));
    stays("members with the Machine's ConfigMap", json!([]), || {
        members_with("boot")
    });

    live.install_example("ship-references", "Machine");
    live.karmada
        .run(&["annotate", "machine/local", "example.io/touched=1"]);
    becomes(
        "members with the Machine's ConfigMap",
        json!(["member1", "member2"]),
        || members_with("boot"),
    );

    ship("foreign", json!({"name": "driver", "namespace": "vendor"}));
    let warnings =
        "--field-selector=type=Warning,involvedObject.kind=Machine,involvedObject.name=foreign";
    let events = || {
        live.karmada.run(&[
            "get",
            "events",
            warnings,
            "--output=jsonpath={.items[*].message}",
        ])
    };
    let event = until("an Event tells of the reference", events, |text| {
        text.contains("ConfigMap vendor/driver")
    });
    assert!(
        event.contains("namespace machines") && event.contains("PropagationPolicy"),
        "{event}"
    );
    println!("  Event: {event}");
    stays(
        "members with the ConfigMap of another namespace",
        json!([]),
        || members_with("driver"),
    );
}

const LICENSED: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {example.io/licence: licence}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web}]
      volumes: [{name: settings, configMap: {name: settings}}]
";

#[crate::support::needs("KARMADA_BIN", "KARMADA_SRC")]
#[test]
fn a_plugin_that_extends_ships_its_secret_and_keeps_the_mounted_config_map() {
    let live = Live::take("licensed");
    let held = || {
        let of = |object| live.members.iter().map(move |member| member.get(object));
        let uids = |object| of(object).map(|it| it["metadata"]["uid"].clone());
        [uids("configmap/settings"), uids("secret/licence")].map(Value::from_iter)
    };
    live.propagate("apps/v1", "Deployment", json!({}));
    live.karmada.run(&["create", "configmap", "settings"]);
    live.karmada
        .run(&["create", "secret", "generic", "licence"]);
    live.karmada.apply(LICENSED);
    for member in &live.members {
        member.receive("configmap/settings");
    }
    stays("the members' Secrets", json!([null, null]), || {
        held()[1].take()
    });
    let mounted = held()[0].take();

    live.install_example("extra-dependency", "Deployment");
    live.karmada
        .run(&["annotate", "deployment/web", "example.io/touched=1"]);
    for member in &live.members {
        member.receive("secret/licence");
    }
    println!("  both members have the Secret");
    stays("the UIDs of the members' ConfigMaps", mounted, || {
        held()[0].take()
    });
}
