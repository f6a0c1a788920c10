//! Files and folders as people have them, through each command that reads any.

use std::fs;

use serde_json::{Value, json};

use crate::desk::{Desk, HEALTH, customization, rules, widget};
use crate::support::{self, Host, crds};

const REFLECT: &str = "interpret --operation interpretStatus -o json";
const KUSTOMIZATIONS: [&str; 2] = [
    "resources: [widget.yaml]\npatches: [{path: p.yaml, target: {kind: InterpreterPlugin}}]\n",
    "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [widget.yaml]\n",
];

fn desk_with_ordinary_files() -> Desk {
    let desk = Desk::new();
    for entry in fs::read_dir(support::path("tests/data/ordinary-files")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), desk.path("").join(entry.file_name())).unwrap();
    }
    desk
}

/// As `jq` prints them, with a character that YAML has no place for.
fn stream(documents: &[Value]) -> String {
    let one = |document: &Value| {
        let mut document = document.clone();
        match document.get_mut("metadata") {
            Some(metadata) => metadata["annotations"] = json!({"note": "\u{80}\u{7f}"}),
            None => document["description"] = "\u{80}\u{7f}".into(),
        }
        format!("{document:#}\n")
    };
    documents.iter().map(one).collect()
}

fn health_case(name: &str, healthy: bool) -> Value {
    json!({"name": name, "operation": "InterpretHealth", "observedObj": widget(), "output": {"healthy": healthy}})
}

#[test]
fn objects_that_kubectl_reads_are_read() {
    let desk = desk_with_ordinary_files();
    let long = desk.read("long-key.json");
    let key = long.split('"').max_by_key(|it| it.len()).unwrap();
    assert!(key.len() > 1024);
    for (file, status) in [
        ("comment-after-quote.yaml", json!({"a": "b"})),
        ("lone-dash.yaml", json!({"a": ["-v", "--x=1", "-"]})),
        ("control-characters.json", json!({"a": "cafÃ\u{80} \u{7f}"})),
        ("long-key.json", json!({key: 1})),
    ] {
        let ran = desk.run(&format!(
            "{REFLECT} -f two-manifests.json --observed-file {file}"
        ));
        assert_eq!(ran.json()["status"], status, "{file}");
    }
}

#[test]
fn an_escaped_apostrophe_is_refused_with_its_place_and_its_cure() {
    let line = format!("{REFLECT} -f two-manifests.json --observed-file escaped-apostrophe.yaml");
    (desk_with_ordinary_files().run(&line).exits(2))
        .complains("escaped-apostrophe.yaml: line 5, column 9")
        .complains("write ' without the backslash");
}

#[tokio::test]
async fn a_stream_of_json_gives_all_its_plugins_and_crds() {
    let desk = Desk::new();
    let mut auto = rules("auto", json!({}));
    auto["spec"] = json!({"module": "builtin:auto"});
    let crd = |kind| crds::definition("example.io", kind, "tlsSecretRef");
    let all = [
        crd("First"),
        auto,
        customization("z", &[HEALTH]),
        crd("Last"),
    ];
    desk.write("plugins/all.json", &stream(&all));
    let host = Host::serve(desk.path("plugins")).await;
    for kind in ["First", "Last"] {
        assert_eq!(crds::shipped(&host, kind).await, json!(["tls"]));
    }
    desk.run("inspect plugins")
        .exits(0)
        .prints("z (plugins/all.json)");
    desk.run("derive plugins/all.json")
        .exits(0)
        .prints("kind: First")
        .prints("kind: Last");
    desk.run("migrate plugins").exits(0).prints("name: z");
}

#[test]
fn each_case_in_a_stream_of_json_is_run_and_recorded() {
    let desk = Desk::new();
    let cases = |second| stream(&[health_case("one", true), health_case("two", second)]);
    desk.write("cases.json", &cases(false));
    let line = "test -f lua.yaml cases.json";
    desk.run(line).exits(1).prints("1 passed, 1 failed");
    desk.run(&format!("{line} --record")).exits(0);
    assert_eq!(desk.read("cases.json"), cases(true));
}

#[tokio::test]
async fn kustomizes_own_file_is_passed_over_in_a_folder() {
    for (text, name) in KUSTOMIZATIONS
        .iter()
        .zip(["kustomization.yaml", "kustomization.yml"])
    {
        let desk = Desk::new();
        desk.put("all/widget.yaml", &[customization("z", &[HEALTH])]);
        desk.write(&format!("all/{name}"), text);
        let host = Host::serve(desk.path("all")).await;
        assert_eq!(host.lines_with("kustomization"), [""; 0]);
        assert!(!desk.run("inspect all").exits(0).out.contains(name));
        desk.run("migrate all").exits(0);
        desk.put("cases/one.yaml", &[health_case("one", true)]);
        desk.write(&format!("cases/{name}"), text);
        desk.run("test -f all cases")
            .exits(0)
            .prints("1 passed, 0 failed");
    }
}

#[test]
fn a_plugin_or_a_case_is_not_lost_for_having_kustomizes_file_name() {
    let desk = Desk::new();
    desk.put("all/kustomization.yaml", &[customization("z", &[HEALTH])]);
    desk.put("cases/kustomization.yaml", &[health_case("one", true)]);
    desk.run("test -f all cases").exits(0).prints("1 passed");
    desk.write("all/kustomization.yaml", "kind: InterpreterPlugin\nspec: [");
    desk.run("inspect all")
        .exits(1)
        .prints("kustomization.yaml");
}

#[test]
fn a_description_reaches_a_new_project_in_its_own_letters() {
    let desk = Desk::new();
    let mut crd = crds::definition("example.io", "Widget", "tlsSecretRef");
    let fields = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties";
    let long = "ß".repeat(201);
    let descriptions = [
        (
            "Größe in µs – “exactly”, as ^\\d+$ 🚀. More.",
            "Größe in µs – “exactly”, as ^\\d+$ 🚀.".into(),
        ),
        ("副本的数量。默认为一。", "副本的数量。".into()),
        ("a\u{2028}b\u{85}c \u{feff}d\u{202e}e", "a b c de".into()),
        (&long, "ß".repeat(200) + "..."),
    ];
    for (index, (given, _)) in descriptions.iter().enumerate() {
        crd.pointer_mut(fields).unwrap()[format!("field{index}")] =
            json!({"type": "string", "description": given});
    }
    desk.put("crd.yaml", &[crd]);
    for (language, file, start, end) in [
        ("rust", "src/schema.rs", "///", ""),
        ("go", "schema.go", "//", ""),
        ("js", "schema.d.ts", "/**", " */"),
        ("ts", "schema.d.ts", "/**", " */"),
        ("python", "schema.py", "#:", ""),
    ] {
        desk.run(&format!("new {language} --lang {language} --crd crd.yaml"))
            .exits(0);
        let text = desk.read(&format!("{language}/{file}"));
        for (_, comment) in &descriptions {
            assert!(
                text.contains(&format!("{start} {comment}{end}\n")),
                "{text}"
            );
        }
    }
}
