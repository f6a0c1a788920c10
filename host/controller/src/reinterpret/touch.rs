//! The least change that makes Karmada ask again, for each operation.
//!
//! Karmada reflects and judges a member's object only when that changes, and reads replicas only
//! when the template does. Those two touches therefore reach members, as an annotation of the
//! object itself and never of its pods. The others end in the control plane unless an answer differs.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wasmada_core::operation::Operation::{self, *};
use wasmada_core::target::Target;

use crate::api::Object;
use crate::registration::Pair;
use crate::webhooks::items;

const ON_MEMBER: &str = "wasmada.io/reinterpreted";
/// Karmada takes a key with `.karmada.io` for its own, so this activates no `Lazy` policy's
/// pending change, which could move the workload.
const ON_TEMPLATE: &str = "wasmada.io/reinterpreted.karmada.io";

/// What Karmada is to ask again.
#[derive(Default)]
pub struct Scope {
    pub pairs: BTreeSet<Pair>,
    /// The kinds to ask about in each member whose health is Unknown.
    pub unknown_health: Vec<Target>,
    /// Of the templates. None is all, with those that have none.
    pub namespace: Option<String>,
}

/// What is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    /// The object in a Work gets an annotation, and so does the member's.
    Member,
    /// A Work gets a new generation, and the same meaning.
    Work,
    /// A binding does.
    Binding,
    /// A template gets an annotation, after which Karmada asks everything.
    Template,
}

impl Scope {
    fn has(&self, kind: &Target, operations: &[Operation]) -> bool {
        let mut pairs = self.pairs.iter();
        pairs.any(|pair| operations.contains(&pair.operation) && pair.target.covers(kind))
    }

    fn includes(&self, namespace: &Value) -> bool {
        self.namespace.as_ref().is_none_or(|own| namespace == own)
    }

    fn needs_template(&self, kind: &Target) -> bool {
        self.has(kind, &[InterpretReplica, InterpretComponent])
    }

    pub(super) fn of_work(&self, work: &Object) -> Option<Touch> {
        let (spec, status) = (&work.data["spec"], &work.data["status"]);
        let [manifest] = items(&spec["workload"]["manifests"]) else {
            return None;
        };
        let kind = kind_of(manifest)?;
        // Karmada's own Works, such as those of namespaces, have no binding.
        let mut keys = work.metadata.annotations.iter().flatten();
        let is_bound = keys.any(|(key, _)| key.ends_with("resourcebinding.karmada.io/name"));
        let is_at_rest =
            work.metadata.deletion_timestamp.is_some() || spec["suspendDispatching"] == true;
        let is_wanted = self.includes(&manifest["metadata"]["namespace"]);
        if !is_bound || is_at_rest || !is_wanted || self.needs_template(&kind) {
            return None;
        }
        let is_unknown = status["manifestStatuses"][0]["health"] == "Unknown"
            && self.unknown_health.iter().any(|it| it.covers(&kind));
        match is_unknown || self.has(&kind, &[InterpretStatus, InterpretHealth]) {
            true => Some(Touch::Member),
            false => self.has(&kind, &[Retain]).then_some(Touch::Work),
        }
    }

    pub(super) fn of_binding(&self, binding: &Object) -> Option<Touch> {
        let spec = &binding.data["spec"];
        let kind = kind_of(&spec["resource"])?;
        let is_wanted = self.includes(&spec["resource"]["namespace"]);
        if binding.metadata.deletion_timestamp.is_some() || !is_wanted {
            return None;
        }
        if self.needs_template(&kind) {
            return Some(Touch::Template);
        }
        let is_needed = self.has(&kind, &[AggregateStatus, ReviseReplica])
            || spec["propagateDeps"] == true && self.has(&kind, &[InterpretDependency]);
        is_needed.then_some(Touch::Binding)
    }
}

impl Touch {
    /// The merge patch for a Work or a binding as it is now, or for that binding's template.
    pub(super) fn patch(self, object: &Object, stamp: &str) -> Value {
        let spec = &object.data["spec"];
        let change = match self {
            Self::Template => return json!({"metadata": {"annotations": {ON_TEMPLATE: stamp}}}),
            Self::Member => {
                let mut manifest = spec["workload"]["manifests"][0].clone();
                manifest["metadata"]["annotations"][ON_MEMBER] = stamp.into();
                json!({"workload": {"manifests": [manifest]}})
            }
            // Absent and false mean the same.
            Self::Work => {
                json!({"suspendDispatching": spec["suspendDispatching"].is_null().then_some(false)})
            }
            // Karmada only compares this with what it was before. The number stays the same.
            Self::Binding => {
                let old = spec["resource"]["resourceVersion"].as_str();
                let old = old.unwrap_or_default();
                let new = (old.strip_prefix('0')).map_or_else(|| format!("0{old}"), Into::into);
                json!({"resource": {"resourceVersion": new}})
            }
        };
        json!({"metadata": {"resourceVersion": object.metadata.resource_version}, "spec": change})
    }
}

pub(super) fn kind_of(object: &Value) -> Option<Target> {
    let (api_version, kind) = (object["apiVersion"].as_str()?, object["kind"].as_str()?);
    Some(Target::new(api_version, kind))
}
