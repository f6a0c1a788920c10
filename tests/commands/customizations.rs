use serde_json::{Value, json};

use crate::desk::{Desk, HEALTH, customization, widget};
use crate::support::Host;

fn marking(name: &str) -> Value {
    let retain = format!("function Retain(d) d.spec.{name} = true return d end");
    let depend = format!(
        "function GetDependencies() return {{{{apiVersion = 'v1', kind = 'Node', name = '{name}'}}}} end"
    );
    customization(
        name,
        &[
            ("retention", &retain),
            ("dependencyInterpretation", &depend),
        ],
    )
}

fn request(operation: &str) -> Value {
    let kind = json!({"group": "example.io", "version": "v1", "kind": "Widget"});
    json!({"kind": kind, "operation": operation, "object": widget(), "observedObject": widget()})
}

#[test]
fn the_first_name_with_a_script_wins_and_dependencies_are_the_union() {
    let desk = Desk::new();
    desk.put(
        "1.yaml",
        &[marking("c"), customization("a", &[("retention", "")])],
    );
    desk.put("2.yaml", &[marking("b")]);
    let line = "interpret -f 1.yaml -f 2.yaml -o json --desired-file widget.yaml --operation";
    let ran = desk.run(&format!("{line} retain --observed-file widget.yaml"));
    let spec = ran.complains("its retention is left out").json()["retained"]["spec"].take();
    assert_eq!((&spec["b"], &spec["c"]), (&json!(true), &Value::Null));
    let found = desk.run(&format!("{line} interpretDependency")).json()["dependencies"].take();
    assert_eq!(
        (&found[0]["name"], &found[1]["name"]),
        (&json!("b"), &json!("c"))
    );
}

#[test]
fn an_error_names_the_customization_that_it_came_from() {
    let desk = Desk::new();
    desk.put("both.yaml", &[marking("a"), customization("z", &[HEALTH])]);
    let line = "interpret -f both.yaml --operation interpretHealth --observed-file -";
    let ran = desk.pipe("{apiVersion: example.io/v1, kind: Widget}", line);
    ran.exits(1)
        .complains("plugin z: ")
        .complains("healthInterpretation")
        .complains("line 2");
}

#[test]
fn a_mistake_in_a_customization_is_named() {
    let desk = Desk::new();
    for (from, to, message) in [
        ("healthInterpretation", "health", "unknown field `health`"),
        ("luaScript", "script", "unknown field `script`"),
        ("Widget", "*", "Karmada has no `*`"),
        ("v1alpha1", "v2", "apiVersion is"),
        ("return", "retrun", "line 2"),
    ] {
        desk.write(
            "bad.yaml",
            &customization("z", &[HEALTH]).to_string().replace(from, to),
        );
        desk.run("inspect bad.yaml")
            .exits(1)
            .prints("z (bad.yaml)")
            .prints(message);
    }
}

#[tokio::test]
async fn a_served_customization_that_breaks_keeps_its_last_good_version() {
    let desk = Desk::new();
    desk.put("plugins/lua.yaml", &[customization("z", &[HEALTH])]);
    let host = Host::serve(desk.path("plugins")).await;
    for (broken, cause) in [
        (("healthInterpretation", "function ("), "line 1"),
        (("health", ""), "unknown field"),
    ] {
        assert_eq!(
            host.call(&request("InterpretHealth")).await["healthy"],
            true
        );
        desk.put("plugins/lua.yaml", &[customization("z", &[broken])]);
        assert!(
            host.logged(cause)
                .await
                .contains("last good version serves")
        );
    }
    assert_eq!(
        host.call(&request("InterpretHealth")).await["healthy"],
        true
    );
}

#[tokio::test]
async fn a_customization_that_never_loaded_fails_the_calls_that_needed_it() {
    let desk = Desk::new();
    let misspelt = marking("b").to_string().replace("luaScript", "script");
    desk.write("plugins/b.json", &misspelt);
    desk.put(
        "plugins/a.yaml",
        &[marking("a"), customization("z", &[HEALTH])],
    );
    let host = Host::serve(desk.path("plugins")).await;
    let message = host.failure(&request("InterpretDependency")).await;
    assert!(message.contains("plugin b is declared for it"), "{message}");
    assert_eq!(
        host.call(&request("InterpretHealth")).await["healthy"],
        true
    );
}
