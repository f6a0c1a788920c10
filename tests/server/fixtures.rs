use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{self, Host, calls};

/// A plugin folder that is removed when this is dropped.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file in place, as `cp` does.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Declares a puppet that signs its answers with its name.
    pub fn puppet(&self, name: &str, spec: Value) -> &Self {
        self.write(&format!("{name}.yaml"), manifest(name, name, spec))
    }
}

impl AsRef<Path> for Folder {
    fn as_ref(&self) -> &Path {
        self.0.path()
    }
}

/// A puppet's manifest, with `spec` merged over it. Its time limit is long, for busy machines.
pub fn manifest(name: &str, tag: &str, spec: Value) -> String {
    let mut manifest = json!({
        "apiVersion": "wasmada.io/v1alpha1",
        "kind": "InterpreterPlugin",
        "metadata": {"name": name},
        "spec": {"module": support::puppet(), "config": {"tag": tag}, "limits": {"timeout": "30s"}},
    });
    json_patch::merge(&mut manifest["spec"], &spec);
    manifest.to_string()
}

/// A host with one puppet, named `puppet`.
pub async fn puppet_host(spec: Value) -> (Host, Folder) {
    let folder = Folder::new();
    (Host::serve(folder.puppet("puppet", spec)).await, folder)
}

/// A request about a Puppet with this spec.
pub fn about(operation: &str, spec: Value) -> Value {
    about_kind("Puppet", operation, spec)
}

pub fn about_kind(kind: &str, operation: &str, spec: Value) -> Value {
    let metadata = json!({"name": "one", "namespace": "shop"});
    calls::request(
        operation,
        json!({"apiVersion": "example.io/v1", "kind": kind, "metadata": metadata, "spec": spec}),
    )
}

/// The tag of the puppet that answers InterpretStatus, or null if the call fails.
pub async fn answered_by(host: &Host) -> Value {
    host.call(&about("InterpretStatus", json!({}))).await["rawStatus"]["by"].take()
}
