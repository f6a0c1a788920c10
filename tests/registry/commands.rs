//! The commands that run plugins, given an `oci://` reference.

use std::fs;

use serde_json::json;

use crate::fixtures::sha256;
use crate::push::logged_in;
use crate::support;
use crate::support::registry::Registry;
use crate::support::{assert_fails, run};

#[tokio::test]
async fn inspect_interpret_and_test_take_what_oras_pushed() {
    let (registry, folder) = (Registry::private().await, tempfile::tempdir().unwrap());
    let puppet = fs::read(support::puppet()).unwrap();
    let digest = registry.push("team/puppet:1", &puppet);
    let object = json!({"apiVersion": "example.io/v1", "kind": "Puppet", "spec": {"replicas": 7}});
    let case = json!({"name": "seven", "operation": "InterpretReplica", "observedObj": object, "output": {"replica": 7}});
    fs::write(folder.path().join("object.json"), object.to_string()).unwrap();
    fs::write(folder.path().join("case.yaml"), case.to_string()).unwrap();
    let printed = |name, args: &[&str]| {
        run(logged_in(&registry, name).current_dir(&folder).args(args))
            .map(|(out, errors)| out + &errors)
    };

    for name in ["team/puppet:1", &format!("team/puppet@{digest}")] {
        let module = &registry.reference(name);
        assert!(
            printed("inspect", &[module])
                .unwrap()
                .contains(&sha256(&puppet))
        );
        let plugin = ["--timeout=30s", "-f", module];
        let call = [
            "--operation=InterpretReplica",
            "--observed-file=object.json",
        ];
        let answer = printed("interpret", &[&plugin[..], &call].concat()).unwrap();
        assert!(answer.contains('7'), "{answer}");
        let summary = printed("test", &[&plugin[..], &["case.yaml"]].concat()).unwrap();
        assert!(summary.contains("1 passed"), "{summary}");
    }
    assert_fails(
        printed("inspect", &[&registry.reference("team/puppet:2")]),
        "404 Not Found",
    );
}
