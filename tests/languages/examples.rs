//! The plugins of `examples/`, under the default limits.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::project::succeeds;
use crate::support::{self, Host, calls};

/// Builds one, as `./x examples` names it.
fn built(example: &str, name: &str) -> PathBuf {
    let mut task = Command::new(support::path("x"));
    task.args(["examples", example])
        .env("WASMADA", env!("CARGO_BIN_EXE_wasmada"))
        .env("WASMADA_CACHE_DIR", support::path("target/test-cache"));
    succeeds(&mut task);
    support::path(&format!("target/examples/{name}.wasm"))
}

async fn serve(language: &str) -> Host {
    serve_widget(built(language, &format!("widget-{language}"))).await
}

pub async fn serve_widget(module: PathBuf) -> Host {
    let host = Host::serve(module).await;
    let scenario = support::path("tests/data/scenarios/widget/calls.jsonl");
    assert_eq!(host.passes(calls::read(scenario)).await, 7);
    assert_eq!(host.lines_with("no snapshot"), [""; 0]);
    host
}

/// Retains one field of an object of over 4 MB, which is many small maps.
async fn survives_four_megabytes(host: &Host) {
    let item = |index| json!({"name": format!("ITEM_{index}"), "value": "a \"b\" c", "on": {}});
    let items: Value = (0..85_000).map(item).collect();
    let widget = json!({"apiVersion": "example.io/v1", "kind": "Widget", "metadata": {"name": "big"}, "spec": {"items": items}});
    assert!(widget.to_string().len() > 4 << 20);
    let mut request = calls::request("Retain", widget);
    request["observedObject"]["spec"]["paused"] = true.into();
    let response = host.call(&request).await;
    assert_eq!(response["successful"], true, "{response}");
    assert!(calls::patched(&request, &response) == request["observedObject"]);
}

#[tokio::test]
async fn the_rust_widget_passes_its_scenario_and_survives_four_megabytes() {
    survives_four_megabytes(&serve("rust").await).await;
}

#[tokio::test]
async fn the_go_widget_passes_its_scenario_and_survives_four_megabytes() {
    survives_four_megabytes(&serve("go").await).await;
}

#[tokio::test]
async fn the_c_widget_passes_its_scenario_and_survives_four_megabytes() {
    survives_four_megabytes(&serve("c").await).await;
}

#[tokio::test]
async fn the_javascript_widget_passes_its_scenario() {
    serve("js").await;
}

#[tokio::test]
async fn the_python_widget_passes_its_scenario() {
    serve("python").await;
}

#[test]
fn leaderworkerset_passes_the_same_cases_in_four_languages_without_a_warning() {
    for language in ["rust", "go", "js", "python"] {
        let [example, name] = ["/", "-"].map(|joint| format!("leaderworkerset{joint}{language}"));
        let mut test = support::wasmada();
        test.args(["test", "--strict", "--timeout=30s", "-f"])
            .arg(built(&example, &name))
            .arg(support::path("examples/leaderworkerset/cases.yaml"));
        let said = support::run(&mut test).unwrap();
        assert_eq!(said, ("11 passed, 0 failed\n".into(), "".into()), "{name}");
    }
}
