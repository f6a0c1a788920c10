use serde_json::json;

use crate::desk::{Desk, documents, rules};
use crate::support;

fn folder() -> Desk {
    let desk = Desk::new();
    let config = json!({"health": "true", "retain": [{"path": "spec.paused"}]});
    desk.put(
        "plugins/all.yaml",
        &[rules("b", config.clone()), rules("a", config)],
    );
    desk
}

#[test]
fn a_module_is_shown_with_its_size_digest_and_hooks() {
    let desk = Desk::new();
    std::fs::copy(support::puppet(), desk.path("puppet.wasm")).unwrap();
    let module = wasmada_engine::plugin::Module::read(&desk.path("puppet.wasm")).unwrap();
    desk.run("inspect puppet.wasm")
        .exits(0)
        .prints(&format!("{} bytes", module.bytes.len()))
        .prints(&module.digest)
        .prints("example.io/v1  Puppet  InterpretComponent   puppet");
    desk.write("text.wasm", "text");
    desk.run("inspect text.wasm")
        .exits(1)
        .prints("failed to load");
    desk.run("inspect gone.wasm")
        .exits(2)
        .complains("cannot read gone.wasm");
}

#[test]
fn a_folder_is_shown_with_its_chains_ties_and_failures() {
    let desk = folder();
    desk.run("inspect plugins")
        .exits(0)
        .prints("a, then b")
        .prints("a (b lost the tie)");
    let routes = desk.run("inspect plugins -o json").json()["routes"].take();
    assert_eq!(
        (&routes[3]["plugin"], &routes[3]["lostTo"]),
        (&json!("b"), &json!("a"))
    );

    desk.put("plugins/c.yaml", &[rules("c", json!({"retain": 7}))]);
    desk.run("inspect plugins")
        .exits(1)
        .prints("c (plugins/c.yaml)\n    failed to load")
        .prints("fails: plugin c is declared for it");
}

#[test]
fn the_webhook_configuration_is_printed_only_if_it_is_whole() {
    let desk = folder();
    let line = "inspect plugins --webhook-config --url https://localhost:8443";
    let printed = documents(&desk.run(line).exits(0).out).remove(0);
    let hook = &printed["webhooks"][0];
    assert_eq!(
        hook["clientConfig"]["url"],
        "https://localhost:8443/interpret"
    );
    assert_eq!(
        hook["rules"],
        json!([{"operations": ["Retain", "InterpretHealth"], "apiGroups": ["example.io"], "apiVersions": ["v1"], "kinds": ["Widget"]}])
    );
    desk.run(&format!("{line} --ca-file widget.yaml"))
        .exits(2)
        .complains("PEM certificates");
    desk.write("plugins/broken.yaml", "a: [");
    assert_eq!(desk.run(line).exits(1).out, "");
}
