//! Calls made from what a control plane holds. Every request here is a GET.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use kube::Client;
use kube::api::ListParams;
use kube::core::Request;
use serde_json::Value;

use super::{Inputs, Names};
use crate::interpreter::Call;
use crate::operation::Operation;
use crate::target::Target;

const BINDINGS: [&str; 2] = ["ResourceBinding", "ClusterResourceBinding"];
const BINDING_VERSION: &str = "work.karmada.io/v1alpha2";
const PAGE: u32 = 200;

/// Karmada's API server.
pub struct ControlPlane {
    client: Client,
}

/// Where each template is placed, and what its members report.
pub struct Bindings {
    by_template: HashMap<(Target, String, String), Placement>,
}

#[derive(Default)]
struct Placement {
    members: Vec<Value>,
    replicas: BTreeSet<i32>,
}

impl ControlPlane {
    pub fn new(client: Client) -> Self {
        Self { client }
    }

    /// Every object of a kind, in all namespaces, unless the server has no such kind.
    pub async fn list(&self, kind: &Target, namespace: Option<&str>) -> Result<Option<Vec<Value>>> {
        let list = self.pages(kind, namespace).await;
        list.with_context(|| format!("cannot list {kind} in the control plane"))
    }

    async fn pages(&self, kind: &Target, namespace: Option<&str>) -> Result<Option<Vec<Value>>> {
        let (group, version) = kind.group_and_version();
        let resources = match group {
            "" => self.client.list_core_api_resources(version).await,
            _ => (self.client.list_api_group_resources(&kind.api_version)).await,
        };
        let mut resources = match resources {
            Err(kube::Error::Api(status)) if status.code == 404 => return Ok(None),
            resources => resources?.resources.into_iter(),
        };
        let Some(resource) = resources.find(|one| one.kind == kind.kind && !one.name.contains('/'))
        else {
            return Ok(None);
        };
        let root = if group.is_empty() { "api" } else { "apis" };
        let scope = match namespace {
            None => String::new(),
            Some(namespace) if resource.namespaced => format!("namespaces/{namespace}/"),
            Some(_) => return Ok(Some(Vec::new())),
        };
        let path = format!("/{root}/{}/{scope}{}", kind.api_version, resource.name);
        let (mut all, mut page) = (Vec::new(), ListParams::default().limit(PAGE));
        loop {
            let request = Request::new(&path).list(&page)?;
            let mut list: Value = self.client.request(request).await?;
            for item in list["items"].as_array_mut().into_iter().flatten() {
                // The items of a built-in kind's list come without these.
                item["apiVersion"] = kind.api_version.clone().into();
                item["kind"] = kind.kind.clone().into();
                all.push(item.take());
            }
            match list["metadata"]["continue"].as_str() {
                None | Some("") => return Ok(Some(all)),
                Some(token) => page = page.continue_token(token),
            }
        }
    }

    pub async fn bindings(&self, namespace: Option<&str>) -> Result<Bindings> {
        let mut by_template = HashMap::new();
        for name in BINDINGS {
            let all = (self.list(&Target::new(BINDING_VERSION, name), namespace)).await?;
            // Every control plane has both kinds, but one is enough to show that this is one.
            let all = all.or_else(|| (name != BINDINGS[0]).then(Vec::new));
            for binding in all.with_context(|| not_karmada(name))? {
                let resource = &binding["spec"]["resource"];
                let kind = Target::new(text(resource, "apiVersion"), text(resource, "kind"));
                let clusters = binding["spec"]["clusters"].as_array().into_iter().flatten();
                let counts = clusters.filter_map(|cluster| cluster["replicas"].as_i64());
                let members = binding["status"]["aggregatedStatus"].as_array();
                let placement = Placement {
                    members: members.cloned().unwrap_or_default(),
                    replicas: counts.filter_map(|count| count.try_into().ok()).collect(),
                };
                let key = (kind, text(resource, "namespace"), text(resource, "name"));
                by_template.insert(key, placement);
            }
        }
        Ok(Bindings { by_template })
    }
}

/// What to say of a server that lacks one of Karmada's kinds.
pub fn not_karmada(kind: &str) -> String {
    format!(
        "the server has no kind {kind}; give the kubeconfig of karmada-apiserver, not of a cluster"
    )
}

impl Bindings {
    /// The kinds that Karmada propagates.
    pub fn kinds(&self) -> BTreeSet<Target> {
        (self.by_template.keys().map(|(kind, ..)| kind.clone())).collect()
    }

    /// The calls that can be made about a template, each with a name.
    ///
    /// The control plane holds no member's object. For health and status, the template with the
    /// status that a member reported stands for it. For Retain nothing can.
    pub fn calls(&self, template: &Value) -> Result<Vec<(String, Call)>> {
        let kind = Target::new(text(template, "apiVersion"), text(template, "kind"));
        let metadata = &template["metadata"];
        let key = (kind, text(metadata, "namespace"), text(metadata, "name"));
        let name = format!("{}/{}", key.1, key.2);
        let name = format!("{} {}", key.0.kind, name.trim_start_matches('/'));
        let of = |object: &Value| Inputs {
            desired: Some(object.clone()),
            ..Inputs::default()
        };
        let mut calls = Vec::new();
        let mut add = |operation, detail: &str, inputs: Inputs| {
            let call = inputs.call(operation, &Names("the template", "the member's object"));
            let call = call.with_context(|| format!("cannot read {name}"))?;
            calls.push((format!("{name}{detail}"), call));
            anyhow::Ok(())
        };
        add(Operation::InterpretReplica, "", of(template))?;
        add(Operation::InterpretComponent, "", of(template))?;
        add(Operation::InterpretDependency, "", of(template))?;
        if let Some(Placement { members, replicas }) = self.by_template.get(&key) {
            let mut inputs = of(template);
            inputs.members = members.clone();
            add(Operation::AggregateStatus, "", inputs)?;
            for &count in replicas {
                let mut inputs = of(template);
                inputs.replicas = count;
                add(Operation::ReviseReplica, &format!(" to {count}"), inputs)?;
            }
            for member in members.iter().filter(|one| one["status"].is_object()) {
                let (mut object, place) = (template.clone(), text(member, "clusterName"));
                object["status"] = member["status"].clone();
                for operation in [Operation::InterpretHealth, Operation::InterpretStatus] {
                    add(operation, &format!(" in {place}"), of(&object))?;
                }
            }
        }
        Ok(calls)
    }
}

fn text(map: &Value, key: &str) -> String {
    map[key].as_str().unwrap_or_default().to_owned()
}
