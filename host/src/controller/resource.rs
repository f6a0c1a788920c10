//! The InterpreterPlugin custom resource. Later releases must be able to read all that is stored here.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::{CustomResource, CustomResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::api::Object;
use crate::operation::Operation;
use crate::plugin::Spec;
use crate::registration::{self, Pair};
use crate::target::Target;

/// The name of its CustomResourceDefinition.
pub const DEFINITION: &str = "interpreterplugins.wasmada.io";
/// Raised with each change of the schema. A host never replaces a later one, which could prune fields.
pub(super) const REVISION: (&str, u32) = ("wasmada.io/schema-revision", 1);

#[derive(Clone, Debug, CustomResource, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "wasmada.io",
    version = "v1alpha1",
    kind = "InterpreterPlugin",
    status = "Status"
)]
#[kube(doc = "A WebAssembly plugin that interprets some kinds of object for Karmada.")]
#[serde(transparent)]
pub struct Declared {
    spec: Spec,
}

/// What the host has made of the plugin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The generation that the conditions describe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// The digest of the module that answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The kinds and operations that it answers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub serving: Vec<Served>,
    /// The latest version that loaded, from which a new replica loads it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_good: Option<LastGood>,
    /// Ready, Serving, Shadowed and Conflicted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

/// A kind, with its operations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Served {
    pub api_version: String,
    pub kind: String,
    pub operations: Vec<Operation>,
}

/// A version that loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LastGood {
    pub generation: i64,
    /// That generation's spec, as JSON text, which no later schema prunes or defaults.
    pub spec: String,
    /// The SHA-256 of its module, in hexadecimal.
    pub sha256: String,
    /// For a module from a registry, the reference that gives it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<String>,
}

impl Status {
    pub(super) fn of(object: &Object) -> Self {
        Self::deserialize(&object.data["status"]).unwrap_or_default()
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.serving.iter().flat_map(|served| {
            let target = Target::new(&served.api_version, &served.kind);
            served.operations.iter().map(move |&operation| Pair {
                target: target.clone(),
                operation,
            })
        })
    }
}

impl Served {
    pub(super) fn all(pairs: &BTreeSet<Pair>) -> Vec<Self> {
        let served = |(target, operations): (&Target, _)| Self {
            api_version: target.api_version.clone(),
            kind: target.kind.clone(),
            operations,
        };
        registration::by_target(pairs)
            .into_iter()
            .map(served)
            .collect()
    }
}

/// The CustomResourceDefinition.
pub fn definition() -> Value {
    let mut definition = json!(InterpreterPlugin::crd());
    definition["metadata"]["annotations"] = json!({REVISION.0: REVISION.1.to_string()});
    let names = definition["spec"]["names"]
        .as_object_mut()
        .expect("it has names");
    names.retain(|_, value| *value != json!([]));

    let version = &mut definition["spec"]["versions"][0];
    let condition = |type_, field| format!(r#".status.conditions[?(@.type=="{type_}")].{field}"#);
    let column = |name, path: &str| json!({"name": name, "type": "string", "jsonPath": path});
    let wide =
        |name, path: &str| json!({"name": name, "type": "string", "jsonPath": path, "priority": 1});
    version["additionalPrinterColumns"] = json!([
        column("Ready", &condition("Ready", "status")),
        column("Reason", &condition("Ready", "reason")),
        column("Module", ".spec.module"),
        column("Shadowed", &condition("Shadowed", "status")),
        wide("Digest", ".status.digest"),
        wide("Message", &condition("Ready", "message")),
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
    ]);

    // What only the API server needs of the schema. In a folder, for one, a module may be a file.
    let schema = &mut version["schema"]["openAPIV3Schema"]["properties"];
    let spec = &mut schema["spec"]["properties"];
    spec["module"]["pattern"] = "^(builtin:|oci://|https://|configmap://).+$".into();
    spec["sha256"]["pattern"] = "^(sha256:)?[0-9a-fA-F]{64}$".into();
    spec["targets"]["minItems"] = 1.into();
    spec["operations"]["minItems"] = 1.into();
    spec["config"] = json!({
        "description": spec["config"]["description"],
        "type": "object",
        "nullable": true,
        "x-kubernetes-preserve-unknown-fields": true,
    });
    definition
}
