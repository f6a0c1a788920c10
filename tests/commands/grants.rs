//! Grants among a command's files. `tests/live` has those of a control plane.

use serde_json::json;

use crate::desk::Desk;
use crate::support::grants::{appliance, grant, plugin};

#[test]
fn interpret_and_test_take_grants_from_their_files() {
    let (desk, shop) = (Desk::new(), appliance("team-a/shop", &["vendor/disk"]));
    desk.put("plugin.yaml", &[plugin()]);
    desk.put(
        "grant.yaml",
        &[grant("vendor", json!({"namespace": "team-a"}))],
    );
    desk.put(
        "typo.yaml",
        &[grant("vendor", json!({"namespaces": ["team-a"]}))],
    );
    let case = json!({"name": "shop", "operation": "InterpretDependency", "observedObj": shop, "output": {"dependencies": []}});
    desk.put("cases.yaml", &[case]);
    desk.put("shop.yaml", &[shop]);
    let ask = |more: &str| {
        desk.run(&format!("interpret --operation InterpretDependency --observed-file shop.yaml -f plugin.yaml{more}"))
    };
    ask("").exits(1).complains("no DependencyGrant allows");
    ask(" -f typo.yaml")
        .exits(1)
        .complains("unknown field `namespaces`");
    ask(" -f grant.yaml")
        .exits(0)
        .complains("delivers ConfigMap vendor/disk, under the grant images");
    desk.run("test cases.yaml -f plugin.yaml -f grant.yaml")
        .exits(0);
    desk.run("test cases.yaml -f plugin.yaml").exits(1);
}
