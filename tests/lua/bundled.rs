//! The customizations that Karmada ships, against the answers of its own VM.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::TempDir;

use crate::fixtures::{manifest, serve_all};
use crate::support::{self, Host, calls};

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

async fn serve_bundled() -> (Host, TempDir) {
    let files = customizations_in(&support::peer::bundled_lua());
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
    serve_all(manifests).await
}

#[tokio::test]
async fn karmadas_customizations_in_one_host_answer_as_they_do_in_karmada() {
    let (host, _folder) = serve_bundled().await;
    let workloads = calls::read(support::path("tests/data/workloads.jsonl"));
    assert_eq!(host.passes(workloads).await, 10);
}

#[crate::support::needs("../shared/karmada")]
#[tokio::test]
async fn they_answer_every_published_call_as_they_do_in_karmada() {
    let (host, _folder) = serve_bundled().await;
    let published = calls::read(support::shared("karmada/calls.jsonl").unwrap());
    assert_eq!(host.passes(published).await, 564);
}
