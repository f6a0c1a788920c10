//! `wasmada new --crd`

use crate::project::{Project, fails_with, succeeds};
use crate::support;

fn start(language: &str) -> Project {
    let crd = support::path("tests/languages/probes/crd.yaml");
    Project::from("fleet", language, ["--crd", crd.to_str().unwrap()])
}

fn builds_and_passes(language: &str) -> Project {
    let project = start(language);
    let built = succeeds(&mut project.wasmada("build"));
    let hooks = "example.io/v2 Fleet: AggregateStatus, InterpretDependency, InterpretHealth, \
                 InterpretStatus, InterpretReplica, ReviseReplica";
    assert!(built.contains(hooks), "{built}");
    let said = support::run(&mut project.wasmada("test -f plugin.yaml cases --timeout 30s"));
    assert_eq!(said.unwrap(), ("6 passed, 0 failed\n".into(), "".into()));
    project
}

#[test]
fn a_crd_starts_a_rust_project() {
    builds_and_passes("rust");
}

#[test]
fn a_crd_starts_a_go_project_that_go_finds_no_fault_in() {
    let project = builds_and_passes("go");
    assert_eq!(succeeds(&mut project.shell("go vet; gofmt -l *.go")), "");
}

#[test]
fn a_crd_starts_a_javascript_project() {
    builds_and_passes("js");
}

#[test]
fn a_crd_starts_a_typescript_project() {
    builds_and_passes("ts");
}

#[test]
fn a_crd_starts_a_python_project() {
    builds_and_passes("python");
}

#[test]
fn a_file_without_the_kind_says_what_it_has_and_leaves_no_folder() {
    let project = start("go");
    let crd = support::path("tests/languages/probes/crd.yaml");
    for (rest, message) in [
        (
            "--lang go --target example.io/v9/Fleet",
            "example.io/v1/Fleet, example.io/v2/Fleet",
        ),
        ("--lang c", "--crd is for Rust, Go"),
    ] {
        let mut new = project.wasmada(&format!("new other {rest} --crd"));
        fails_with(new.arg(&crd), message);
    }
    let mut new = project.wasmada("new other --lang go --crd plugin.yaml");
    fails_with(&mut new, "it holds no CustomResourceDefinition");
    assert!(!project.folder.join("other").exists());
}
