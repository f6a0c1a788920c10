//! The InterpreterPlugin's CustomResourceDefinition.

use kube_core::CustomResourceExt;
use kube_core::schema::StructuralSchemaRewriter;
use kube_derive::CustomResource;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::manifest::{NO_BASE, Spec};
use crate::status::{NOTES, REINTERPRETATION, Status};

/// The name of its CustomResourceDefinition.
pub const DEFINITION: &str = "interpreterplugins.wasmada.io";
/// Raised with each change of the schema. A host never replaces a later one, which could prune fields.
pub const REVISION: (&str, u32) = ("wasmada.io/schema-revision", 6);
/// The modules that a cluster's plugin may name.
const REFERENCE: &str = "(builtin:|catalog:|oci://|https://|configmap://).+";

#[derive(Clone, Debug, CustomResource, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "wasmada.io",
    version = "v1alpha1",
    kind = "InterpreterPlugin",
    status = "Status",
    crates(kube_core = "kube_core")
)]
#[kube(doc = "A WebAssembly plugin that interprets some kinds of object for Karmada.")]
#[serde(transparent)]
pub struct Declared {
    spec: Spec,
}

/// A type's schema, as an API server takes it.
pub fn structural<T: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::openapi3();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let settings = settings.with_transform(StructuralSchemaRewriter);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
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
        column("Targets", ".status.targets"),
    ]);

    // What only the API server needs of the schema. In a folder, for one, a module may be a file.
    let schema = &mut version["schema"]["openAPIV3Schema"]["properties"];
    let status = &mut schema["status"]["properties"];
    let text = |about| json!({"description": about, "type": "string"});
    let own = |about| json!({"description": about, "type": "object", "x-kubernetes-preserve-unknown-fields": true});
    status["targets"] = text("Its kinds, in short.");
    status["lease"] = text(
        "The host's Lease, as NAMESPACE/NAME. The conditions are live while that is being renewed.",
    );
    status[NOTES] = own("What each replica has to tell the leader. Its form may change.");
    status[REINTERPRETATION] = own("How far re-interpretation has come. Its form may change.");
    let spec = &mut schema["spec"]["properties"];
    spec["module"]["pattern"] = format!("^{REFERENCE}$").into();
    spec["extends"]["pattern"] = format!("^({}|{REFERENCE})$", NO_BASE).into();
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
