use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::peer::Peer;
use crate::support::{Host, calls};

/// Whether Karmada's VM is to give the same answers.
#[derive(Clone, Copy, PartialEq)]
pub enum Karmada {
    Agrees,
    Differs,
}

/// A manifest for Widgets, with `spec` merged over it. Its time limit is long, for busy machines.
pub fn manifest(name: &str, spec: Value) -> Value {
    let mut manifest = json!({
        "apiVersion": "wasmada.io/v1alpha1",
        "kind": "InterpreterPlugin",
        "metadata": {"name": name},
        "spec": {
            "module": "builtin:lua",
            "targets": [{"apiVersion": "example.io/v1", "kind": "Widget"}],
            "limits": {"timeout": "30s"},
        },
    });
    json_patch::merge(&mut manifest["spec"], &spec);
    manifest
}

pub async fn serve_all(manifests: impl IntoIterator<Item = Value>) -> (Host, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (index, manifest) in manifests.into_iter().enumerate() {
        fs::write(
            folder.path().join(format!("{index}.yaml")),
            manifest.to_string(),
        )
        .unwrap();
    }
    (Host::serve(&folder).await, folder)
}

pub async fn serve(config: &Value) -> (Host, TempDir) {
    serve_all([manifest("widget", json!({"config": config}))]).await
}

pub fn config(key: &str, script: &str) -> Value {
    json!({key: {"luaScript": script}})
}

pub fn widget(spec: Value) -> Value {
    let metadata = json!({"name": "one", "namespace": "shop"});
    json!({"apiVersion": "example.io/v1", "kind": "Widget", "metadata": metadata, "spec": spec})
}

/// A script whose function runs one of several bodies: the one that [`case`] asks for.
/// Body N is on line N + 1, counting from 1, and has the arguments `object` and `other`.
pub fn choice<'a>(function: &str, bodies: impl IntoIterator<Item = &'a str>) -> String {
    let bodies = bodies
        .into_iter()
        .map(|body| format!("function(object, other) {} end,\n", body.replace('\n', " ")));
    format!(
        "local kube = require('kube') local cases = {{\n{}}}
        function {function}(object, other) return cases[object.case](object, other) end",
        String::from_iter(bodies)
    )
}

pub fn case(operation: &str, index: usize, spec: &Value) -> Value {
    let mut object = widget(spec.clone());
    object["case"] = (index + 1).into();
    calls::request(operation, object)
}

/// What Karmada's VM answers, or its error.
pub fn ask_karmada(peer: &mut Peer, config: &Value, request: &Value) -> Result<Value, String> {
    let job = json!({"side": "fresh", "customizations": config, "request": request});
    let mut reply = peer.exchange(&job);
    match reply["error"].as_str() {
        Some(error) => Err(error.into()),
        None => Ok(reply["answer"].take()),
    }
}

/// Runs function bodies. What each returns is printed and joined by commas; an error is `fails`.
pub async fn evaluate(karmada: Karmada, cases: &[(&str, &str)]) {
    let runs = cases
        .iter()
        .map(|(body, _)| format!("show(pcall(function() {body} end)),\n"));
    let script = format!(
        "local kube = require('kube')
        local function show(ok, ...)
          local shown = {{}}
          for i = 1, select('#', ...) do shown[i] = tostring((select(i, ...))) end
          return '=' .. (ok and table.concat(shown, ',') or 'fails')
        end
        function ReflectStatus() return {{shown = {{ {} }}}} end",
        String::from_iter(runs)
    );
    let config = config("statusReflection", &script);
    let request = calls::request("InterpretStatus", widget(json!({})));
    let response = serve(&config).await.0.call(&request).await;
    assert_eq!(response["successful"], true, "{response}");

    let theirs = ask_karmada(&mut Peer::start(), &config, &request).unwrap();
    let answers = [
        ("we", true, &response["rawStatus"]),
        ("Karmada", karmada == Karmada::Agrees, &theirs["rawStatus"]),
    ];
    let mut wrong = Vec::new();
    for (who, should_agree, status) in answers {
        for (index, (body, expected)) in cases.iter().enumerate() {
            let shown = &status["shown"][index].as_str().unwrap()[1..];
            if (shown == *expected) != should_agree {
                wrong.push(format!(
                    "{body}\n  expected {expected:?}; {who} gave {shown:?}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
