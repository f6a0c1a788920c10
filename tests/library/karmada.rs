//! The list of what Karmada interprets by itself, against Karmada's source.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use wasmada_core::operation::Operation::{self, *};
use wasmada_core::target::Target;
use wasmada_karmada::{self as karmada, By};

use crate::support::folder_from;

fn files_named(name: &str, folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let found = paths.flat_map(|path| match path.is_dir() {
        true => files_named(name, &path),
        false => Vec::from_iter(path.ends_with(name).then_some(path)),
    });
    found.collect()
}

/// The kind of a line such as `s[appsv1.SchemeGroupVersion.WithKind(util.DeploymentKind)] = …`.
fn kind_registered_by(line: &str) -> Option<Target> {
    let (package, rest) = line.split_once(".SchemeGroupVersion.WithKind(util.")?;
    let api_version = match package.trim().strip_prefix("s[")? {
        "corev1" => "v1",
        "appsv1" => "apps/v1",
        "autoscalingv2" => "autoscaling/v2",
        "batchv1" => "batch/v1",
        "mcsv1alpha1" => "multicluster.x-k8s.io/v1alpha1",
        "networkingv1" => "networking.k8s.io/v1",
        "policyv1" => "policy/v1",
        other => panic!("Karmada now interprets a kind of {other}"),
    };
    Some(Target::new(api_version, rest.split_once("Kind)]")?.0))
}

#[crate::support::needs("KARMADA_SRC")]
#[test]
fn the_listed_pairs_are_those_in_karmadas_source() {
    let source = folder_from("KARMADA_SRC").unwrap();
    let defaults = source.join("pkg/resourceinterpreter/default");
    let mut found = BTreeSet::new();
    for (file, operation) in [
        ("aggregatestatus", AggregateStatus),
        ("dependencies", InterpretDependency),
        ("healthy", InterpretHealth),
        ("reflectstatus", InterpretStatus),
        ("replica", InterpretReplica),
        ("retain", Retain),
        ("revisereplica", ReviseReplica),
    ] {
        let text = fs::read_to_string(defaults.join(format!("native/{file}.go"))).unwrap();
        let kinds = text.lines().filter_map(kind_registered_by);
        found.extend(kinds.map(|kind| (kind, operation, By::Native)));
    }
    for file in files_named("customizations.yaml", &defaults) {
        let text = fs::read_to_string(file).unwrap();
        let spec = &wasmada_core::yaml::documents(&text).remove(0).unwrap()["spec"];
        let kind: Target = serde_json::from_value(spec["target"].clone()).unwrap();
        for key in spec["customizations"].as_object().unwrap().keys() {
            let operation = Operation::of_lua_key(key).unwrap();
            found.insert((kind.clone(), operation, By::BundledLua));
        }
    }
    assert_eq!(karmada::pairs().collect::<BTreeSet<_>>(), found);
    for (kind, operation, by) in found {
        assert_eq!(karmada::interprets(&kind, operation), Some(by));
    }
}

#[crate::support::needs("KARMADA_SRC")]
#[test]
fn the_listed_groups_are_those_in_karmadas_source() {
    let source = folder_from("KARMADA_SRC").unwrap();
    let folders = ["pkg/apis", "operator/pkg/apis"].map(|apis| source.join(apis));
    let mut found = BTreeSet::new();
    for file in folders.iter().flat_map(|it| files_named("doc.go", it)) {
        let text = fs::read_to_string(file).unwrap();
        let groups = text.lines().filter_map(|it| it.split_once("+groupName="));
        found.extend(groups.map(|(_, group)| group.to_owned()));
    }
    assert_eq!(Vec::from_iter(found), karmada::GROUPS);
}
