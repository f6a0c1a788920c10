//! Spans, as the OpenTelemetry Collector gets them.

use std::fs;
use std::net::TcpStream;

use serde_json::json;

use crate::fixtures::{Folder, about_kind};
use crate::support::kubernetes::{Processes, free_ports};
use crate::support::{Host, eventually, tool_of};

const SECRET: &str = "hunter2";

/// A host whose plugin for Widgets quotes each of them, and fails for those that ask.
async fn host(folder: &Folder, variables: &[(&str, &str)]) -> Host {
    let script = "function InterpretHealth(o) print(o.spec.key) assert(not o.spec.fail, o.spec.key) return true end";
    let spec = json!({
        "module": "builtin:lua",
        "targets": [{"apiVersion": "example.io/v1", "kind": "Widget"}],
        "config": {"healthInterpretation": {"luaScript": script}},
        "limits": {"timeout": "30s"},
    });
    let manifest = |name, spec| json!({"apiVersion": "wasmada.io/v1alpha1", "kind": "InterpreterPlugin", "metadata": {"name": name}, "spec": spec});
    let gone = json!({"module": "absent.wasm", "targets": [{"apiVersion": "example.io/v1", "kind": "Gadget"}]});
    folder.write(
        "all.yaml",
        format!(
            "{}\n---\n{}",
            manifest("talker", spec),
            manifest("gone", gone)
        ),
    );
    let mut command = Host::command();
    command
        .args(["--listen=127.0.0.1:0", "--plugins"])
        .arg(folder.as_ref());
    let mut host = Host::spawn(
        command
            .envs(variables.iter().copied())
            .env("NO_PROXY", "127.0.0.1"),
    )
    .await;
    host.until_ready().await;
    host
}

#[tokio::test]
async fn calls_and_loads_reach_a_collector_without_any_objects_contents() {
    let (logs, [port]) = (Folder::new(), free_ports());
    let config = json!({
        "receivers": {"otlp": {"protocols": {"http": {"endpoint": format!("127.0.0.1:{port}")}}}},
        "exporters": {"debug": {"verbosity": "detailed"}},
        "service": {
            "telemetry": {"metrics": {"level": "none"}},
            "pipelines": {"traces": {"receivers": ["otlp"], "exporters": ["debug"]}},
        },
    });
    let (mut processes, mut collector) = (
        Processes::new(logs.as_ref()),
        tool_of("collector", "otelcol"),
    );
    collector.arg("--config").arg(
        logs.write("config.yaml", config.to_string())
            .path("config.yaml"),
    );
    processes.start("collector", &mut collector);
    eventually("the collector listens", async || {
        TcpStream::connect(("127.0.0.1", port)).ok()
    })
    .await;

    let (folder, endpoint) = (Folder::new(), format!("http://127.0.0.1:{port}"));
    let mut host = host(&folder, &[("OTEL_EXPORTER_OTLP_ENDPOINT", &endpoint)]).await;
    for fail in [false, true] {
        let request = about_kind(
            "Widget",
            "InterpretHealth",
            json!({"key": SECRET, "fail": fail}),
        );
        assert_eq!(host.call(&request).await["successful"], !fail);
    }
    host.terminate();
    assert!(host.ended().await.success());

    let received = fs::read_to_string(logs.path("collector.log")).unwrap();
    assert!(!received.contains(SECRET), "{received}");
    let received = Vec::from_iter(received.split_whitespace()).join(" ");
    assert!(
        received.contains("service.name: Str(wasmada)"),
        "{received}"
    );
    let count = |parts: &[&str]| {
        let spans = received.split("Span #");
        spans
            .filter(|span| parts.iter().all(|part| span.contains(part)))
            .count()
    };
    let call = [
        "Name : call",
        "operation: Str(InterpretHealth)",
        "kind: Str(Widget)",
        "object: Str(one)",
    ];
    assert_eq!(count(&call), 2, "{received}");
    assert_eq!(
        count(&["Name : call", "Status code : Error", "outcome: Str(error)"]),
        1
    );
    assert_eq!(count(&["Name : run", "plugin: Str(talker)"]), 2);
    assert_eq!(
        count(&["Name : load", "plugin: Str(talker)", "Status code : Unset"]),
        1
    );
    assert!(
        count(&[
            "Name : load",
            "plugin: Str(gone)",
            "outcome: Str(FetchFailed)"
        ]) > 0
    );
}

#[tokio::test]
async fn a_collector_that_is_away_or_cannot_be_spoken_to_fails_no_call() {
    let [port] = free_ports();
    let endpoint = format!("http://127.0.0.1:{port}");
    for protocol in ["http/protobuf", "grpc"] {
        let variables = [
            ("OTEL_EXPORTER_OTLP_ENDPOINT", &*endpoint),
            ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
        ];
        let folder = Folder::new();
        let mut host = host(&folder, &variables).await;
        let request = about_kind("Widget", "InterpretHealth", json!({"key": ""}));
        assert_eq!(host.call(&request).await["healthy"], true);
        assert_eq!(
            host.lines_with("no traces are exported").len(),
            usize::from(protocol == "grpc")
        );
        host.terminate();
        assert!(host.ended().await.success());
    }
}
