//! What the host says of rules that load, and are probably wrong.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixtures::{assert_says, thing, yaml};
use crate::support::{self, Host};

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.io}
spec:
  group: example.io
  names: {kind: Thing, plural: things}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          metadata: {type: object, properties: {name: {type: string}}}
          spec:
            type: object
            properties:
              replicas: {type: integer}
              port: {x-kubernetes-int-or-string: true}
              open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}}
              anything: {x-kubernetes-preserve-unknown-fields: true}
              settings: {type: object, additionalProperties: {type: string}}
              secretRef: &named {type: object, properties: {name: {type: string}}}
              sources: {type: array, items: *named}
              inner: {type: object, x-kubernetes-embedded-resource: true, properties: {spec: *named}}
              pod:
                type: object
                properties:
                  spec: {type: object, properties: {containers: {type: array, items: *named}}}
          status:
            type: object
            properties:
              readyReplicas: {type: integer}
              phase: {type: string}
";

const THING: &str = "example.io/v1 Thing";
const DEPLOYMENT: &str = "apps/v1 Deployment";

/// `kinds` are as `apps/v1 Deployment, v1 Pod`.
fn manifest(name: &str, kinds: &str, config: &str) -> Value {
    let target = |kind: &str| {
        let (api_version, kind) = kind.split_once(' ').unwrap();
        json!({"apiVersion": api_version, "kind": kind})
    };
    json!({
        "apiVersion": "wasmada.io/v1alpha1",
        "kind": "InterpreterPlugin",
        "metadata": {"name": name},
        "spec": {
            "module": "builtin:rules",
            "extends": "none",
            "targets": kinds.split(", ").map(target).collect::<Value>(),
            "config": yaml(&format!("{{{config}}}")),
        },
    })
}

fn folder(manifests: &[Value]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let list = json!({"kind": "List", "items": manifests});
    fs::write(folder.path().join("plugins.json"), list.to_string()).unwrap();
    fs::write(folder.path().join("crd.yaml"), CRD).unwrap();
    folder
}

/// The output and the errors of a command that must succeed.
fn run(folder: impl AsRef<Path>, line: &str) -> (String, String) {
    support::run(
        support::wasmada()
            .current_dir(&folder)
            .args(line.split(' ')),
    )
    .unwrap()
}

/// The messages for one plugin in the report of `inspect`.
fn messages(report: &str, name: &str) -> Vec<String> {
    let report: Value = serde_json::from_str(report).unwrap();
    let mut plugins = report["plugins"].as_array().unwrap().iter();
    let plugin = plugins.find(|it| it["name"] == name).unwrap();
    let warnings = plugin["warnings"].as_array().into_iter().flatten();
    (warnings.map(|it| it["message"].as_str().unwrap().into())).collect()
}

/// Each config gets one warning, with this text, or none if the text is empty.
fn assert_warnings(cases: &[(&str, &str, &str)]) {
    let each = cases.iter().enumerate();
    let each = each.map(|(n, (kinds, config, _))| manifest(&format!("p{n}"), kinds, config));
    let (report, _) = run(folder(&Vec::from_iter(each)), "inspect . -o json");
    for (n, (_, config, wanted)) in cases.iter().enumerate() {
        let found = messages(&report, &format!("p{n}"));
        assert_eq!(
            found.len(),
            usize::from(!wanted.is_empty()),
            "{config}: {found:?}"
        );
        assert_says(found.concat(), wanted);
    }
}

#[test]
fn a_wrong_path_is_named_with_the_nearest_match() {
    assert_warnings(&[
        (
            THING,
            "replicas: {path: spec.replica}",
            r#"config.replicas.path: in example.io/v1 Thing, spec has no field "replica"; did you mean spec.replicas?"#,
        ),
        (THING, "replicas: {path: replicas}", "mean spec.replicas?"),
        (
            THING,
            "retain: [{path: sepc.secretref.name}]",
            "mean spec.secretRef.name?",
        ),
        (
            THING,
            "retain: [{path: metadata.lables}]",
            "mean metadata.labels?",
        ),
        (
            THING,
            "retain: [{path: spec.sources.name}]",
            "mean spec.sources[*].name?",
        ),
        (
            THING,
            "retain: [{path: 'spec.sources[nam]'}]",
            "mean spec.sources[name]?",
        ),
        (
            THING,
            "retain: [{path: spec.secretRef.zone}]",
            "the nearest are name",
        ),
        (
            THING,
            "aggregate: {readyReplica: sum}",
            "mean readyReplicas?",
        ),
        (
            THING,
            "aggregate: {phase: all}",
            "status.phase is a string, not a boolean",
        ),
        (
            THING,
            "dependencies: [{podTemplate: spec.pod.spec}]",
            "mean spec.pod?",
        ),
        (
            THING,
            "dependencies: [{podTemplate: spec.inner}]",
            "is not a pod template",
        ),
        (
            THING,
            "dependencies: [{apiVersion: v1, kind: Secret, name: spec.secretRef}]",
            "mean spec.secretRef.name?",
        ),
        (
            THING,
            "dependencies: [{apiVersion: v1, kind: Secret, each: 'spec.source[*]', name: name}]",
            "mean spec.sources[*]?",
        ),
        (
            "example.io/* *",
            "retain: [{path: spec.prot}]",
            "mean spec.port?",
        ),
        (
            "v1 ConfigMap",
            "retain: [{path: data.app.conf}]",
            r#"mean data["app.conf"]?"#,
        ),
        (
            "v1 ConfigMap",
            "retain: [{path: 'data[*]'}]",
            "data is a map, not a list; did you mean data.*?",
        ),
        (
            DEPLOYMENT,
            "retain: [{path: 'spec.containers[name].image'}]",
            "mean spec.template.spec.containers[name].image?",
        ),
        (
            "batch/v1 CronJob",
            "dependencies: [{podTemplate: spec.jobTemplate}]",
            "mean spec.jobTemplate.spec.template?",
        ),
        (
            "apps/v1 Deployment, apps/v1 DaemonSet",
            "replicas: {path: spec.replicas}",
            "in apps/v1 DaemonSet",
        ),
    ]);
}

#[test]
fn a_path_that_an_object_can_have_gets_no_warning() {
    let paths = r#"spec.open.b.c[*].d spec.anything[k].*.e spec.settings["a.b"] spec.settings.*
        metadata.labels["a/b"] metadata.ownerReferences[uid].name metadata.finalizers kind
        spec.inner.metadata.annotations.x spec.inner.apiVersion spec.*.name spec.sources[name]"#;
    let rules = paths.split_whitespace().map(|path| json!({"path": path}));
    assert_warnings(&[
        (THING, &format!("retain: {}", Value::from_iter(rules)), ""),
        (
            THING,
            "replicas: {path: spec.port, podTemplate: spec.open, resources: spec.settings}",
            "",
        ),
        (THING, "aggregate: {'*': agreed, readyReplicas: sum}", ""),
        ("example.io/v2 Thing", "retain: [{path: spec.other}]", ""),
        ("* *", "retain: [{path: spec.other}]", ""),
        ("apps/* *", "retain: [{path: spec.other}]", ""),
        (
            "apps/v1 Deployment, apps/v1 DaemonSet",
            "retain: [{path: spec.replicas}]",
            "",
        ),
    ]);
}

#[test]
fn a_rule_on_a_field_that_karmada_drops_is_given_the_remedy() {
    assert_warnings(&[
        (
            DEPLOYMENT,
            "aggregate: {replicas: sum, conditions: conditions}",
            "never sees status.conditions, which Karmada's own InterpretStatus drops from apps/v1 Deployment; add `status: whole`",
        ),
        (DEPLOYMENT, "aggregate: {replicas: sum, '*': agreed}", ""),
        (DEPLOYMENT, "aggregate: {replicsa: sum}", "mean replicas?"),
        (
            "apps.kruise.io/v1alpha1 CloneSet",
            "aggregate: {collisionCount: max}",
            "status.collisionCount",
        ),
        (
            "autoscaling/* *",
            "aggregate: {lastScaleTime: max, other: max}",
            "sees status.lastScaleTime, which",
        ),
        (
            "apps/v1 DaemonSet",
            "aggregate: {collisionCount: max}, status: whole",
            "",
        ),
        (
            "apps/v1 ReplicaSet",
            "aggregate: {conditions: conditions, observedGeneration: generation}",
            "",
        ),
        // The second reports for the first.
        ("batch/v1 Job", "aggregate: {ready: sum}", ""),
        ("batch/* *", "status: whole", ""),
    ]);
    let mut narrowed = manifest(
        "p",
        DEPLOYMENT,
        "aggregate: {collisionCount: max}, status: whole",
    );
    narrowed["spec"]["operations"] = json!(["AggregateStatus"]);
    let (text, _) = run(folder(&[narrowed]), "inspect .");
    assert_says(text, "; add InterpretStatus to spec.operations");
}

#[test]
fn interpret_names_the_rules_of_its_operation_that_matched_nothing() {
    let config = "retain: [{path: spec.replicas}, {path: spec.port}, {path: spec.prot}],
        aggregate: {readyReplicas: sum, phase: first},
        replicas: {path: spec.replicas, default: 1},
        dependencies: [{apiVersion: v1, kind: Secret, each: 'spec.sources[*]', name: name}]";
    let folder = folder(&[manifest("p", THING, config)]);
    let members = json!([
        {"clusterName": "a", "applied": true, "status": {}},
        {"clusterName": "b", "applied": true, "status": {"readyReplicas": 0}},
    ]);
    for (name, document) in [
        ("desired", thing("spec: {port: 1}")),
        ("observed", thing("spec: {replicas: 2}")),
        ("members", members),
    ] {
        fs::write(folder.path().join(name), document.to_string()).unwrap();
    }
    let start =
        "interpret --timeout=30s -f plugins.json -f crd.yaml --desired-file desired --operation";
    for (end, wanted) in [
        (
            "retain --observed-file observed",
            &[
                "spec.port matched nothing in the observed object",
                "spec.prot matched",
            ][..],
        ),
        (
            "aggregateStatus --status-file members",
            &["phase matched nothing in any member's status"],
        ),
        (
            "interpretDependency",
            &["config.dependencies[0].each: spec.sources[*] matched nothing"],
        ),
        ("interpretReplica", &[]),
    ] {
        let (_, errors) = run(&folder, &format!("{start} {end}"));
        assert_says(&errors, "did you mean spec.port?");
        assert_eq!(
            errors.matches("matched nothing").count(),
            wanted.len(),
            "{errors}"
        );
        wanted.iter().for_each(|text| assert_says(&errors, text));
    }
}

#[tokio::test]
async fn a_server_checks_again_when_a_crd_in_its_folder_changes() {
    let folder = folder(&[manifest(
        "p",
        THING,
        "retain: [{path: spec.prot}, {path: spec.replicas}]",
    )]);
    let host = Host::serve(&folder).await;
    assert_says(host.logged("did you mean spec.port?").await, "UnknownField");
    let changed = CRD.replace(" replicas:", " replica:");
    fs::write(folder.path().join("crd.yaml"), changed).unwrap();
    host.logged("did you mean spec.replica?").await;
    assert_eq!(host.lines_with("did you mean spec.port?").len(), 1);
}

#[tokio::test]
async fn the_recipes_fit_their_real_crds_in_a_folder_of_thousands() {
    let Some(catalog) = support::folder_from("CRD_CATALOG") else {
        return;
    };
    let folder = folder(&[manifest(
        "typo",
        "cert-manager.io/v1 Certificate",
        "retain: [{path: spec.secretNam}]",
    )]);
    // This leaves the module compiled, which takes more memory than all the rest.
    run(&folder, "inspect .");
    let (files, recipes) = (
        wasmada::cases::read::files,
        support::path("examples/recipes"),
    );
    let mut plugins = files(&recipes, &["yaml"], true).unwrap();
    plugins.retain(|file| file.ends_with("plugin.yaml"));
    let crds = files(&catalog, &["yaml"], true).unwrap();
    assert!(crds.len() > 2000 && plugins.len() > 4);
    for (n, file) in crds.iter().chain(&plugins).enumerate() {
        std::os::unix::fs::symlink(file, folder.path().join(format!("{n}.yaml"))).unwrap();
    }
    let host = Host::serve(&folder).await;
    host.logged("did you mean spec.secretName?").await;
    let warnings = host.lines_with("probably a mistake");
    assert_eq!(warnings.len(), 1, "{warnings:#?}");
    let size: u64 = crds.iter().map(|it| it.metadata().unwrap().len()).sum();
    assert!(host.memory("RssAnon") < size / 2);
}
