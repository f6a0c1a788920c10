//! Where each template is placed, and the answers that Karmada has stored for it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};
use wasmada_cluster::decode;
use wasmada_cluster::server::{ControlPlane, Query, not_karmada};
use wasmada_core::grant::{DELIVERED, Owner, Reference};
use wasmada_core::json::{items, text};
use wasmada_core::target::Target;

const VERSION: &str = "work.karmada.io/v1alpha2";
const DEPENDENCIES: &str = "resourcebinding.karmada.io/dependencies";

/// Names an object. The namespace is empty for a cluster-scoped one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Key {
    #[serde(flatten)]
    pub kind: Target,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
}

/// A ResourceBinding or a ClusterResourceBinding, small enough to hold every one.
pub struct Binding {
    pub namespace: String,
    pub name: String,
    /// The value of its [label](Self::label), which its Works and the members' objects have too.
    pub id: String,
    /// A policy claims the template. Otherwise it travels only as a dependency.
    pub has_policy: bool,
    pub divides_replicas: bool,
    pub propagates_dependencies: bool,
    /// The host keeps the entries that it has from other namespaces.
    pub is_delivered: bool,
    /// What is withdrawn from a member is left there.
    pub preserves: bool,
    /// Its `conflictResolution` is `Overwrite`.
    pub overwrites: bool,
    /// The members that the scheduler chose, each with its share of the replicas.
    pub shares: Vec<(String, Option<i32>)>,
    /// The bindings whose templates depend on this one.
    pub required_by: Vec<Dependent>,
    /// As text, which is a tenth of the size.
    stored: Box<str>,
}

/// A binding that draws a dependency to its own members.
pub struct Dependent {
    pub namespace: String,
    pub name: String,
    pub members: Vec<String>,
}

/// Every binding, by its template. A cluster-scoped dependency has one in each dependent's namespace.
#[derive(Default)]
pub struct Bindings {
    by_template: BTreeMap<Key, Vec<Binding>>,
    /// Karmada's feature gate for components cannot be read, but it leaves this trace.
    pub have_components: bool,
}

impl Key {
    pub fn of(object: &Value) -> Self {
        Self::of_parts(object, &object["metadata"])
    }

    pub fn of_reference(reference: &Value) -> Self {
        Self::of_parts(reference, reference)
    }

    pub fn as_owner(&self) -> Owner<'_> {
        Owner {
            kind: &self.kind,
            namespace: &self.namespace,
        }
    }

    pub fn as_reference(&self) -> Reference {
        Reference::named(&self.kind, &self.namespace, &self.name)
    }

    fn of_parts(kind: &Value, names: &Value) -> Self {
        Self {
            kind: Target::of(kind),
            namespace: text(&names["namespace"]).into(),
            name: text(&names["name"]).into(),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        let (kind, namespace, name) = (&self.kind.kind, &self.namespace, &self.name);
        write!(f, "{kind} {namespace}{slash}{name}")
    }
}

impl Binding {
    fn of(object: &Value) -> Self {
        let (metadata, spec) = (&object["metadata"], &object["spec"]);
        let share = |cluster: &Value| {
            let count = cluster["replicas"].as_i64().and_then(|n| n.try_into().ok());
            (text(&cluster["name"]).to_owned(), count)
        };
        let dependent = |entry: &Value| Dependent {
            namespace: text(&entry["namespace"]).into(),
            name: text(&entry["name"]).into(),
            members: (items(&entry["clusters"]).iter().map(|one| share(one).0)).collect(),
        };
        let dependencies = text(&metadata["annotations"][DEPENDENCIES]).parse::<Value>();
        let stored = json!({
            "replica": spec["replicas"].as_i64().unwrap_or_default(),
            "requires": spec["replicaRequirements"],
            "components": spec["components"],
            "dependencies": dependencies.unwrap_or_default(),
            "members": object["status"]["aggregatedStatus"],
        });
        let scheduling = &spec["placement"]["replicaScheduling"];
        let namespace = text(&metadata["namespace"]);
        Self {
            namespace: namespace.into(),
            name: text(&metadata["name"]).into(),
            id: text(&metadata["labels"][label(namespace)]).into(),
            has_policy: spec["placement"].is_object() || spec["clusters"].is_array(),
            divides_replicas: scheduling.is_object()
                && scheduling["replicaSchedulingType"] != "Duplicated",
            // Karmada distributes no dependencies for a ClusterResourceBinding.
            propagates_dependencies: spec["propagateDeps"] == true && !namespace.is_empty(),
            is_delivered: !metadata["labels"][DELIVERED].is_null(),
            preserves: spec["preserveResourcesOnDeletion"] == true,
            overwrites: spec["conflictResolution"] == "Overwrite",
            shares: items(&spec["clusters"]).iter().map(share).collect(),
            required_by: items(&spec["requiredBy"]).iter().map(dependent).collect(),
            stored: stored.to_string().into(),
        }
    }

    /// The owners in other namespaces for which the host has it delivered.
    pub fn deliveries(&self) -> impl Iterator<Item = &Dependent> {
        let all = self.required_by.iter();
        all.filter(|one| self.is_delivered && one.namespace != self.namespace)
    }

    pub fn label(&self) -> &'static str {
        label(&self.namespace)
    }

    /// `replica`, `requires`, `components` and `dependencies`, named as a call's outputs are,
    /// and `members`, which is its `aggregatedStatus`.
    pub fn stored(&self) -> Value {
        decode::value(&self.stored)
    }

    /// The members that get the template, for whatever reason.
    pub fn members(&self) -> BTreeSet<&str> {
        let drawn = self.required_by.iter().flat_map(|one| &one.members);
        let all = self.shares.iter().map(|(name, _)| name).chain(drawn);
        all.map(String::as_str).collect()
    }
}

fn label(namespace: &str) -> &'static str {
    match namespace {
        "" => "clusterresourcebinding.karmada.io/permanent-id",
        _ => "resourcebinding.karmada.io/permanent-id",
    }
}

impl Bindings {
    pub async fn read(server: &ControlPlane, namespace: Option<&str>) -> Result<Self> {
        let mut all = Self::default();
        let query = Query {
            namespace,
            ..Query::default()
        };
        // Every control plane has both kinds, but one is enough to show that this is one.
        let namespaced = server
            .resource(&Target::new(VERSION, "ResourceBinding"))
            .await?;
        let namespaced = namespaced.with_context(|| not_karmada("ResourceBinding"))?;
        let others = server
            .resource(&Target::new(VERSION, "ClusterResourceBinding"))
            .await?;
        for resource in others.into_iter().chain([namespaced]) {
            let mut pages = server.pages(&resource, query);
            while let Some(page) = pages.next().await? {
                page.iter().for_each(|object| all.add(object));
            }
        }
        Ok(all)
    }

    /// Adds those of further namespaces.
    pub async fn extend(
        &mut self,
        server: &ControlPlane,
        namespaces: BTreeSet<&str>,
    ) -> Result<()> {
        for namespace in namespaces {
            let more = Self::read(server, Some(namespace)).await?;
            for (template, bindings) in more.by_template {
                self.by_template
                    .entry(template)
                    .or_default()
                    .extend(bindings);
            }
        }
        Ok(())
    }

    pub fn add(&mut self, object: &Value) {
        if object["metadata"]["deletionTimestamp"].is_null() {
            self.have_components |= !items(&object["spec"]["components"]).is_empty();
            let template = Key::of_reference(&object["spec"]["resource"]);
            let known = self.by_template.entry(template).or_default();
            known.reserve_exact(1);
            known.push(Binding::of(object));
        }
    }

    /// The kinds that Karmada propagates, each with its number of templates.
    pub fn kinds(&self) -> BTreeMap<&Target, usize> {
        let mut kinds = BTreeMap::new();
        for key in self.by_template.keys() {
            *kinds.entry(&key.kind).or_default() += 1;
        }
        kinds
    }

    /// A template's bindings, with a ClusterResourceBinding first.
    pub fn of(&self, template: &Key) -> &[Binding] {
        self.by_template.get(template).map_or(&[], Vec::as_slice)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Key, &Binding)> {
        let all = self.by_template.iter();
        all.flat_map(|(key, bindings)| bindings.iter().map(move |binding| (key, binding)))
    }
}
