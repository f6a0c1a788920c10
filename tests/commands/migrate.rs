use serde_json::json;

use crate::desk::{Desk, HEALTH, customization, documents};

#[test]
fn a_manifest_has_its_script_as_a_block() {
    let list = json!({"kind": "List", "items": [customization("z", &[HEALTH])]});
    let ran = Desk::new().pipe(&list.to_string(), "migrate -f -");
    assert_eq!(
        ran.exits(0).complains("1 manifest, 0 warnings").out,
        "apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: z
spec:
  module: builtin:lua
  targets:
  - apiVersion: example.io/v1
    kind: Widget
  config:
    healthInterpretation:
      luaScript: |
        function InterpretHealth(o)
          return o.status.ready == o.spec.replicas
        end
"
    );
}

#[test]
fn a_script_keeps_every_byte() {
    let script =
        "  -- größe \t \n\n\tfunction InterpretHealth() return [[\n---\n]] ~= '#' end  \n\n";
    let desk = Desk::new();
    desk.write(
        "odd.json",
        &customization("z", &[(HEALTH.0, script)]).to_string(),
    );
    let ran = desk
        .run("migrate odd.json")
        .exits(0)
        .prints("luaScript: |2+\n");
    assert_eq!(
        documents(&ran.out)[0]["spec"]["config"][HEALTH.0]["luaScript"],
        script
    );
}

#[test]
fn differences_and_scripts_that_karmada_would_not_run_are_warned_of() {
    let desk = Desk::new();
    let counting = (
        "retention",
        "function Retain(d)\n  calls = (calls or 0) + 1\n  return d\nend",
    );
    desk.put(
        "two.yaml",
        &[
            customization("b", &[HEALTH, counting]),
            customization("a", &[HEALTH]),
        ],
    );
    let ran = desk
        .run("migrate two.yaml --name b")
        .exits(0)
        .complains("customization b: retention, line 2: the global `calls`")
        .complains("customization b: its healthInterpretation is left out");
    assert_eq!(documents(&ran.out).len(), 1);
    assert!(!ran.out.contains(HEALTH.0));
}

#[test]
fn nothing_is_written_unless_all_would_load() {
    let desk = Desk::new();
    desk.put(
        "bad.yaml",
        &[customization("bad", &[(HEALTH.0, "function (")])],
    );
    let ran = desk.run("migrate lua.yaml bad.yaml");
    assert_eq!(
        ran.exits(1)
            .complains("customization bad would not load")
            .out,
        ""
    );
    desk.run("migrate widget.yaml")
        .exits(2)
        .complains("found no ResourceInterpreterCustomization");
    desk.run("migrate lua.yaml lua.yaml")
        .exits(2)
        .complains("two customizations are named widget");
    desk.run("migrate").exits(2).complains("--kubeconfig");
}

#[test]
fn a_folder_gets_a_file_for_each_and_none_is_overwritten() {
    let desk = Desk::new();
    for _ in 0..2 {
        desk.run("migrate lua.yaml --output-dir out").exits(0);
    }
    desk.run("inspect out")
        .exits(0)
        .prints("widget (out/widget.yaml)");
    desk.run("migrate lua.yaml --output-dir .")
        .exits(2)
        .complains("widget.yaml exists already");
    assert_eq!(desk.read("widget.yaml"), crate::desk::WIDGET);
}

#[test]
fn a_missing_function_is_warned_of_and_a_script_that_does_not_parse_only_refused() {
    let desk = Desk::new();
    let migrate = |script| {
        desk.pipe(
            &customization("z", &[(HEALTH.0, script)]).to_string(),
            "migrate -",
        )
    };
    migrate("function interpretHealth(o) return true end")
        .exits(0)
        .complains("healthInterpretation defines no global function InterpretHealth");
    let ran = migrate("funtion InterpretHealth(o) return o.ready end").exits(1);
    assert!(!ran.complains("syntax error").err.contains("global"));
    assert!(
        !desk
            .run("migrate lua.yaml")
            .exits(0)
            .err
            .contains("defines no")
    );
}
