//! `dependencies`: the objects that an object names.

use wasmada_rules_config::Selector;
use wasmada_rules_config::dependencies::{By, Rule, Target};
use wasmada_sdk::LabelSelector;
use wasmada_sdk::prelude::*;

use crate::expression::Cel;
use crate::replicas::pod_template;

pub fn find(rules: &[Rule<Cel>], owner: &Json) -> Result<Vec<Dependency>> {
    let mut found = Vec::new();
    for (position, rule) in rules.iter().enumerate() {
        for place in rule.each.matches(Field::new(owner))? {
            let named = match &rule.target {
                Some(target) => referred(target, owner, place),
                None => pod_template(place).and_then(|template| pod::dependencies(owner, template)),
            };
            // `if` is not asked about a place that names nothing, and it can excuse a faulty one.
            if let (Some(test), Some(reference)) = (&rule.test, place.get())
                && !named.as_ref().is_ok_and(Vec::is_empty)
            {
                match test.holds(&[owner, reference]) {
                    Ok(true) => {}
                    Ok(false) => continue,
                    Err(why) => bail!("dependencies[{position}].if {why}"),
                }
            }
            found.extend(named?);
        }
    }
    Ok(found)
}

fn referred(target: &Target, owner: &Json, reference: Field) -> Result<Vec<Dependency>> {
    let (
        Target {
            api_version, kind, ..
        },
        mut found,
    ) = (target, Vec::new());
    let (By::Name(path) | By::Labels(path)) = &target.by;
    for field in path.matches(reference)? {
        let dependency = match target.by {
            By::Labels(_) => Dependency::selected(api_version, kind, selector(field, kind)?),
            By::Name(_) => match field.name()? {
                Some(name) => Dependency::named(api_version, kind, name),
                None => continue,
            },
        };
        found.push(match (namespace(target, owner, reference)?, &target.by) {
            _ if target.cluster_scoped => dependency,
            (Some(namespace), _) => dependency.in_namespace(namespace),
            // To guess `default` could ship a stranger's Secret.
            (None, by) => {
                let or = match by {
                    By::Name(_) => ", or set clusterScoped: true",
                    By::Labels(_) => "",
                };
                return Err(field.error(format_args!(
                    "names a {kind} without a namespace, and the object has none either; \
                     give one of them a namespace{or}"
                )));
            }
        });
    }
    Ok(found)
}

fn namespace<'a>(target: &Target, owner: &'a Json, place: Field<'a>) -> Result<Option<&'a str>> {
    let named = target.namespace.as_ref().map(|path| place.at(path).name());
    match named.transpose()?.flatten() {
        None => owner.at("metadata.namespace").name(),
        named => Ok(named),
    }
}

/// Reads a label selector, or a plain map of labels as a Service has.
fn selector(field: Field, kind: &str) -> Result<LabelSelector> {
    let set = field.entries()?.filter(|(_, value)| value.exists());
    let set = Json::Object(set.collect());
    let is_label = |(_, value): (_, Field)| matches!(value.get(), Some(Json::String(_)));
    let is_plain = set.at("").entries()?.all(is_label);
    let written = match is_plain {
        true => object! { "matchLabels" => set },
        false => set,
    };
    Selector::read(Field::new(&written))
        .map_err(|why| field.error(format_args!("is not a label selector: {why}")))?;
    let selector = LabelSelector::read(Field::new(&written))?;
    // Some kinds mean "all" by it and others "unset", and either guess does harm.
    if selector == LabelSelector::default() {
        return Err(field.error(format_args!(
            "is empty, and would ship every {kind} of the namespace; \
             give it labels, or skip it with if"
        )));
    }
    Ok(selector)
}
