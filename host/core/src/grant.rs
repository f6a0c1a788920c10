//! The `DependencyGrant` document, by which a namespace lets owners in others depend on its objects.

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::manifest::{API_VERSION, is_object_name};
use crate::records::Dependency;
use crate::selector::{Labels, Selector};
use crate::target::Target;
use crate::yaml;

pub const KIND: &str = "DependencyGrant";
/// The label of each ResourceBinding in which the entries from other namespaces are the host's.
pub const DELIVERED: &str = "wasmada.io/delivered";

#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    /// The namespace that gives.
    pub namespace: String,
    pub name: String,
    spec: Spec,
}

/// Any owner in `from` may depend on any object in `to`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The owners that may depend on this namespace's objects.
    #[schemars(length(min = 1))]
    from: Vec<Takers>,
    /// The objects that they may depend on.
    #[schemars(length(min = 1))]
    to: Vec<Gifts>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Takers {
    /// The owners' namespace.
    #[schemars(length(min = 1))]
    namespace: Option<String>,
    /// In its place, the labels of their namespaces.
    namespace_selector: Option<Selector>,
    /// Only owners of this version, as in a plugin's targets.
    #[schemars(length(min = 1))]
    api_version: Option<String>,
    /// Only owners of this kind.
    #[schemars(length(min = 1))]
    kind: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Gifts {
    api_version: String,
    kind: String,
    /// Only the object of this name. Without one, any of the kind.
    #[schemars(length(min = 1))]
    #[serde(default, deserialize_with = "written")]
    name: Option<String>,
}

/// A template that had nothing to fill in leaves a null, which must not mean any.
fn written<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    Ok(Some(Option::deserialize(value)?.unwrap_or_default()))
}

/// As much of an owner as a grant asks about.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub kind: &'a Target,
    pub namespace: &'a str,
}

/// A reference from an owner into another namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub kind: Target,
    pub namespace: String,
    pub choice: Choice,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    Named(String),
    Selected(Selector),
}

impl Grant {
    /// Reads and validates a document.
    pub fn from_document(document: &Value) -> Result<Self> {
        let version = &document["apiVersion"];
        ensure!(
            version == API_VERSION,
            "apiVersion is {version}, not {API_VERSION}"
        );
        let named = |key| {
            let name = document["metadata"][key].as_str();
            let name = name.filter(|name| is_object_name(name)).map(String::from);
            name.with_context(|| format!("metadata.{key} is missing, or is no name of Kubernetes'"))
        };
        let spec: Spec = yaml::convert(&document["spec"]).context("spec")?;
        ensure!(!spec.from.is_empty(), "spec.from is empty");
        ensure!(!spec.to.is_empty(), "spec.to is empty");
        for (index, takers) in spec.from.iter().enumerate() {
            (takers.validate()).with_context(|| format!("spec.from[{index}]"))?;
        }
        for (index, gifts) in spec.to.iter().enumerate() {
            (gifts.validate()).with_context(|| format!("spec.to[{index}]"))?;
        }
        Ok(Self {
            namespace: named("namespace")?,
            name: named("name")?,
            spec,
        })
    }

    /// The narrowest grant that allows a reference.
    pub fn document_for(owner: Owner, reference: &Reference) -> Value {
        let (kind, namespace) = (&reference.kind, &reference.namespace);
        let mut to = json!({"apiVersion": kind.api_version, "kind": kind.kind});
        if let Choice::Named(name) = &reference.choice {
            to["name"] = json!(name);
        }
        // Of its own, so that applying it replaces no grant that allows something else.
        let digest = Sha256::digest(format!("{} {reference}", owner.kind));
        let name = format!("{}-{}", owner.namespace, hex::encode(&digest[..4]));
        let from = json!({
            "namespace": owner.namespace,
            "apiVersion": owner.kind.api_version,
            "kind": owner.kind.kind,
        });
        json!({
            "apiVersion": API_VERSION,
            "kind": KIND,
            "metadata": {"name": name, "namespace": namespace},
            "spec": {"from": [from], "to": [to]},
        })
    }

    pub fn selects_namespaces(&self) -> bool {
        let mut all = self.spec.from.iter();
        all.any(|takers| takers.namespace_selector.is_some())
    }

    /// `labels` are those of the owner's namespace. No selector matches one that is not known.
    pub fn admits(&self, owner: Owner, labels: Option<&Labels>) -> bool {
        self.spec.from.iter().any(|takers| {
            let is_there = match &takers.namespace_selector {
                Some(selector) => labels.is_some_and(|labels| selector.selects(labels)),
                None => takers.namespace.as_deref() == Some(owner.namespace),
            };
            is_there && takers.kinds().covers(owner.kind)
        })
    }

    /// A selector may match any object, so it needs the whole kind.
    pub fn gives(&self, reference: &Reference) -> bool {
        let is_named = |name: &String| matches!(&reference.choice, Choice::Named(it) if it == name);
        let gives = |gifts: &Gifts| {
            gifts.kinds().covers(&reference.kind) && gifts.name.as_ref().is_none_or(is_named)
        };
        self.namespace == reference.namespace && self.spec.to.iter().any(gives)
    }
}

impl Takers {
    fn kinds(&self) -> Target {
        let [api_version, kind] = [&self.api_version, &self.kind].map(Option::as_deref);
        Target::new(api_version.unwrap_or("*"), kind.unwrap_or("*"))
    }

    fn validate(&self) -> Result<()> {
        ensure!(
            self.namespace.is_some() != self.namespace_selector.is_some(),
            "it needs either a namespace or a namespaceSelector"
        );
        ensure!(
            self.namespace.as_deref().is_none_or(is_object_name),
            "no namespace can have that name; for every one, write `namespaceSelector: {{}}`"
        );
        (self.namespace_selector.iter()).try_for_each(Selector::validate)?;
        self.kinds().validate()
    }
}

impl Gifts {
    fn kinds(&self) -> Target {
        Target::new(&self.api_version, &self.kind)
    }

    fn validate(&self) -> Result<()> {
        ensure!(!self.kinds().is_any_kind(), "it must name a kind");
        ensure!(
            !matches!(self.name.as_deref(), Some("" | "*")),
            "to give any object of the kind, leave the name out"
        );
        self.kinds().validate()
    }
}

impl Reference {
    pub fn named(kind: &Target, namespace: &str, name: &str) -> Self {
        Self {
            kind: kind.clone(),
            namespace: namespace.into(),
            choice: Choice::Named(name.into()),
        }
    }

    /// Follows a dependency as Karmada would, where a name wins over a selector. There is no
    /// reference unless that leads into one namespace.
    pub fn of(dependency: &Dependency) -> Option<Self> {
        let kind = Target::new(&dependency.api_version, &dependency.kind);
        match (dependency.namespace.as_deref(), dependency.name.as_deref()) {
            (Some(namespace), Some(name)) => Some(Self::named(&kind, namespace, name)),
            // Karmada takes such a name for a key of its cache, where keys are `namespace/name`.
            (None, name) => {
                let (namespace, name) = name?.split_once('/')?;
                Some(Self::named(&kind, namespace, name))
            }
            (Some(namespace), None) => Some(Self {
                kind,
                namespace: namespace.into(),
                choice: Choice::Selected(dependency.label_selector.as_ref()?.into()),
            }),
        }
    }
}

impl std::fmt::Display for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = match &self.choice {
            Choice::Named(name) => name,
            Choice::Selected(_) => "(by selector)",
        };
        write!(
            f,
            "{:.63} {:.63}/{name:.253}",
            self.kind.kind, self.namespace
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grant(from: Value, to: Value) -> Result<Grant> {
        Grant::from_document(&json!({
            "apiVersion": API_VERSION,
            "metadata": {"name": "one", "namespace": "vendor"},
            "spec": {"from": [from], "to": [to]},
        }))
    }

    fn maps() -> Value {
        json!({"apiVersion": "v1", "kind": "ConfigMap"})
    }

    #[test]
    fn every_field_of_an_entry_narrows_who_is_admitted() {
        let kind = &Target::new("example.io/v1", "Machine");
        let (namespace, labels) = ("team-a", Labels::from([("tier".into(), "gold".into())]));
        let unlabelled =
            json!({"matchExpressions": [{"key": "banned", "operator": "DoesNotExist"}]});
        for (from, if_known, if_unknown) in [
            (json!({"namespace": "team-a"}), true, true),
            (json!({"namespace": "team-b"}), false, false),
            (
                json!({"namespace": "team-a", "kind": "Machine"}),
                true,
                true,
            ),
            (json!({"namespace": "team-a", "kind": "Pod"}), false, false),
            (
                json!({"namespace": "team-a", "apiVersion": "example.io/*"}),
                true,
                true,
            ),
            (
                json!({"namespace": "team-a", "apiVersion": "v1", "kind": "Machine"}),
                false,
                false,
            ),
            (
                json!({"namespaceSelector": {"matchLabels": {"tier": "gold"}}}),
                true,
                false,
            ),
            (
                json!({"namespaceSelector": {"matchLabels": {"tier": "tin"}}}),
                false,
                false,
            ),
            (
                json!({"namespaceSelector": {}, "kind": "Pod"}),
                false,
                false,
            ),
            (json!({"namespaceSelector": unlabelled}), true, false),
        ] {
            let grant = grant(from.clone(), maps()).unwrap();
            let admits = |labels| grant.admits(Owner { kind, namespace }, labels);
            assert_eq!(
                (admits(Some(&labels)), admits(None)),
                (if_known, if_unknown),
                "{from}"
            );
        }
    }

    #[test]
    fn a_selector_needs_the_whole_kind_and_nothing_is_given_elsewhere() {
        let (from, kind) = (json!({"namespace": "a"}), Target::new("v1", "ConfigMap"));
        let any = grant(from.clone(), maps()).unwrap();
        let one = grant(
            from,
            json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "disk"}),
        )
        .unwrap();
        let selected = Reference {
            choice: Choice::Selected(Selector::default()),
            ..Reference::named(&kind, "vendor", "")
        };
        for (reference, given) in [
            (Reference::named(&kind, "vendor", "disk"), [true, true]),
            (Reference::named(&kind, "vendor", "other"), [true, false]),
            (selected, [true, false]),
            (Reference::named(&kind, "bank", "disk"), [false, false]),
            (
                Reference::named(&Target::new("v1", "Secret"), "vendor", "disk"),
                [false, false],
            ),
        ] {
            assert_eq!(
                [&any, &one].map(|it| it.gives(&reference)),
                given,
                "{reference}"
            );
        }
    }

    #[test]
    fn a_mistake_that_would_give_more_than_was_meant_is_refused() {
        let team = || json!({"namespace": "a"});
        for (from, to, named) in [
            (json!({}), maps(), "either a namespace"),
            (
                json!({"namespace": "a", "namespaceSelector": {}}),
                maps(),
                "either a namespace",
            ),
            (json!({"namespace": "*"}), maps(), "namespaceSelector: {}"),
            (
                json!({"namespaceSelector": {"matchLabel": {"a": "b"}}}),
                maps(),
                "matchLabel",
            ),
            (json!({"namespace": "a", "knd": "Pod"}), maps(), "knd"),
            (
                team(),
                json!({"apiVersion": "v1", "kind": "Secret", "nam": "a"}),
                "nam",
            ),
            (
                team(),
                json!({"apiVersion": "v1", "kind": "Secret", "name": ""}),
                "leave the name out",
            ),
            (
                team(),
                json!({"apiVersion": "v1", "kind": "Secret", "name": null}),
                "leave the name out",
            ),
            (
                team(),
                json!({"apiVersion": "v1", "kind": "*"}),
                "spec.to[0]",
            ),
        ] {
            let message = format!("{:#}", grant(from, to).unwrap_err());
            assert!(message.contains(named), "{message}");
        }
    }
}
