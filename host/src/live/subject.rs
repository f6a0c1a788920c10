//! A template, with all that Karmada and the members hold of it.
//!
//! A binding's Works and its objects in the members carry its permanent id as a label. So one
//! list for the Works, and one for each member, serve a whole batch of templates.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result};
use futures::future::join_all;
use serde_json::Value;

use super::bindings::{Binding, Bindings, Key};
use super::server::{ControlPlane, Query, Resource, not_karmada};
use super::{items, text};
use crate::target::Target;

/// The ids of this many bindings fit in a URL of 8 KiB.
const MAX_TEMPLATES: usize = 150;
/// Bounds a batch's memory, however many members each template has.
const MAX_COPIES: usize = 450;

const OVERRIDES: [&str; 2] = [
    "policy.karmada.io/applied-overrides",
    "policy.karmada.io/applied-cluster-overrides",
];

pub(crate) struct Subject<'a> {
    pub key: Key,
    pub template: Value,
    /// None, if Karmada does not propagate it.
    pub binding: Option<&'a Binding>,
    /// What its binding has [stored](Binding::stored), but for the members.
    pub stored: Value,
    pub members: Vec<Member>,
}

/// A template in one member.
pub(crate) struct Member {
    pub name: String,
    /// Its item of the binding's `aggregatedStatus`.
    pub item: Value,
    pub work: Option<Work>,
    pub object: Sighting,
}

/// What Karmada sends to a member.
pub(crate) struct Work {
    pub namespace: String,
    pub name: String,
    pub manifest: Value,
    pub is_overridden: bool,
    pub is_suspended: bool,
}

pub(crate) enum Sighting {
    Seen(Value),
    /// The member does not have it.
    Absent,
    /// It could not be read, or there was no need.
    Unread,
}

/// Reads the subjects of one kind.
pub(crate) struct Reader<'a> {
    server: &'a ControlPlane,
    bindings: &'a Bindings,
    resource: Resource,
    pub wants_works: bool,
    pub wants_objects: bool,
    works: Option<Resource>,
    /// Why a member could not be read. It is not tried again, since each try may take long.
    unreachable: BTreeMap<String, String>,
    works_fault: Option<String>,
}

impl<'a> Subject<'a> {
    /// From the control plane's template and binding alone.
    pub(crate) fn new(template: Value, bindings: &'a Bindings) -> Self {
        let key = Key::of(&template);
        let binding = bindings.of(&key).first();
        let mut stored = binding.map(Binding::stored).unwrap_or_default();
        let member = |item: &Value| Member {
            name: text(&item["clusterName"]).into(),
            item: item.clone(),
            work: None,
            object: Sighting::Unread,
        };
        let members = items(&stored["members"].take())
            .iter()
            .map(member)
            .collect();
        Self {
            key,
            template,
            binding,
            stored,
            members,
        }
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        server: &'a ControlPlane,
        bindings: &'a Bindings,
        resource: Resource,
    ) -> Self {
        Self {
            server,
            bindings,
            resource,
            wants_works: true,
            wants_objects: true,
            works: None,
            unreachable: BTreeMap::new(),
            works_fault: None,
        }
    }

    /// Takes the next batch from some templates. It is empty at their end.
    pub(crate) async fn batch(
        &mut self,
        templates: &mut impl Iterator<Item = Value>,
    ) -> Vec<Subject<'a>> {
        let (mut batch, mut copies) = (Vec::new(), 0);
        while batch.len() < MAX_TEMPLATES
            && copies < MAX_COPIES
            && let Some(template) = templates.next()
        {
            let subject = Subject::new(template, self.bindings);
            copies += subject.members.len();
            batch.push(subject);
        }
        let placed = batch.iter().filter(|subject| !subject.members.is_empty());
        let mut ids = BTreeMap::<_, Vec<_>>::new();
        for binding in placed.filter_map(|subject| subject.binding) {
            if !binding.id.is_empty() {
                ids.entry(binding.label()).or_default().push(&*binding.id);
            }
        }
        for (label, ids) in ids {
            let selector = format!("{label} in ({})", ids.join(","));
            if self.wants_works && self.works_fault.is_none() {
                let read = self.add_works(&mut batch, label, &selector).await;
                self.works_fault = read.err().map(|error| format!("{error:#}"));
            }
            if self.wants_objects {
                self.add_objects(&mut batch, label, &selector).await;
            }
        }
        batch
    }

    /// What could not be read so far.
    pub(crate) fn faults(&self) -> impl Iterator<Item = String> {
        let members = self.unreachable.iter();
        let members =
            members.map(|(name, why)| format!("member {name}, through Karmada's proxy: {why}"));
        members.chain(self.works_fault.clone())
    }

    async fn add_works(
        &mut self,
        batch: &mut [Subject<'_>],
        label: &str,
        selector: &str,
    ) -> Result<()> {
        if self.works.is_none() {
            let kind = Target::new("work.karmada.io/v1alpha1", "Work");
            self.works = self.server.resource(&kind).await?;
        }
        let resource = self.works.as_ref().with_context(|| not_karmada("Work"))?;
        let query = Query {
            labels: Some(selector),
            ..Query::default()
        };
        let mut found = HashMap::new();
        for mut object in self.server.pages(resource, query).at_once().all().await? {
            let manifest = object
                .pointer_mut("/spec/workload/manifests/0")
                .map(Value::take);
            let metadata = &object["metadata"];
            let namespace = text(&metadata["namespace"]);
            let (Some(member), Some(manifest)) = (namespace.strip_prefix("karmada-es-"), manifest)
            else {
                continue;
            };
            let work = Work {
                namespace: namespace.into(),
                name: text(&metadata["name"]).into(),
                manifest,
                is_overridden: OVERRIDES
                    .iter()
                    .any(|key| metadata["annotations"][key].is_string()),
                is_suspended: object["spec"]["suspendDispatching"] == true,
            };
            found.insert(
                (
                    text(&metadata["labels"][label]).to_owned(),
                    member.to_owned(),
                ),
                work,
            );
        }
        for (binding, _, member) in copies(batch, label) {
            member.work = found.remove(&(binding.id.clone(), member.name.clone()));
        }
        Ok(())
    }

    async fn add_objects(&mut self, batch: &mut [Subject<'_>], label: &str, selector: &str) {
        let mut wanted = BTreeMap::<String, BTreeSet<String>>::new();
        for (_, key, member) in copies(batch, label) {
            if !self.unreachable.contains_key(&member.name) {
                let namespaces = wanted.entry(member.name.clone()).or_default();
                namespaces.insert(key.namespace.clone());
            }
        }
        let lists = wanted.iter().map(|(member, namespaces)| {
            // Whoever asks about one namespace may be allowed no other.
            let only = namespaces
                .first()
                .filter(|one| namespaces.len() == 1 && !one.is_empty());
            let query = Query {
                member: Some(member),
                namespace: only.map(String::as_str),
                labels: Some(selector),
                ..Query::default()
            };
            self.server.pages(&self.resource, query).at_once().all()
        });
        let mut found = HashMap::<&str, BTreeMap<Key, Value>>::new();
        for (member, list) in wanted.keys().zip(join_all(lists).await) {
            match list {
                Ok(all) => {
                    _ = found.insert(
                        member,
                        all.into_iter().map(|one| (Key::of(&one), one)).collect(),
                    )
                }
                Err(error) => {
                    _ = self
                        .unreachable
                        .insert(member.clone(), format!("{error:#}"))
                }
            }
        }
        for (_, key, member) in copies(batch, label) {
            if let Some(objects) = found.get_mut(&*member.name) {
                member.object = objects.remove(key).map_or(Sighting::Absent, Sighting::Seen);
            }
        }
    }
}

/// Each template in each member, where a label leads to it.
fn copies<'b>(
    batch: &'b mut [Subject<'_>],
    label: &str,
) -> Vec<(&'b Binding, &'b Key, &'b mut Member)> {
    let mut all = Vec::new();
    for Subject {
        key,
        binding,
        members,
        ..
    } in batch
    {
        if let Some(binding) = binding.filter(|it| it.label() == label && !it.id.is_empty()) {
            all.extend(members.iter_mut().map(|member| (binding, &*key, member)));
        }
    }
    all
}
