//! `dependencies`: the objects that an object names.

use wasmada_values::{Field, Result};

use crate::{Expression, Path, strict};

/// One item of `dependencies`.
pub struct Rule<E> {
    /// The references, or the pod templates. An empty path is the object itself.
    pub each: Path,
    /// `if`, over `self` and `ref`.
    pub test: Option<E>,
    /// What each refers to, unless it is a pod template.
    pub target: Option<Target>,
}

/// The objects that a reference stands for. Its paths begin at the reference.
pub struct Target {
    /// Their `apiVersion`.
    pub api_version: String,
    /// Their `kind`.
    pub kind: String,
    /// Which of that kind.
    pub by: By,
    /// Where they are, if not beside the owner.
    pub namespace: Option<Path>,
    /// Whether they are in no namespace.
    pub cluster_scoped: bool,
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
    ];
    strict::only_keys(rule, &keys)?;
    let test = strict::test(rule.key("if"), &["self", "ref"])?;
    let Some(each) = Path::read_optional(rule, "podTemplate")? else {
        let target = Some(Target::read(rule)?);
        let each = Path::read_optional(rule, "each")?.unwrap_or_default();
        return Ok(Rule { each, test, target });
    };
    let foreign = |(key, _): &(&str, Field)| !matches!(*key, "podTemplate" | "if");
    if let Some((_, other)) = rule.entries()?.find(foreign) {
        return Err(other.error("cannot go with podTemplate; make two rules"));
    }
    let target = None;
    Ok(Rule { each, test, target })
}

impl Target {
    fn read(rule: Field) -> Result<Self> {
        let target = Self {
            api_version: type_name(rule, "apiVersion", "v1 or apps/v1")?,
            kind: type_name(rule, "kind", "ConfigMap")?,
            by: match Path::read_optional(rule, "labelSelector")? {
                None => By::Name(Path::read(rule, "name")?),
                Some(path) => By::Labels(path),
            },
            namespace: Path::read_single(rule, "namespace")?,
            cluster_scoped: strict::flag(rule, "clusterScoped")?,
        };
        let fault = match target.by {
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
