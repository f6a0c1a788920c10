//! `dependencies`: the objects that an object names.

use wasmada_values::{Field, Result};

use crate::{Expression, Path, strict};

/// One item of `dependencies`.
pub struct Rule<E> {
    /// The references, or the pod templates. An empty path is the object itself.
    pub each: Path,
    /// `if`, over `self` and `ref`.
    pub test: Option<E>,
    /// Whether a place that names no object of the user's is skipped, where it would fail the call.
    pub guess: bool,
    /// What each place names.
    pub named: Named,
}

/// What a rule's places name.
pub enum Named {
    /// All that this part of a pod refers to.
    Pod(PodPart),
    /// Objects of one kind.
    Target(Target),
}

/// A part of a pod, as Kubernetes shapes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PodPart {
    /// The map that has a pod's `spec`.
    Template,
    /// A pod's spec, or a map with some of its fields.
    Spec,
    /// A list of containers.
    Containers,
    /// A list of volumes.
    Volumes,
}

impl PodPart {
    /// The key of a rule for it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Template => "podTemplate",
            Self::Spec => "podSpec",
            Self::Containers => "containers",
            Self::Volumes => "volumes",
        }
    }
}

/// The kinds that `kindFrom` follows unless a rule lists its own. Those of other groups may be cluster-scoped, or be what an
/// object acts on.
pub const CORE_KINDS: [&str; 4] = [
    "Secret",
    "ConfigMap",
    "ServiceAccount",
    "PersistentVolumeClaim",
];

/// The objects that a reference stands for. Its paths begin at the reference.
pub struct Target {
    /// Their kind, unless only the reference tells.
    pub kind: Option<Kind>,
    /// Where a reference names its own kind.
    pub kind_from: Option<Path>,
    /// Those that it may name there. Of two with one name, the first needs no group.
    pub kinds: Vec<Kind>,
    /// Which of that kind.
    pub by: By,
    /// Where they are, if not beside the owner.
    pub namespace: Option<Path>,
    /// Whether they are in no namespace.
    pub cluster_scoped: bool,
}

/// A version of a kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind {
    /// As in `v1` or `apps/v1`.
    pub api_version: String,
    /// As in `Secret`.
    pub name: String,
}

impl Kind {
    /// Whether a reference that gives this name, and perhaps a [group](group_of), is to it.
    pub fn answers_to(&self, name: &str, group: Option<&str>) -> bool {
        self.name.eq_ignore_ascii_case(name)
            && group.is_none_or(|group| group == group_in(&self.api_version))
    }
}

/// The API group that a reference gives, if any. Kubernetes' own is `core`.
pub fn group_of(reference: Field<'_>) -> Result<Option<&str>> {
    for key in ["group", "apiGroup", "apiVersion"] {
        if let Some(said) = reference.key(key).name()? {
            return Ok(Some(group_in(said)));
        }
    }
    Ok(None)
}

fn group_in(api_version: &str) -> &str {
    match api_version.split_once('/') {
        Some((group, _)) => group,
        None if api_version == "v1" => "core",
        None => api_version,
    }
}

/// How a reference picks objects.
pub enum By {
    /// The path leads to names.
    Name(Path),
    /// The path leads to label selectors.
    Labels(Path),
}

pub(crate) fn read<E: Expression>(rules: Field) -> Result<Vec<Rule<E>>> {
    rules.items()?.map(read_rule).collect()
}

fn read_rule<E: Expression>(rule: Field) -> Result<Rule<E>> {
    let keys = [
        "podTemplate",
        "apiVersion",
        "kind",
        "each",
        "name",
        "labelSelector",
        "namespace",
        "clusterScoped",
        "if",
        "kindFrom",
        "guess",
        "podSpec",
        "containers",
        "volumes",
        "kinds",
    ];
    strict::only_keys(rule, &keys)?;
    let test = strict::test(rule.key("if"), &["self", "ref"])?;
    let guess = strict::flag(rule, "guess")?;
    let parts = [
        PodPart::Template,
        PodPart::Spec,
        PodPart::Containers,
        PodPart::Volumes,
    ];
    let (named, each) = match parts.into_iter().find(|part| rule.key(part.key()).exists()) {
        None => (
            Named::Target(Target::read(rule)?),
            Path::read_optional(rule, "each")?.unwrap_or_default(),
        ),
        Some(part) => {
            let own = part.key();
            let each = Path::read(rule, own)?;
            let foreign = |(key, _): &(&str, Field)| ![own, "if", "guess"].contains(key);
            if let Some((_, other)) = rule.entries()?.find(foreign) {
                return Err(other.error(format_args!("cannot go with {own}; make two rules")));
            }
            (Named::Pod(part), each)
        }
    };
    Ok(Rule {
        each,
        test,
        guess,
        named,
    })
}

impl Target {
    /// The kind of a reference, unless it names one that is not followed.
    pub fn kind_of(&self, reference: Field) -> Result<Option<&Kind>> {
        let Some(path) = &self.kind_from else {
            return Ok(self.kind.as_ref());
        };
        let (own, group) = (reference.at(path).name()?, group_of(reference)?);
        let default = self.kind.as_ref().filter(|_| own.is_none());
        let name = own.or(default.map(|kind| &*kind.name)).unwrap_or_default();
        let mut kinds = default.into_iter().chain(&self.kinds);
        Ok(kinds.find(|kind| kind.answers_to(name, group)))
    }

    fn read(rule: Field) -> Result<Self> {
        let kind_from = Path::read_single(rule, "kindFrom")?;
        let read = |key, example, default: &str| match kind_from {
            Some(_) if !rule.key(key).exists() => Ok(default.into()),
            _ => type_name(rule, key, example),
        };
        let kind = Kind {
            api_version: read("apiVersion", "v1 or apps/v1", "v1")?,
            name: read("kind", "ConfigMap", "")?,
        };
        let (is_core, listed) = (kind.api_version == "v1", rule.key("kinds"));
        let core = |name: &str| Kind {
            api_version: "v1".into(),
            name: name.into(),
        };
        let target = Self {
            kind: Some(kind).filter(|kind| !kind.name.is_empty()),
            kinds: match (listed.exists(), &kind_from) {
                (false, Some(_)) => CORE_KINDS.map(core).into(),
                _ => listed.items()?.map(listed_kind).collect::<Result<_>>()?,
            },
            kind_from,
            by: match Path::read_optional(rule, "labelSelector")? {
                None => By::Name(Path::read(rule, "name")?),
                Some(path) => By::Labels(path),
            },
            namespace: Path::read_single(rule, "namespace")?,
            cluster_scoped: strict::flag(rule, "clusterScoped")?,
        };
        let fault = match target.by {
            _ if listed.exists() && (target.kind_from.is_none() || target.cluster_scoped) => {
                "has kinds, which lists the namespaced kinds that kindFrom may name"
            }
            _ if target.kind_from.is_some()
                && (target.cluster_scoped || !is_core && !listed.exists()) =>
            {
                "has kindFrom, which is for namespaced kinds of the apiVersion v1"
            }
            _ if target.cluster_scoped && target.namespace.is_some() => {
                "has both namespace and clusterScoped; expected one at most"
            }
            By::Labels(_) if rule.key("name").exists() => {
                "has both name and labelSelector; make two rules"
            }
            By::Labels(_) if target.cluster_scoped => {
                "has both labelSelector and clusterScoped, but a selector needs a namespace"
            }
            _ => return Ok(target),
        };
        Err(rule.error(fault))
    }
}

fn listed_kind(item: Field) -> Result<Kind> {
    strict::only_keys(item, &["apiVersion", "kind"])?;
    Ok(Kind {
        api_version: type_name(item, "apiVersion", "v1 or apps/v1")?,
        name: type_name(item, "kind", "ConfigMap")?,
    })
}

/// These two stand among paths and resemble a target's, but are neither paths nor patterns.
fn type_name(rule: Field, key: &str, example: &str) -> Result<String> {
    let name = strict::text(rule, key)?;
    let marks = if key == "kind" { "-" } else { "-./" };
    if !name
        .chars()
        .all(|next| next.is_ascii_alphanumeric() || marks.contains(next))
    {
        return Err(rule.key(key).error(format_args!(
            "is {name:?}; expected a name such as {example}"
        )));
    }
    Ok(name.into())
}
