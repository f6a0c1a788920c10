//! `dependencies`: the objects that an object names.

use wasmada_sdk::prelude::*;

use crate::config;
use crate::path::Path;
use crate::replicas::pod_template;

enum Rule {
    PodTemplate(Path),
    Reference(Reference),
}

struct Reference {
    api_version: String,
    kind: String,
    each: Option<Path>,
    name: Path,
    namespace: Option<Vec<String>>,
    cluster_scoped: bool,
}

pub fn offer(kind: Kind, rules: Field) -> Result<Kind> {
    let rules: Vec<_> = rules.items()?.map(Rule::read).collect::<Result<_>>()?;
    Ok(kind.dependencies(move |owner| {
        let mut found = Vec::new();
        for rule in &rules {
            rule.find(owner, &mut found)?;
        }
        Ok(found)
    }))
}

impl Rule {
    fn read(rule: Field) -> Result<Self> {
        let keys = [
            "podTemplate",
            "apiVersion",
            "kind",
            "each",
            "name",
            "namespace",
            "clusterScoped",
        ];
        config::only_keys(rule, &keys)?;
        let Some(path) = Path::read_optional(rule, "podTemplate")? else {
            return Reference::read(rule).map(Self::Reference);
        };
        match rule.entries()?.find(|(key, _)| *key != "podTemplate") {
            Some((_, other)) => Err(other.error("cannot go with podTemplate; make two rules")),
            None => Ok(Self::PodTemplate(path)),
        }
    }

    fn find(&self, owner: &Json, found: &mut Vec<Dependency>) -> Result<()> {
        match self {
            Self::Reference(reference) => reference.find(owner, found)?,
            Self::PodTemplate(path) => {
                for template in path.matches(Field::new(owner))? {
                    found.extend(pod::dependencies(owner, pod_template(template)?)?);
                }
            }
        }
        Ok(())
    }
}

impl Reference {
    fn read(rule: Field) -> Result<Self> {
        let reference = Self {
            api_version: type_name(rule, "apiVersion", "v1 or apps/v1")?,
            kind: type_name(rule, "kind", "ConfigMap")?,
            each: Path::read_optional(rule, "each")?,
            name: Path::read(rule, "name")?,
            namespace: Path::read_single(rule, "namespace")?,
            cluster_scoped: rule.key("clusterScoped").bool()?.unwrap_or(false),
        };
        if reference.cluster_scoped && reference.namespace.is_some() {
            return Err(rule.error("has both namespace and clusterScoped; expected one at most"));
        }
        Ok(reference)
    }

    fn find(&self, owner: &Json, found: &mut Vec<Dependency>) -> Result<()> {
        let places = match &self.each {
            Some(each) => each.matches(Field::new(owner))?,
            None => vec![Field::new(owner)],
        };
        for place in places {
            for field in self.name.matches(place)? {
                let Some(name) = field.name()? else { continue };
                let dependency = Dependency::named(&self.api_version, &self.kind, name);
                found.push(match self.namespace(owner, place)? {
                    _ if self.cluster_scoped => dependency,
                    Some(namespace) => dependency.in_namespace(namespace),
                    // To guess `default` could ship a stranger's Secret.
                    None => {
                        return Err(field.error(format_args!(
                            "names a {} without a namespace, and the object has none either; \
                             give one of them a namespace, or set clusterScoped: true",
                            self.kind
                        )));
                    }
                });
            }
        }
        Ok(())
    }

    fn namespace<'a>(&self, owner: &'a Json, place: Field<'a>) -> Result<Option<&'a str>> {
        let named = self.namespace.as_deref().map(|keys| place.at(keys).name());
        match named.transpose()?.flatten() {
            None => owner.at("metadata.namespace").name(),
            named => Ok(named),
        }
    }
}

/// These two stand among paths and resemble a target's, but are neither paths nor patterns.
fn type_name(rule: Field, key: &str, example: &str) -> Result<String> {
    let name = config::text(rule, key)?;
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
