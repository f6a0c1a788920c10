//! What takes too long for `./x test`. `./x compatible` runs it.

use serde_json::json;

use crate::examples::serve_widget;
use crate::project::{Project, succeeds};
use crate::support::{self, Host, calls};

#[tokio::test]
#[ignore = "./x compatible builds these modules"]
async fn the_first_releases_widgets_answer_as_it_built_them_and_as_we_build_them() {
    for folder in ["released", "rebuilt"] {
        for language in ["rust", "go", "js", "python", "c"] {
            let module = format!("target/compatible/{folder}/widget-{language}.wasm");
            serve_widget(support::path(&module)).await;
        }
    }
}

#[tokio::test]
#[ignore = "downloads and compiles k8s.io/api"]
async fn kubernetes_own_go_types_decode_and_an_edit_keeps_what_they_lack() {
    let project = Project::new("go");
    project.write_probe("main.go", "typed/main.go");
    succeeds(&mut project.shell("rm main_test.go; go get k8s.io/api@v0.34.1; go mod tidy"));
    succeeds(&mut project.wasmada("build"));
    let host = Host::serve(project.folder.join("plugin.yaml")).await;

    let gadget = |replicas: i32| {
        let container = json!({"name": "a", "newerField": 1, "resources": {"requests": {"cpu": "0.5"}},
            "envFrom": [{"secretRef": {"name": "token"}}]});
        json!({"apiVersion": "example.io/v1", "kind": "Gadget", "metadata": {"name": "g", "namespace": "team"},
            "spec": {"replicas": replicas, "newerField": {}, "template": {"spec": {"containers": [container]}}}})
    };
    let mut revise = calls::request("ReviseReplica", gadget(9));
    revise["replicas"] = 2.into();
    assert_eq!(
        calls::patched(&revise, &host.call(&revise).await),
        gadget(2)
    );

    let answer = host
        .call(&calls::request("InterpretDependency", gadget(1)))
        .await;
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "namespace": "team", "name": "token"});
    assert_eq!(answer["dependencies"], json!([secret]));
}
