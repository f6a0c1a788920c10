//! Karmada's bundled Lua.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::calls::Call;
use crate::support::peer::bundled_lua;

/// The `spec` of each customization.
pub struct Bundled(Vec<Value>);

impl Bundled {
    pub fn read() -> Self {
        let below = |folder: PathBuf| {
            fs::read_dir(folder)
                .into_iter()
                .flatten()
                .map(|entry| entry.unwrap().path())
        };
        let kinds = below(bundled_lua()).flat_map(below).flat_map(below);
        let mut files: Vec<_> = kinds
            .map(|kind| kind.join("customizations.yaml"))
            .filter(|file| file.exists())
            .collect();
        files.sort();
        let spec = |file: &Path| {
            let text = fs::read_to_string(file).unwrap();
            wasmada_core::yaml::documents(&text).remove(0).unwrap()["spec"].take()
        };
        Self(files.iter().map(|file| spec(file)).collect())
    }

    /// The scripts for a call's kind.
    pub fn scripts_for(&self, call: &Call) -> &Value {
        let object = &call.request["object"];
        let target = json!({"apiVersion": object["apiVersion"], "kind": object["kind"]});
        &self.0.iter().find(|spec| spec["target"] == target).unwrap()["customizations"]
    }

    /// A folder of Lua plugins: each of Karmada's, and then more with the same scripts for other kinds.
    pub fn folder(&self, at_least: usize) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (index, spec) in self
            .0
            .iter()
            .cycle()
            .take(at_least.max(self.0.len()))
            .enumerate()
        {
            let mut target = spec["target"].clone();
            if index >= self.0.len() {
                target["kind"] = format!("Kind{index}").into();
            }
            let manifest = json!({
                "apiVersion": "wasmada.io/v1alpha1",
                "kind": "InterpreterPlugin",
                "metadata": {"name": format!("lua-{index}")},
                "spec": {"module": "builtin:lua", "targets": [target], "config": spec["customizations"]},
            });
            fs::write(
                folder.path().join(format!("{index}.yaml")),
                manifest.to_string(),
            )
            .unwrap();
        }
        folder
    }
}
