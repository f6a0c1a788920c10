//! An author's way in each language: `new`, `build`, `test`, and then a plugin with every hook.

use serde_json::{Value, json};

use crate::probe::{self, request};
use crate::project::{Project, fails_with, succeeds};
use crate::support::Host;

/// Checks a new project as it comes, then serves it with the probe as its source.
async fn author(language: &str, source: &str) -> (Project, Host) {
    let project = Project::new(language);
    let built = succeeds(&mut project.wasmada("build"));
    assert!(
        built.contains("example.io/v1 Gadget: AggregateStatus, InterpretHealth"),
        "{built}"
    );
    let tested = succeeds(&mut project.wasmada("test -f plugin.yaml cases"));
    assert!(tested.contains("3 passed"), "{tested}");

    project.specify("config: {greeting: grüß dich}\n  limits: {timeout: 30s}");
    let refusal = r#"this plugin takes no config, but was given "greeting""#;
    fails_with(&mut project.wasmada("test -f plugin.yaml cases"), refusal);

    project.write_probe(source, source.trim_start_matches("src/"));
    succeeds(&mut project.wasmada("build"));
    let host = Host::serve(project.folder.join("plugin.yaml")).await;
    host.passes(probe::calls()).await;
    if language != "rust" {
        host.logged("printed by a hook").await;
        // Printing costs no snapshot, and no call starts the plugin again.
        assert_eq!(host.lines_with(r#""line":"starting""#).len(), 1);
    }
    assert_eq!(host.lines_with("no snapshot"), [""; 0]);
    (project, host)
}

fn health(trick: &str) -> Value {
    request("InterpretHealth", json!({"do": trick}))
}

async fn refuses(host: &Host, request: Value, message: &str) {
    let failure = host.failure(&request).await;
    assert!(
        failure.contains(message),
        "{message:?} is not in {failure:?}"
    );
}

async fn refuses_a_misspelt_selector(host: &Host) {
    let misspelt = json!({"selector": {"matchLabel": {"a": "b"}}});
    let message = "is not one of matchLabels, matchExpressions";
    refuses(host, request("InterpretDependency", misspelt), message).await;
}

/// The mistakes that a compiler would have caught.
async fn refuses_loose_answers(host: &Host) {
    let retain = |trick| request("Retain", json!({"do": trick}));
    refuses(host, health("forget"), "not a boolean").await;
    refuses(host, retain("replace"), "must edit its first argument").await;
    refuses(host, retain("nan"), "JSON").await;
    refuses_a_misspelt_selector(host).await;
}

#[tokio::test]
async fn a_rust_project_builds_and_answers_every_hook() {
    let (_project, host) = author("rust", "src/lib.rs").await;
    refuses(&host, health("crash"), "panicked at src/lib.rs:").await;
}

#[tokio::test]
async fn a_go_project_builds_and_answers_every_hook() {
    let (_project, host) = author("go", "main.go").await;
    refuses(&host, health("crash"), "panicked at main.go:").await;
    refuses(&host, health("exit"), "giving up").await;
    let mistyped = json!({"selector": {"matchLabels": 7}});
    let message = "spec.selector.matchLabels has a JSON number that does not fit";
    refuses(&host, request("InterpretDependency", mistyped), message).await;

    let items = vec![json!({"name": "some name", "value": "x".repeat(40)}); 65_000];
    let large = request("InterpretHealth", json!({"do": "decode", "items": items}));
    // `churn` allocates more than the memory limit, so the collector has to run.
    for call in [health("sleep"), health("churn"), large] {
        let response = host.call(&call).await;
        assert_eq!(response["healthy"], true, "{response}");
    }
}

#[tokio::test]
async fn a_javascript_project_builds_and_answers_every_hook_in_typescript() {
    let (project, host) = author("js", "plugin.ts").await;
    refuses(&host, health("crash"), "RangeError: out of cheese").await;
    refuses_loose_answers(&host).await;

    let undefined = "apiVersion: wasmada.io/v1alpha1\nkind: InterpreterPlugin\nmetadata: {name: gadget}\n\
                     spec: {module: ./gadget.wasm, config: {undefine: true}}";
    project.write("plugin.yaml", undefined);
    let message = "the hook health is declared, but is undefined, not a function";
    fails_with(&mut project.wasmada("build"), message);
}

#[tokio::test]
async fn a_python_project_builds_and_answers_every_hook() {
    let (_project, host) = author("python", "plugin.py").await;
    refuses(
        &host,
        health("crash"),
        "ValueError: out of cheese (plugin.py:",
    )
    .await;
    refuses(&host, health("import"), "import it at the top of plugin.py").await;
    refuses_loose_answers(&host).await;
}

#[tokio::test]
async fn a_c_project_builds_and_answers_every_hook() {
    let (_project, host) = author("c", "plugin.c").await;
    refuses_a_misspelt_selector(&host).await;
}
