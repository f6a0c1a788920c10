//! Karmada's API server, and the members behind its proxy.

use anyhow::{Context, Result, bail};
use futures::future::join_all;
use kube::Client;
use kube::api::{GetParams, ListParams};
use kube::core::Request;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use wasmada_core::json::text;
use wasmada_core::target::Target;

use crate::{api, decode};

const PAGE: u32 = 300;

/// Karmada's API server.
#[derive(Clone)]
pub struct ControlPlane {
    client: Client,
}

/// A kind, as the server serves it.
#[derive(Clone)]
pub struct Resource {
    pub kind: Target,
    pub plural: String,
    pub namespaced: bool,
    pub has_status: bool,
    /// What kubectl calls it besides its kind and its plural.
    aliases: Vec<String>,
}

/// Which objects of a kind to list. The default is all, whole, in the control plane.
#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    pub member: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub labels: Option<&'a str>,
    pub fields: Option<&'a str>,
    pub only_metadata: bool,
}

/// A list that is being read.
pub struct Pages {
    client: Client,
    kind: Target,
    request: Request,
    only_metadata: bool,
    next: Option<ListParams>,
}

/// One page of a list, whose items are each decoded by themselves.
#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    metadata: Value,
    items: Option<Vec<Box<RawValue>>>,
}

/// What to say of a server that lacks one of Karmada's kinds.
pub fn not_karmada(kind: &str) -> String {
    format!(
        "the server has no kind {kind}; give the kubeconfig of karmada-apiserver, not of a cluster"
    )
}

impl ControlPlane {
    pub fn new(client: Client) -> Self {
        Self { client }
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// The namespace of the kubeconfig's context.
    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// Every object of a kind, in all namespaces, unless the server has no such kind.
    pub async fn list(&self, kind: &Target, namespace: Option<&str>) -> Result<Option<Vec<Value>>> {
        let query = Query {
            namespace,
            ..Query::default()
        };
        self.find(kind, query).await
    }

    /// All that a query matches, unless the server has no such kind.
    pub async fn find(&self, kind: &Target, query: Query<'_>) -> Result<Option<Vec<Value>>> {
        match self.resource(kind).await? {
            Some(resource) => self.pages(&resource, query).all().await.map(Some),
            None => Ok(None),
        }
    }

    /// A namespace has no cluster-scoped objects.
    pub fn pages(&self, resource: &Resource, query: Query) -> Pages {
        let first = ListParams {
            label_selector: query.labels.map(Into::into),
            field_selector: query.fields.map(Into::into),
            ..ListParams::default().limit(PAGE)
        };
        Pages {
            client: self.client.clone(),
            kind: resource.kind.clone(),
            request: resource.request(query.member, query.namespace),
            only_metadata: query.only_metadata,
            next: (resource.namespaced || query.namespace.is_none()).then_some(first),
        }
    }

    /// One object, if it exists. The namespace is empty for a cluster-scoped one.
    pub async fn get(&self, kind: &Target, namespace: &str, name: &str) -> Result<Option<Value>> {
        let Some(resource) = self.resource(kind).await? else {
            return Ok(None);
        };
        self.get_in(None, &resource, namespace, name).await
    }

    /// The same, in a member if one is named.
    pub async fn get_in(
        &self,
        member: Option<&str>,
        resource: &Resource,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Value>> {
        let request = resource.request(member, Some(namespace).filter(|_| resource.namespaced));
        let request = request.get(name, &GetParams::default())?;
        object(self.client.request_text(request).await, resource, name)
    }

    /// The same, but only its metadata.
    pub async fn metadata(
        &self,
        member: Option<&str>,
        resource: &Resource,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Value>> {
        let request = resource.request(member, Some(namespace).filter(|_| resource.namespaced));
        let request = request.get_metadata(name, &GetParams::default())?;
        let object = object(self.client.request_text(request).await, resource, name)?;
        Ok(object.map(|mut it| it["metadata"].take()))
    }

    pub async fn resource(&self, kind: &Target) -> Result<Option<Resource>> {
        let all = self.resources(&kind.api_version).await;
        let all = all.with_context(|| format!("cannot list {kind} in the control plane"))?;
        Ok(all.into_iter().find(|one| one.kind == *kind))
    }

    /// The kind that kubectl takes a word for: `deploy`, `Deployment`, `deployments.v1.apps`.
    pub async fn resource_called(&self, word: &str) -> Result<Resource> {
        let groups = self.client.list_api_groups().await;
        let groups = groups.context("cannot list the control plane's kinds")?;
        let lower = word.to_lowercase();
        let (name, suffix) = lower.split_once('.').unwrap_or((&lower, ""));
        let mut versions = Vec::from_iter(["", "v1"].contains(&suffix).then(|| "v1".to_owned()));
        for group in groups.groups {
            // The server gives a group's preferred version first.
            let named = group.versions.into_iter().filter(|one| {
                suffix.is_empty()
                    || suffix == group.name
                    || suffix == format!("{}.{}", one.version, group.name)
            });
            versions.extend(named.map(|one| one.group_version));
        }
        let mut trouble = None;
        for listed in join_all(versions.iter().map(|version| self.resources(version))).await {
            match listed.map(|all| all.into_iter().find(|one| one.is_called(name))) {
                Ok(Some(resource)) => return Ok(resource),
                Ok(None) => {}
                // An aggregated server that is down is no reason not to find another's kind.
                Err(error) => trouble = Some(error),
            }
        }
        match trouble {
            Some(error) => Err(error).with_context(|| format!("cannot find the kind {word:?}")),
            None => bail!("the control plane has no kind {word:?}"),
        }
    }

    async fn resources(&self, api_version: &str) -> Result<Vec<Resource>> {
        let list = match api_version.contains('/') {
            true => self.client.list_api_group_resources(api_version).await,
            false => self.client.list_core_api_resources(api_version).await,
        };
        let all = found(list)?.map(|list| list.resources).unwrap_or_default();
        let resources = all.iter().filter(|one| !one.name.contains('/'));
        let resources = resources.map(|one| Resource {
            kind: Target::new(api_version, &one.kind),
            plural: one.name.clone(),
            namespaced: one.namespaced,
            has_status: (all.iter()).any(|sub| sub.name.strip_suffix("/status") == Some(&one.name)),
            aliases: (one.short_names.iter().flatten().cloned())
                .chain([one.singular_name.clone()])
                .collect(),
        });
        Ok(resources.collect())
    }
}

impl Resource {
    fn is_called(&self, name: &str) -> bool {
        let mut names = self.aliases.iter().chain([&self.plural, &self.kind.kind]);
        names.any(|own| own.eq_ignore_ascii_case(name))
    }

    fn request(&self, member: Option<&str>, namespace: Option<&str>) -> Request {
        let proxy = member.map(api::proxy).unwrap_or_default();
        let (version, plural) = (&self.kind.api_version, &self.plural);
        let root = if version.contains('/') { "apis" } else { "api" };
        let scope = namespace.map_or_else(String::new, |name| format!("namespaces/{name}/"));
        Request::new(format!("{proxy}/{root}/{version}/{scope}{plural}"))
    }
}

impl Pages {
    pub async fn next(&mut self) -> Result<Option<Vec<Value>>> {
        let Some(page) = self.next.take() else {
            return Ok(None);
        };
        let request = match self.only_metadata {
            true => self.request.list_metadata(&page)?,
            false => self.request.list(&page)?,
        };
        let list = self.client.request::<Page>(request).await;
        let list = list
            .map_err(plainly)
            .with_context(|| format!("cannot list {}", self.kind))?;
        let token = text(&list.metadata["continue"]);
        self.next = (!token.is_empty()).then(|| page.continue_token(token));
        let all = list.items.into_iter().flatten();
        let all = all.map(|item| decode::value(item.get()));
        let typed = all.filter(Value::is_object).map(|mut item| {
            // The items of a built-in kind's list come without these.
            item["apiVersion"] = self.kind.api_version.clone().into();
            item["kind"] = self.kind.kind.clone().into();
            item
        });
        Ok(Some(typed.collect()))
    }

    pub async fn all(mut self) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        while let Some(page) = self.next().await? {
            all.extend(page);
        }
        Ok(all)
    }

    pub fn is_at_end(&self) -> bool {
        self.next.is_none()
    }

    pub fn of_size(mut self, size: usize) -> Self {
        (self.next.iter_mut()).for_each(|page| page.limit = size.try_into().ok());
        self
    }

    /// For a selector that matches a bounded number. A server may answer one request from its
    /// cache, but go through its whole store for a second page.
    pub fn at_once(mut self) -> Self {
        self.next.iter_mut().for_each(|page| page.limit = None);
        self
    }
}

fn object(text: kube::Result<String>, resource: &Resource, name: &str) -> Result<Option<Value>> {
    let text =
        found(text).with_context(|| format!("cannot read the {} {name}", resource.kind.kind))?;
    Ok(text.as_deref().map(decode::value))
}

fn found<T>(result: kube::Result<T>) -> Result<Option<T>> {
    match result {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
        result => result.map(Some).map_err(plainly),
    }
}

/// kube's own message repeats the server's three times.
fn plainly(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow::anyhow!("{} ({})", status.message.trim(), status.code),
        error => error.into(),
    }
}
