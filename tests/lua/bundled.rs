//! The customizations that Karmada ships, against the answers of its own VM.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::fixtures::{manifest, serve_all};
use crate::support::{self, calls};

fn customizations_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| match path.is_dir() {
        true => customizations_in(&path),
        false => Vec::from_iter(path.ends_with("customizations.yaml").then_some(path)),
    });
    found.collect()
}

#[tokio::test]
async fn karmadas_customizations_in_one_host_answer_as_they_do_in_karmada() {
    let Some(source) = support::folder_from("KARMADA_SRC") else {
        return;
    };
    let files = customizations_in(&source.join("pkg/resourceinterpreter/default/thirdparty"));
    let manifests = files.iter().map(|file| {
        let document = wasmada_core::yaml::documents(&fs::read_to_string(file).unwrap())
            .remove(0)
            .unwrap();
        let (name, spec) = (
            document["metadata"]["name"].as_str().unwrap(),
            &document["spec"],
        );
        manifest(
            name,
            json!({"targets": [spec["target"]], "config": spec["customizations"]}),
        )
    });
    let (host, _folder) = serve_all(manifests).await;

    host.passes(calls::read(support::path("tests/data/workloads.jsonl")))
        .await;
    if let Some(published) = support::shared("karmada/calls.jsonl") {
        assert_eq!(host.passes(calls::read(published)).await, 564);
    }
}
