//! Has Karmada rebuild a binding's Works, unless that could send anything but a plugin's new answer.
//!
//! A binding's new generation wakes three controllers. One makes the Works again, from the template
//! and the overrides as they are now. The scheduler may choose the members again. The third gives
//! each dependency's binding a new generation, so all of this holds for those too.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::ResourceExt;
use kube::api::{ApiResource, GroupVersionKind, ListParams};
use kube::core::Selector;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;
use wasmada_core::call::{Call, Question};
use wasmada_core::json::items;
use wasmada_core::target::Target;
use wasmada_values::Json;

use super::touch::{self, Template};
use super::{
    Answer, Answers, Attempt, Stop, Sweep, drift, if_unchanged, json_patch, manager, overrides,
    placement, skip, text,
};
use crate::api::{self, Api, MetadataApi, Object, Objects};
use crate::decode;

/// How long the members and the cluster-wide overrides are taken to be as they were read.
const FRESH: Duration = Duration::from_secs(2);
const DEPENDENCIES: &str = "resourcebinding.karmada.io/dependencies";
/// Kubernetes takes this one off by itself at a deletion, so it blocks nothing if it is left behind.
const FINALIZER: &str = "foregroundDeletion";

/// What many checks share.
#[derive(Default)]
pub(super) struct Seen {
    read: Option<Instant>,
    members: Objects,
    overrides: Objects,
    /// For each namespace that was gone through, a change that is held back there.
    namespaces: BTreeMap<String, Option<String>>,
}

impl Sweep {
    /// Karmada only compares the version in a binding with what it was. The number stays the same.
    pub(super) async fn rebuild(
        &mut self,
        bindings: &Api,
        binding: &Object,
        answers: &impl Answers,
    ) -> Attempt {
        self.check_owner(binding, answers).await?;
        let old = text(&binding.data["spec"]["resource"]["resourceVersion"]);
        let new = (old.strip_prefix('0')).map_or_else(|| format!("0{old}"), Into::into);
        let spec = json!({"resource": {"resourceVersion": new}});
        let patch = if_unchanged(binding, "spec", spec);
        (bindings.patch(&binding.name_any(), &manager(), &patch)).await?;
        Ok(())
    }

    /// Karmada counts replicas when a template changes, and a finalizer is a change that it sends
    /// to no member. One is put on and taken off again.
    pub(super) async fn recount(&mut self, binding: &Object, answers: &impl Answers) -> Attempt {
        let (api, template) = self.check_owner(binding, answers).await?;
        self.check_policy(&template).await?;
        let (name, mut finalizers) = (template.name_any(), template.finalizers().to_vec());
        let own = format!("/metadata/finalizers/{}", finalizers.len());
        finalizers.push(FINALIZER.into());
        let put_on = json!([
            {"op": "replace", "path": "/metadata/resourceVersion", "value": template.resource_version()},
            {"op": "add", "path": "/metadata/finalizers", "value": finalizers},
        ]);
        let take_off =
            json!([{"op": "test", "path": own, "value": FINALIZER}, {"op": "remove", "path": own}]);
        for patch in [put_on, take_off] {
            api.patch(&name, &manager(), &json_patch(patch)).await?;
        }
        Ok(())
    }

    /// A change of the template has Karmada apply its policy as that is now.
    async fn check_policy(&self, template: &Object) -> Attempt {
        let claim = |key| template.annotations().get(key).map(String::as_str);
        let (api, name) = match (
            claim("propagationpolicy.karmada.io/name"),
            claim("clusterpropagationpolicy.karmada.io/name"),
        ) {
            (Some(name), _) => {
                let namespace = template.metadata.namespace.as_deref();
                (self.policies("PropagationPolicy", namespace), name)
            }
            (_, Some(name)) => (self.policies("ClusterPropagationPolicy", None), name),
            _ => return skip("no policy claims it"),
        };
        match api.get_opt(name).await? {
            None => skip("its policy is gone"),
            Some(policy) if policy.data["spec"]["activationPreference"] == "Lazy" => {
                skip("its policy is Lazy, so Karmada would activate any change of that")
            }
            Some(_) => Ok(()),
        }
    }

    /// Gives the template, if a binding and its dependencies hold nothing back.
    async fn check_owner(
        &mut self,
        binding: &Object,
        answers: &impl Answers,
    ) -> Attempt<(Api, Object)> {
        let spec = &binding.data["spec"];
        let (api, template) = self.template(binding).await?;
        let Some(template) = template.filter(|it| it.metadata.deletion_timestamp.is_none()) else {
            return skip("its template is being deleted");
        };
        let works = self.works_of(binding).await?;
        // The dependencies of the template may not be those of what still runs in such a member.
        if works.values().any(is_suspended) || spec["suspension"]["scheduling"] == true {
            return skip("it is suspended");
        }
        if !items(&spec["gracefulEvictionTasks"]).is_empty() {
            return skip("it is being evicted from a member");
        }
        if let Some(member) = targets(spec).iter().find(|it| !works.contains_key(**it)) {
            return skip(format!("it has no Work for {member}"));
        }
        self.check(binding, &template, &works).await?;
        if touch::has_dependencies(binding) {
            self.check_dependencies(binding, &template, answers).await?;
        }
        Ok((api, template))
    }

    /// Whether the same plugins would make the same Works for the same members.
    async fn check(
        &mut self,
        binding: &Object,
        template: &Object,
        works: &BTreeMap<String, Object>,
    ) -> Attempt {
        if self.seen.read.is_none_or(|time| time.elapsed() > FRESH) {
            let overrides = self.policies("ClusterOverridePolicy", None);
            self.seen.members = list(&self.cluster.members()).await?;
            self.seen.overrides = list(&overrides).await?;
            self.seen.read = Some(Instant::now());
        }
        let local = match template.metadata.namespace.as_deref() {
            Some(own) => list(&self.policies("OverridePolicy", Some(own))).await?,
            None => Objects::new(),
        };
        let (spec, members) = (&binding.data["spec"], &self.seen.members);
        for (name, work) in works {
            let Some(member) = members.get(name) else {
                return skip(format!("there is no member {name}"));
            };
            if is_suspended(work) && !suspends(spec, name) {
                return skip(format!("Karmada would resume dispatching to {name}"));
            }
            let policies = [&self.seen.overrides, &local];
            let Some(overriders) = overrides::in_force(policies, template, member, work) else {
                return skip(format!("other overrides now apply to it in {name}"));
            };
            if let Some(why) = drift::of(binding, template, work, &overriders) {
                return skip(format!("{why} for {name}"));
            }
        }
        placement::change(binding, members).map_or(Ok(()), skip)
    }

    async fn check_dependencies(
        &mut self,
        binding: &Object,
        template: &Object,
        answers: &impl Answers,
    ) -> Attempt {
        let namespace = binding.namespace().unwrap_or_default();
        let Ok(object) = Json::parse(json!(template).to_string()) else {
            return skip(decode::TOO_DEEP);
        };
        let call = Call {
            kind: Target::of(&binding.data["spec"]["resource"]),
            namespace: namespace.clone(),
            question: Question::InterpretDependency,
            object,
        };
        let stored = binding.annotations().get(DEPENDENCIES);
        let mut references = items(&decode::value(stored.map_or("[]", |it| it))).to_vec();
        match answers.ask(&call).await {
            Answer::Given(new) => references.extend_from_slice(items(&new)),
            Answer::Failure => return skip("InterpretDependency fails; see `wasmada explain`"),
            Answer::Unknown(why) => {
                if let Some(held) = self.held_in(&namespace).await? {
                    return skip(format!("{why}, and it may come to depend on {held}"));
                }
            }
        }
        let mut all = BTreeSet::new();
        for reference in &references {
            all.extend(self.resolve(reference).await?);
        }
        for dependency in &all {
            if let Some(held) = self.held(&namespace, dependency).await? {
                return skip(format!("it depends on {held}"));
            }
        }
        Ok(())
    }

    /// The templates that a reference names or selects.
    async fn resolve(&self, reference: &Value) -> Attempt<Vec<Template>> {
        let named = Template::named(reference);
        if !named.name.is_empty() {
            // The namespace does not count for a cluster-scoped kind.
            let global = Template {
                namespace: String::new(),
                ..named.clone()
            };
            return Ok(vec![named, global]);
        }
        let selector = LabelSelector::deserialize(&reference["labelSelector"]).ok();
        let selector = selector.and_then(|it| Selector::try_from(it).ok());
        let resource = self.kinds.resource(&Target::of(reference));
        let (Some(selector), Some(resource)) = (selector, resource) else {
            return Ok(Vec::new());
        };
        let client = self.cluster.client.clone();
        let api = match &*named.namespace {
            "" => MetadataApi::all_with(client, &resource),
            own => MetadataApi::namespaced_with(client, own, &resource),
        };
        let selected = ListParams::default().labels_from(&selector);
        let found = api.list(&selected).await.map_err(unreadable)?;
        let template = |it: &api::Metadata| Template {
            namespace: it.namespace().unwrap_or_default(),
            name: it.name_any(),
            kind: named.kind.clone(),
        };
        Ok(found.iter().map(template).collect())
    }

    /// A dependency and its change, if its binding in an owner's namespace holds one back.
    async fn held(&mut self, namespace: &str, dependency: &Template) -> Attempt<Option<String>> {
        if !self.works.contains_key(dependency) {
            return Ok(None);
        }
        let Template { kind, name, .. } = dependency;
        let binding = api::binding_name(kind, name);
        let Some(binding) = self.api(1, Some(namespace)).get_opt(&binding).await? else {
            return Ok(None);
        };
        let checked = async {
            let Some(template) = self.template(&binding).await?.1 else {
                return Ok(());
            };
            let works = self.works_of(&binding).await?;
            self.check(&binding, &template, &works).await
        };
        match checked.await {
            Err(Stop::Skip(why)) => Ok(Some(format!("the {kind} {name}, where {why}"))),
            other => other.map(|()| None),
        }
    }

    /// The same, of any template in a namespace.
    async fn held_in(&mut self, namespace: &str) -> Attempt<Option<String>> {
        if let Some(known) = self.seen.namespaces.get(namespace) {
            return Ok(known.clone());
        }
        let first = Template {
            namespace: namespace.into(),
            ..Template::default()
        };
        let all = self.works.range(first..).map(|(template, _)| template);
        let all = Vec::from_iter(all.take_while(|it| it.namespace == namespace).cloned());
        let mut held = None;
        for template in &all {
            held = self.held(namespace, template).await?;
            if held.is_some() {
                break;
            }
        }
        self.seen.namespaces.insert(namespace.into(), held.clone());
        Ok(held)
    }

    async fn template(&self, binding: &Object) -> Attempt<(Api, Option<Object>)> {
        let reference = &binding.data["spec"]["resource"];
        let Some(resource) = self.kinds.resource(&Target::of(reference)) else {
            return skip("the control plane no longer has its kind");
        };
        let namespace = Some(text(&reference["namespace"])).filter(|it| !it.is_empty());
        let api = self.cluster.within(namespace, &resource);
        let template = api.get_opt(text(&reference["name"])).await;
        Ok((api, template.map_err(unreadable)?))
    }

    /// By member.
    async fn works_of(&self, binding: &Object) -> Attempt<BTreeMap<String, Object>> {
        let (spec, mut all) = (&binding.data["spec"], BTreeMap::new());
        if let Some((name, _)) = self.works.get(&Template::named(&spec["resource"])) {
            for member in targets(spec) {
                let api = self.api(0, Some(&format!("karmada-es-{member}")));
                all.extend(api.get_opt(name).await?.map(|work| (member.into(), work)));
            }
        }
        Ok(all)
    }

    fn policies(&self, kind: &str, namespace: Option<&str>) -> Api {
        let kind = GroupVersionKind::gvk("policy.karmada.io", "v1alpha1", kind);
        (self.cluster).within(namespace, &ApiResource::from_gvk(&kind))
    }
}

/// The members for which a binding has Works made.
fn targets(spec: &Value) -> BTreeSet<&str> {
    let lists = items(&spec["requiredBy"]).iter().chain([spec]);
    let members = lists.flat_map(|it| items(&it["clusters"]));
    members.map(|it| text(&it["name"])).collect()
}

fn is_suspended(work: &Object) -> bool {
    work.data["spec"]["suspendDispatching"] == true
}

fn suspends(spec: &Value, member: &str) -> bool {
    let named = items(&spec["suspension"]["dispatchingOnClusters"]["clusterNames"]);
    spec["suspension"]["dispatching"] == true || named.iter().any(|it| it == member)
}

/// A check that could not be made must not pass for an object that has gone.
async fn list(api: &Api) -> Attempt<Objects> {
    api::list(api)
        .await
        .map_err(|error| match api::code(&error) {
            Some(404) => Stop::Skip(format!("cannot list {}", api.resource_url())),
            _ => error.into(),
        })
}

/// The right to read one kind of template says nothing of the others.
fn unreadable(error: kube::Error) -> Stop {
    match api::code(&error) {
        Some(_) => Stop::Skip(api::explain(&error.into())),
        None => error.into(),
    }
}
