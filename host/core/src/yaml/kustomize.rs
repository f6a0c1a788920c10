//! kustomize's own file, which lies in many folders of manifests and is no object.

use std::path::Path;

use serde_json::Value;

/// Whether a folder's file is to be passed over as kustomize's.
///
/// The name is not enough. Flux has a kind called Kustomization, and a plugin or cases for that,
/// in a file that is named after it, would be lost in silence.
pub fn is_kustomization(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    let is_its_own = |document: &Value| {
        matches!(
            document["kind"].as_str(),
            None | Some("Kustomization" | "Component")
        ) && ["spec", "operation", "request"]
            .iter()
            .all(|key| document.get(key).is_none())
    };
    (name == "kustomization.yaml" || name == "kustomization.yml")
        && file.is_file()
        && super::read_file(file).is_ok_and(|text| {
            // An empty file may be one of ours that is being written.
            let documents = super::documents(&text);
            !text.trim().is_empty() && documents.iter().all(|it| it.as_ref().is_ok_and(is_its_own))
        })
}
