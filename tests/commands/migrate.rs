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
fn accepted_findings_and_scripts_that_karmada_would_not_run_are_warned_of() {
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
        .run("migrate two.yaml --name b --accept b")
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
fn a_missing_function_is_a_finding_and_a_script_that_does_not_parse_has_none() {
    let desk = Desk::new();
    let migrate = |script| {
        desk.pipe(
            &customization("z", &[(HEALTH.0, script)]).to_string(),
            "migrate -",
        )
    };
    migrate("function interpretHealth(o) return true end")
        .exits(1)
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

#[test]
fn a_script_that_may_fail_or_answer_otherwise_stops_all_until_it_is_accepted() {
    let desk = Desk::new();
    for (key, script, finding) in [
        (
            HEALTH.0,
            "function InterpretHealth() return seen end",
            "the global `seen`",
        ),
        (
            HEALTH.0,
            "function InterpretHealth(o) return o.x:find('[%w-_]') ~= nil end",
            "hyphen",
        ),
        (
            "dependencyInterpretation",
            "function GetDependencies(o) return {{kind = 'Secret', namespace = o.spec.from}} end",
            "another namespace",
        ),
    ] {
        let mut odd = customization("odd", &[(key, script)]);
        odd["spec"]["target"]["kind"] = "Gadget".into();
        desk.put("odd.yaml", &[odd]);
        for rest in ["", " --accept widget", " --output-dir out"] {
            let ran = desk.run(&format!("migrate lua.yaml odd.yaml{rest}"));
            let ran = ran.exits(1).complains(finding).complains("--accept odd");
            assert!(ran.out.is_empty() && !desk.path("out").exists());
        }
        let ran = desk.run("migrate lua.yaml odd.yaml --accept odd");
        assert_eq!(documents(&ran.exits(0).complains(finding).out).len(), 2);
    }
    desk.run("migrate lua.yaml --accept wigdet")
        .exits(2)
        .complains("no customization named");
    desk.put(
        "bad.yaml",
        &[customization("bad", &[(HEALTH.0, "function (")])],
    );
    desk.run("migrate bad.yaml --accept bad").exits(1);
}

#[test]
fn a_customization_is_not_moved_alone_if_one_that_stays_would_hide_its_plugin() {
    let desk = Desk::new();
    let depend = (
        "dependencyInterpretation",
        "function GetDependencies() return {} end",
    );
    for script in [HEALTH, depend] {
        desk.put(
            "two.yaml",
            &["a", "b"].map(|name| customization(name, &[script])),
        );
        desk.run("migrate two.yaml --name a")
            .exits(1)
            .complains("b has a ")
            .complains("migrate the two together");
        desk.run("migrate two.yaml").exits(0);
    }
    desk.put(
        "two.yaml",
        &[customization("a", &[HEALTH]), customization("b", &[depend])],
    );
    desk.run("migrate two.yaml --name a").exits(0);
}

#[test]
fn pod_requirements_are_no_finding() {
    let script = "local kube = require('kube')
        function GetReplicas(o) return 1, kube.accuratePodRequirements(o.spec.template) end";
    let text = customization("z", &[("replicaResource", script)]).to_string();
    Desk::new()
        .pipe(&text, "migrate -")
        .exits(0)
        .complains("0 warnings");
}
