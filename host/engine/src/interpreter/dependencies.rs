//! Checks references, and keeps them within their owner's namespace.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use wasmada_core::response;
use wasmada_sandbox::records::Dependency;

use super::scope::is_cluster_scoped;
use super::{Call, selector};
use crate::metrics::Metrics;
use crate::plugin::Plugin;
use crate::plugin::manifest::CrossNamespace;

/// Far more than any object has, and few enough for Karmada to watch.
const MAX_DEPENDENCIES: usize = 10_000;

/// Where Karmada keeps the list, on the owner's binding.
const ANNOTATION: &str = "resourcebinding.karmada.io/dependencies";
/// Kubernetes' limit on an object's annotations, keys included.
const MAX_ANNOTATIONS: usize = 256 << 10;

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
    let own = &call.namespace;
    for (index, dependency) in returned.into_iter().enumerate() {
        let dependency = tidied(dependency, own);
        validate(&dependency).with_context(|| format!("its dependency {index} is invalid"))?;
        let Some(Trespass { reference, remedy }) = trespass(&dependency, own) else {
            admitted.push(dependency);
            continue;
        };
        match plugin.spec.cross_namespace_dependencies {
            CrossNamespace::Drop => dropped.push(reference),
            CrossNamespace::Refuse => bail!(
                "an object in namespace {own} depends on {reference}, but Karmada cannot carry a \
                 dependency across namespaces; {remedy} and set crossNamespaceDependencies: Drop"
            ),
        }
    }
    if let Some(first) = dropped.first() {
        let (name, kind, count) = (&*plugin.name, call.kind.to_string(), dropped.len());
        tracing::warn!(
            plugin = name,
            kind,
            namespace = own,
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

/// Refuses a list that Karmada could not record, and would then act on no part of.
pub(super) fn fit_annotation(dependencies: &[Dependency]) -> Result<()> {
    let list = response::dependencies(dependencies);
    // Go writes each of these as `\uXXXX`.
    let written = |c: char| match c {
        '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => 6,
        _ => c.len_utf8(),
    };
    let size = ANNOTATION.len() + list.text().chars().map(written).sum::<usize>();
    ensure!(
        size <= MAX_ANNOTATIONS,
        "the {} dependencies take {size} bytes, but Karmada keeps them in an annotation of at most \
         256 KiB; select them by label instead",
        dependencies.len()
    );
    Ok(())
}

fn tidied(mut dependency: Dependency, own: &str) -> Dependency {
    dependency.name.take_if(|name| name.is_empty());
    // An SDK gives a selector its owner's namespace whatever the kind, and Karmada would look for
    // a cluster-scoped one there in vain.
    let needs_none =
        dependency.name.is_none() && is_cluster_scoped(&dependency.api_version, &dependency.kind);
    (dependency.namespace).take_if(|given| given.is_empty() || needs_none && given == own);
    dependency
}

fn validate(dependency: &Dependency) -> Result<()> {
    ensure!(!dependency.api_version.is_empty(), "it has no apiVersion");
    ensure!(!dependency.kind.is_empty(), "it has no kind");
    match (&dependency.name, &dependency.label_selector) {
        (None, None) => bail!("it has neither a name nor a label selector"),
        (_, given) => given.iter().try_for_each(selector::validate),
    }
}

/// A reference that leaves its owner's namespace, in words.
struct Trespass {
    reference: String,
    remedy: String,
}

/// Follows a reference as Karmada would, where a name wins over a selector.
fn trespass(dependency: &Dependency, own: &str) -> Option<Trespass> {
    // A cluster-scoped owner is in no tenant's namespace, so it has none to leave.
    if own.is_empty() {
        return None;
    }
    let kind = &dependency.kind;
    let (other, name) = match (dependency.namespace.as_deref(), dependency.name.as_deref()) {
        (Some(namespace), name) => (namespace, name.unwrap_or("(by selector)")),
        // Karmada takes such a name for a key of its cache, where keys are `namespace/name`.
        (None, Some(name)) => name.split_once('/')?,
        (None, None) if is_cluster_scoped(&dependency.api_version, kind) => return None,
        (None, None) => {
            return Some(Trespass {
                reference: format!("{kind:.63} (by selector) in every namespace"),
                remedy: format!(
                    "give the selector the namespace {own}, or propagate what it selects with a \
                     policy"
                ),
            });
        }
    };
    (other != own).then(|| Trespass {
        reference: format!("{kind:.63} {other:.63}/{name:.253}"),
        remedy: format!("propagate it with a PropagationPolicy in namespace {other:.63}"),
    })
}
