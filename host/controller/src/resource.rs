//! The InterpreterPlugin custom resource. Later releases must be able to read all that is stored here.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::core::schema::StructuralSchemaRewriter;
use kube::{CustomResource, CustomResourceExt};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wasmada_core::manifest::{NO_BASE, Reinterpret};
use wasmada_core::operation::Operation;
use wasmada_core::target::Target;
use wasmada_engine::plugin::{Claims, Spec};

use crate::api::Object;
use crate::registration::{self, Pair};
use crate::webhooks::items;

/// The name of its CustomResourceDefinition.
pub const DEFINITION: &str = "interpreterplugins.wasmada.io";
/// Raised with each change of the schema. A host never replaces a later one, which could prune fields.
pub(crate) const REVISION: (&str, u32) = ("wasmada.io/schema-revision", 6);
/// The fields of a stored status that have writers of their own, beside [`Status`]'s.
pub(crate) const NOTES: &str = "replicas";
pub(crate) const REINTERPRETATION: &str = "reinterpretation";
/// The modules that a cluster's plugin may name.
const REFERENCE: &str = "(builtin:|catalog:|oci://|https://|configmap://).+";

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
    /// Ready, Serving, Shadowed and Conflicted, and others while they have something to say.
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
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LastGood {
    pub generation: i64,
    /// That generation's spec, as JSON text, which no later schema prunes or defaults.
    /// Its `pinnedBase` has the digest of the module that it extends.
    pub spec: String,
    /// The SHA-256 of its module, in hexadecimal.
    pub sha256: String,
    /// For a module from a registry, the reference that gives it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<String>,
}

impl Status {
    /// Reads each part by itself, since a later release may have written one that this cannot.
    pub(crate) fn of(object: &Object) -> Self {
        fn each<'a, T: Deserialize<'a>>(list: &'a Value) -> Vec<T> {
            items(list).iter().flat_map(T::deserialize).collect()
        }
        let served = |served: &Value| {
            Some(Served {
                api_version: served["apiVersion"].as_str()?.into(),
                kind: served["kind"].as_str()?.into(),
                operations: each(&served["operations"]),
            })
        };
        let status = &object.data["status"];
        let serving = items(&status["serving"]).iter().filter_map(served);
        Self {
            observed_generation: status["observedGeneration"].as_i64(),
            digest: status["digest"].as_str().map(Into::into),
            serving: serving.filter(|it| !it.operations.is_empty()).collect(),
            last_good: LastGood::deserialize(&status["lastGood"]).ok(),
            conditions: each(&status["conditions"]),
        }
    }

    /// What to store. While the recorded version stands, so does all that was stored with it.
    pub(crate) fn in_place_of(&self, object: &Object) -> Value {
        let old = Self::of(object);
        let stands = (&old.last_good, &old.serving, &old.digest)
            == (&self.last_good, &self.serving, &self.digest);
        let (mut new, stored) = (json!(self), object.data["status"].as_object());
        for (key, value) in stored.filter(|_| stands).into_iter().flatten() {
            if !["observedGeneration", "conditions", NOTES, REINTERPRETATION]
                .contains(&key.as_str())
            {
                new[key] = value.clone();
            }
        }
        new["targets"] = self.targets(object).into();
        new
    }

    /// The kinds, for a printer column, which can show only the first item of a list.
    fn targets(&self, object: &Object) -> String {
        const SHOWN: usize = 3;
        let mut targets = BTreeSet::from_iter(self.pairs().into_iter().map(|pair| pair.target));
        if targets.is_empty() {
            targets.extend(Claims::salvage(&object.data["spec"]).targets);
        }
        let name = |target: &Target| match target.group_and_version().0 {
            "" | "*" => target.kind.clone(),
            group => format!("{}.{group}", target.kind),
        };
        let mut names = Vec::from_iter(targets.iter().map(name).collect::<BTreeSet<_>>());
        if names.len() > SHOWN {
            let more = names.split_off(SHOWN).len();
            names.push(format!("+{more}"));
        }
        names.join(",")
    }

    /// Whether some version has loaded on some replica.
    pub(crate) fn has_worked(&self) -> bool {
        self.last_good.is_some() || !self.serving.is_empty()
    }

    pub(crate) fn pairs(&self) -> BTreeSet<Pair> {
        let pairs = self.serving.iter().flat_map(|served| {
            let target = Target::new(&served.api_version, &served.kind);
            served.operations.iter().map(move |&operation| Pair {
                target: target.clone(),
                operation,
            })
        });
        pairs.collect()
    }
}

/// Whether a plugin's latest spec asks for re-interpretation.
pub(crate) fn reinterprets(object: &Object) -> bool {
    object.data["spec"]["reinterpret"] == json!(Reinterpret::OnChange)
}

impl Served {
    pub(crate) fn all(pairs: &BTreeSet<Pair>) -> Vec<Self> {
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

/// A type's schema, as an API server takes it.
pub(crate) fn structural<T: JsonSchema>() -> Value {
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
