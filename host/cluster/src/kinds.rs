//! The kinds that the API server serves, from its discovery.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use kube::Client;
use kube::api::{ApiResource, GroupVersionKind, ListParams};
use kube::core::Request;
use serde_json::Value;
use wasmada_core::json::items;
use wasmada_core::target::Target;

/// The form that has every group in one answer. Before Kubernetes 1.30 it was in beta.
const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
    application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList";
/// The most edits by which a name counts as a misspelling.
const NEAR: usize = 2;

/// Every kind, with a group's preferred version first.
#[derive(Default)]
pub struct Kinds {
    served: Vec<Kind>,
    /// The versions whose own server is away, and which may have any kind.
    unknown: BTreeSet<String>,
}

struct Kind {
    target: Target,
    plural: String,
    /// All that kubectl calls it, in lower case.
    names: Vec<String>,
}

impl Kinds {
    pub async fn read(client: &Client) -> Result<Self> {
        let mut kinds = Self::default();
        for path in ["/api", "/apis"] {
            let mut request = Request::new(path).list(&ListParams::default())?;
            request.headers_mut().insert("accept", AGGREGATED.parse()?);
            let list = client.request::<Value>(request).await;
            let list = list.context("cannot list the API server's kinds")?;
            ensure!(
                list["kind"] == "APIGroupDiscoveryList",
                "the API server has no aggregated discovery, which came with Kubernetes 1.27"
            );
            items(&list["items"]).iter().for_each(|it| kinds.add(it));
        }
        Ok(kinds)
    }

    fn add(&mut self, group: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        for version in items(&group["versions"]) {
            let api_version = match text(&group["metadata"]["name"]) {
                core if core.is_empty() => text(&version["version"]),
                group => format!("{group}/{}", text(&version["version"])),
            };
            if version["freshness"] == "Stale" {
                self.unknown.insert(api_version.clone());
            }
            for resource in items(&version["resources"]) {
                let (kind, plural) = (&resource["responseKind"]["kind"], &resource["resource"]);
                let names = [kind, plural].into_iter();
                let names = names.chain(items(&resource["shortNames"]));
                self.served.push(Kind {
                    target: Target::new(&api_version, text(kind)),
                    plural: text(plural),
                    names: names.map(|name| text(name).to_lowercase()).collect(),
                });
            }
        }
    }

    /// Whether it is certain that a target matches nothing.
    pub fn lack(&self, target: &Target) -> bool {
        let may_have = |version| Target::new(version, "*").intersection(target).is_some();
        !self.served.iter().any(|kind| target.covers(&kind.target))
            && !self.unknown.iter().any(may_have)
    }

    /// What was probably meant by a target that matches nothing.
    pub fn nearest(&self, target: &Target) -> Option<Target> {
        let (name, group) = (target.kind.to_lowercase(), target.group_and_version().0);
        let distances = self.served.iter().filter_map(|kind| {
            let edits = |own: &String| strsim::osa_distance(own, &name);
            let of_group = strsim::osa_distance(kind.target.group_and_version().0, group);
            let (of_name, is_near) = match target.is_any_kind() {
                true => (0, of_group <= NEAR),
                false => {
                    let least = kind.names.iter().map(edits).min()?;
                    (least, least <= NEAR.min(name.len() / 4))
                }
            };
            let is_other_version = kind.target.api_version != target.api_version;
            is_near.then_some(((of_name, of_group, is_other_version), &kind.target))
        });
        let (_, nearest) = distances.min_by_key(|(distance, _)| *distance)?;
        Some(match target.is_any_kind() {
            true => Target::new(&nearest.api_version, "*"),
            false => nearest.clone(),
        })
    }

    /// The kind that a word such as `deploy` or `deployments.apps` names, in every version.
    pub fn called(&self, word: &str) -> Result<Target> {
        let lower = word.to_lowercase();
        let (name, suffix) = lower.split_once('.').unwrap_or((&lower, ""));
        let found = self.served.iter().filter_map(|kind| {
            let (group, version) = kind.target.group_and_version();
            let api_version = match group {
                _ if suffix == format!("{version}.{group}") => kind.target.api_version.clone(),
                _ if !suffix.is_empty() && suffix != group => return None,
                "" => version.into(),
                group => format!("{group}/*"),
            };
            let is_called = kind.names.iter().any(|own| own == name);
            is_called.then(|| Target::new(api_version, &kind.target.kind))
        });
        let found = Vec::from_iter(found.collect::<BTreeSet<_>>());
        let core = found.iter().find(|it| it.api_version == "v1");
        match (core, &found[..]) {
            (Some(one), _) | (_, [one]) => Ok(one.clone()),
            (_, []) => match self.nearest(&Target::new("*", name)) {
                Some(near) => bail!("the control plane has no kind {word:?}; did you mean {near}?"),
                None => bail!("the control plane has no kind {word:?}"),
            },
            (_, [first, second, ..]) => {
                bail!("{word:?} may be {first} or {second}; write it as KIND.GROUP")
            }
        }
    }

    pub fn resource(&self, target: &Target) -> Option<ApiResource> {
        let kind = self.served.iter().find(|kind| kind.target == *target)?;
        let (group, version) = target.group_and_version();
        let named = GroupVersionKind::gvk(group, version, &target.kind);
        Some(ApiResource::from_gvk_with_plural(&named, &kind.plural))
    }
}
