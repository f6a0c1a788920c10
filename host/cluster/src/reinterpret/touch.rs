//! What each Work and each binding needs, for the operations that are to be asked again.

use std::collections::BTreeSet;
use std::fmt;

use kube::ResourceExt;
use serde_json::Value;
use wasmada_core::json::items;
use wasmada_core::operation::Operation::{self, *};
use wasmada_core::pair::Pair;
use wasmada_core::target::Target;

use super::text;
use crate::api::Object;

/// What Karmada is to ask again.
#[derive(Default)]
pub struct Scope {
    pub pairs: BTreeSet<Pair>,
    /// The kinds to ask about in each member whose health is Unknown.
    pub unknown_health: Vec<Target>,
    /// Of the templates. None is all, with those that have none.
    pub namespace: Option<String>,
}

/// What is brought up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    /// A Work's record of its member's status and health.
    Reflection,
    /// A Work is applied again.
    Retention,
    /// A binding's replicas and components.
    Replicas,
    /// A binding's Works and dependencies.
    Rebuild,
    /// The status of a binding's template.
    Aggregation,
}

/// Names a template as its Works' name does, without a group.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Template {
    pub namespace: String,
    pub kind: String,
    pub name: String,
}

impl Template {
    pub(super) fn of(object: &Value) -> Self {
        Self {
            kind: text(&object["kind"]).into(),
            ..Self::named(&object["metadata"])
        }
    }

    pub(super) fn named(reference: &Value) -> Self {
        let [namespace, kind, name] =
            ["namespace", "kind", "name"].map(|key| text(&reference[key]).to_owned());
        Self {
            namespace,
            kind,
            name,
        }
    }
}

impl Scope {
    pub(super) fn has(&self, kind: &Target, operations: &[Operation]) -> bool {
        let mut pairs = self.pairs.iter();
        pairs.any(|pair| operations.contains(&pair.operation) && pair.target.covers(kind))
    }

    fn includes(&self, namespace: &Value) -> bool {
        self.namespace.as_ref().is_none_or(|own| namespace == own)
    }

    pub(super) fn needs_health(&self, kind: &Target, work: &Object) -> bool {
        let health = &work.data["status"]["manifestStatuses"][0]["health"];
        // A binding shows a member that was never reflected as Unknown too.
        let is_unknown = health.is_null() || health == "Unknown";
        self.has(kind, &[InterpretHealth])
            || is_unknown && self.unknown_health.iter().any(|it| it.covers(kind))
    }

    pub(super) fn of_work(&self, work: &Object) -> Vec<Touch> {
        let wanted = manifest(work).filter(|it| self.includes(&it["metadata"]["namespace"]));
        let Some(kind) = wanted.map(Target::of) else {
            return Vec::new();
        };
        let reflects = self.has(&kind, &[InterpretStatus]) || self.needs_health(&kind, work);
        chosen([
            (Touch::Reflection, reflects && holds(work, "Applied")),
            (Touch::Retention, self.has(&kind, &[Retain])),
        ])
    }

    pub(super) fn of_binding(&self, binding: &Object) -> Vec<Touch> {
        let spec = &binding.data["spec"];
        let is_wanted = self.includes(&spec["resource"]["namespace"]);
        if binding.metadata.deletion_timestamp.is_some() || !is_wanted {
            return Vec::new();
        }
        let has = |operations: &[_]| self.has(&Target::of(&spec["resource"]), operations);
        // Karmada does not count the replicas of what travels only as a dependency.
        let counts = spec["placement"].is_object() && has(&[InterpretReplica, InterpretComponent]);
        let rebuilds = is_workload(spec) && has(&[ReviseReplica])
            || has_dependencies(binding) && has(&[InterpretDependency]);
        chosen([
            (Touch::Aggregation, has(&[AggregateStatus])),
            (Touch::Replicas, counts),
            (Touch::Rebuild, rebuilds),
        ])
    }
}

fn chosen<const N: usize>(all: [(Touch, bool); N]) -> Vec<Touch> {
    let needed = all.into_iter().filter(|(_, is_needed)| *is_needed);
    needed.map(|(touch, _)| touch).collect()
}

impl fmt::Display for Touch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reflection => "the status and health",
            Self::Retention => "the retained fields",
            Self::Replicas => "the replicas",
            Self::Rebuild => "the dependencies and shares",
            Self::Aggregation => "the aggregated status",
        })
    }
}

/// What a binding's Work sends. Karmada's own Works, such as those of namespaces, have no binding.
pub(super) fn manifest(work: &Object) -> Option<&Value> {
    let mut keys = work.annotations().keys();
    let is_bound = keys.any(|key| key.ends_with("resourcebinding.karmada.io/name"));
    match items(&work.data["spec"]["workload"]["manifests"]) {
        [only] if is_bound && work.metadata.deletion_timestamp.is_none() => Some(only),
        _ => None,
    }
}

/// Whether a condition is true.
pub(super) fn holds(object: &Object, type_: &str) -> bool {
    let mut conditions = items(&object.data["status"]["conditions"]).iter();
    conditions.any(|it| it["type"] == type_ && it["status"] == "True")
}

/// Whether Karmada calls ReviseReplica for a binding with this spec.
pub(super) fn is_workload(spec: &Value) -> bool {
    spec["replicas"].as_i64() > Some(0)
        || spec["replicaRequirements"].is_object()
        || !items(&spec["components"]).is_empty()
}

/// Karmada distributes no dependencies for a ClusterResourceBinding.
pub(super) fn has_dependencies(binding: &Object) -> bool {
    binding.data["spec"]["propagateDeps"] == true && binding.metadata.namespace.is_some()
}
