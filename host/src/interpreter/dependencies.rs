//! Checks references, and keeps them within their owner's namespace.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::Call;
use crate::metrics::Metrics;
use crate::plugin::Plugin;
use crate::plugin::manifest::CrossNamespace;
use crate::sandbox::records::{Dependency, LabelSelector};

/// Far more than any object has, and few enough for Karmada to watch.
const MAX_DEPENDENCIES: usize = 10_000;

/// The references that Karmada may be given, of those that a plugin returned.
pub(super) fn admit(
    returned: Vec<Dependency>,
    call: &Call,
    plugin: &Plugin,
    metrics: &Metrics,
) -> Result<Vec<Dependency>> {
    ensure!(
        returned.len() <= MAX_DEPENDENCIES,
        "it returned more than {MAX_DEPENDENCIES} dependencies"
    );
    let (mut admitted, mut dropped) = (Vec::new(), Vec::new());
    for (index, mut dependency) in returned.into_iter().enumerate() {
        dependency.name.take_if(|name| name.is_empty());
        dependency
            .namespace
            .take_if(|namespace| namespace.is_empty());
        validate(&dependency).with_context(|| format!("its dependency {index} is invalid"))?;

        // A cluster-scoped owner is in no tenant's namespace, so it has none to leave.
        let own = &call.namespace;
        let foreign = dependency
            .namespace
            .as_ref()
            .filter(|other| !own.is_empty() && *other != own);
        let Some(other) = foreign else {
            admitted.push(dependency);
            continue;
        };
        let name = dependency.name.as_deref().unwrap_or("(by selector)");
        let reference = format!("{:.63} {other:.63}/{name:.253}", dependency.kind);
        match plugin.spec.cross_namespace_dependencies {
            CrossNamespace::Drop => dropped.push(reference),
            CrossNamespace::Refuse => bail!(
                "an object in namespace {own} depends on {reference}, but Karmada cannot carry a \
                 dependency across namespaces; propagate it with a PropagationPolicy in namespace \
                 {other:.63} and set crossNamespaceDependencies: Drop"
            ),
        }
    }
    if let Some(first) = dropped.first() {
        let (name, kind, count) = (&*plugin.name, call.kind.to_string(), dropped.len());
        let namespace = &call.namespace;
        tracing::warn!(
            plugin = name,
            kind,
            namespace,
            count,
            first,
            "dropped dependencies in other namespaces"
        );
        metrics.count_dropped(&plugin.name, count);
    }
    Ok(admitted)
}

/// Without repeats, in the order in which they first came.
pub(super) fn each_once(mut dependencies: Vec<Dependency>) -> Vec<Dependency> {
    let mut seen = HashSet::with_capacity(dependencies.len());
    let firsts: Vec<_> = dependencies
        .iter()
        .map(|dependency| seen.insert(dependency))
        .collect();
    let mut firsts = firsts.into_iter();
    dependencies.retain(|_| firsts.next() == Some(true));
    dependencies
}

fn validate(dependency: &Dependency) -> Result<()> {
    ensure!(!dependency.api_version.is_empty(), "it has no apiVersion");
    ensure!(!dependency.kind.is_empty(), "it has no kind");
    match (&dependency.name, &dependency.label_selector) {
        (None, None) => bail!("it has neither a name nor a label selector"),
        (_, selector) => selector.iter().try_for_each(validate_selector),
    }
}

fn validate_selector(selector: &LabelSelector) -> Result<()> {
    for expression in &selector.match_expressions {
        let operator = expression.operator.as_str();
        let takes_values = match operator {
            "In" | "NotIn" => true,
            "Exists" | "DoesNotExist" => false,
            _ => bail!("{operator:.63} is not an operator of a label selector"),
        };
        ensure!(
            !expression.key.is_empty(),
            "an expression of its selector has no key"
        );
        ensure!(
            takes_values != expression.values.is_empty(),
            "the operator {operator} takes {} values",
            if takes_values { "one or more" } else { "no" }
        );
    }
    Ok(())
}
