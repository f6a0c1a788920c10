//! As much of a ResourceBinding as delivery needs, whether it is an owner's or a dependency's.

use std::collections::{BTreeMap, BTreeSet};

use kube::ResourceExt;
use kube::core::ObjectMeta;
use serde_json::{Value, json};
use wasmada_cluster::api::{self, Object, Objects};
use wasmada_core::grant::{DELIVERED, Owner, Reference};
use wasmada_core::json::items;
use wasmada_core::target::Target;

/// A binding's namespace and name.
pub(super) type Key = (String, String);
/// The members that each owner draws a dependency to.
pub(super) type Entries = BTreeMap<Key, BTreeSet<String>>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Binding {
    /// Its UID and generation.
    pub version: (Option<String>, Option<i64>),
    pub template: Template,
    pub is_leaving: bool,
    pub is_ours: bool,
    /// A policy has adopted it.
    pub has_policy: bool,
    /// An owner in its own namespace draws it, which is Karmada's business.
    pub has_neighbours: bool,
    /// The members in which its template needs its dependencies.
    pub needy: BTreeSet<String>,
    /// Those of the owners in other namespaces.
    pub entries: Entries,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Template {
    pub kind: Target,
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub resource_version: String,
}

impl Binding {
    pub(super) fn all(objects: &Objects) -> BTreeMap<Key, Self> {
        let one = |object: &Object| (key(&object.metadata), Self::of(object));
        objects.values().map(|object| one(object)).collect()
    }

    pub(super) fn of(object: &Object) -> Self {
        let (spec, is_leaving) = (
            &object.data["spec"],
            object.metadata.deletion_timestamp.is_some(),
        );
        let names = |list: &Value| items(list).iter().map(|it| text(&it["name"])).collect();
        let mut needy = BTreeSet::new();
        if spec["propagateDeps"] == true && !is_leaving {
            needy = names(&spec["clusters"]);
            // Karmada keeps the owner in such a member until its replacement is healthy.
            let evictions = items(&spec["gracefulEvictionTasks"]).iter();
            let graceful = evictions.filter(|task| {
                !matches!(task["purgeMode"].as_str(), Some("Directly" | "Immediately"))
            });
            needy.extend(graceful.map(|task| text(&task["fromCluster"])));
        }
        let (own, foreign): (Vec<_>, Vec<_>) =
            (items(&spec["requiredBy"]).iter()).partition(|entry| is_neighbour(entry, object));
        let entry = |it: &Value| {
            (
                (text(&it["namespace"]), text(&it["name"])),
                names(&it["clusters"]),
            )
        };
        let resource = &spec["resource"];
        Self {
            version: (object.uid(), object.metadata.generation),
            template: Template {
                kind: Target::of(resource),
                namespace: text(&resource["namespace"]),
                name: text(&resource["name"]),
                uid: text(&resource["uid"]),
                resource_version: text(&resource["resourceVersion"]),
            },
            is_ours: object.labels().contains_key(DELIVERED),
            has_policy: !spec["placement"].is_null() || !items(&spec["clusters"]).is_empty(),
            has_neighbours: !own.is_empty(),
            entries: foreign.into_iter().map(entry).collect(),
            is_leaving,
            needy,
        }
    }
}

impl Template {
    pub(super) fn as_owner(&self) -> Owner<'_> {
        Owner {
            kind: &self.kind,
            namespace: &self.namespace,
        }
    }

    pub(super) fn as_reference(&self) -> Reference {
        Reference::named(&self.kind, &self.namespace, &self.name)
    }

    /// The binding that Karmada would give it.
    pub(super) fn binding(&self) -> Key {
        let name = api::binding_name(&self.kind.kind, &self.name);
        (self.namespace.clone(), name)
    }
}

pub(super) fn is_neighbour(entry: &Value, binding: &Object) -> bool {
    entry["namespace"].as_str() == binding.metadata.namespace.as_deref()
}

/// Leaves what [`Binding::of`] reads. A fleet has very many, and their statuses keep changing.
pub(super) fn trim(
    Object {
        metadata, mut data, ..
    }: Object,
) -> Object {
    let mut spec = json!({"placement": data["spec"]["placement"].is_object().then_some(true)});
    for field in [
        "resource",
        "propagateDeps",
        "clusters",
        "gracefulEvictionTasks",
        "requiredBy",
    ] {
        spec[field] = data["spec"][field].take();
    }
    let mut labels = metadata.labels.unwrap_or_default();
    labels.retain(|key, _| key == DELIVERED);
    Object {
        types: None,
        metadata: ObjectMeta {
            namespace: metadata.namespace,
            name: metadata.name,
            uid: metadata.uid,
            generation: metadata.generation,
            deletion_timestamp: metadata.deletion_timestamp,
            labels: Some(labels),
            ..ObjectMeta::default()
        },
        data: json!({"spec": spec}),
    }
}

fn key(metadata: &ObjectMeta) -> Key {
    let parts = [&metadata.namespace, &metadata.name];
    parts.map(|part| part.clone().unwrap_or_default()).into()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
