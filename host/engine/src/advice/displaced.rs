//! A plugin that takes the place of one of Karmada's own interpreters, and does not say that it means to.

use std::collections::BTreeSet;

use wasmada_core::definition::{Additions, Definition};
use wasmada_core::karmada;
use wasmada_core::operation::Operation;
use wasmada_core::target::Target;

use super::{Surroundings, Warning};
use crate::plugin::{Claims, Plugin, base, source};

/// More would make too long a warning for kubectl.
const MAX_KINDS: usize = 3;

pub(super) fn check(plugin: &Plugin, _: Surroundings) -> Vec<Warning> {
    let displaces = |kind: &Target, operation| {
        let mut routes = plugin.routes.iter();
        routes.any(|route| route.operation == operation && route.target.covers(kind))
            && (plugin.base()).is_none_or(|base| base.offer(kind, operation).is_none())
    };
    warnings("it", &plugin.spec.module, plugin.additions(), displaces)
}

/// What can be said of a plugin without its module.
pub(crate) fn foresee(definition: &Definition) -> Vec<Warning> {
    let (module, additions) = (&definition.manifest.spec.module, &definition.additions);
    let claims = Claims::of(&definition.manifest.spec);
    let displaces =
        |kind: &Target, operation| additions.base().is_none() && claims.cover(kind, operation);
    warnings("with a hook for it, it", module, additions, displaces)
}

fn warnings(
    subject: &str,
    module: &str,
    additions: &Additions,
    displaces: impl Fn(&Target, Operation) -> bool,
) -> Vec<Warning> {
    if additions.replaces() {
        return Vec::new();
    }
    let (mut kinds, mut operations, mut remedies) = (Vec::new(), BTreeSet::new(), Vec::new());
    for (kind, operation, _) in karmada::pairs().filter(|(kind, op, _)| displaces(kind, *op)) {
        let remedy = base::standing_for_karmada(&kind).filter(|remedy| !is(module, remedy));
        if let Some(remedy) = remedy.filter(|remedy| additions.base() != Some(remedy)) {
            kinds.push(kind.to_string());
            operations.insert(operation);
            remedies.push(remedy);
        }
    }
    let Some(remedy) = remedies.first() else {
        return Vec::new();
    };
    kinds.dedup();
    let operations = Vec::from_iter(operations.into_iter().map(Operation::name)).join(", ");
    let more = kinds.len().saturating_sub(MAX_KINDS);
    let mut kinds = kinds[..kinds.len() - more].join(", ");
    kinds.extend((more > 0).then(|| format!(" and {more} more")));
    let advice = match additions.base() {
        Some(_) => format!(
            "which its base does not answer; leave that out of targets, or to a plugin with \
             `extends: {remedy}`"
        ),
        None => {
            format!("so add `extends: {remedy}` to keep that, or `extends: none` if that is meant")
        }
    };
    vec![Warning {
        reason: "DisplacesKarmada",
        message: format!("{subject} displaces Karmada's own {operations} of {kinds}, {advice}"),
    }]
}

/// Whether a module is the one that would be recommended, be it by way of a file or a registry.
fn is(module: &str, remedy: &str) -> bool {
    let file = module.rsplit('/').next().unwrap_or(module);
    let name = file.split(['.', ':', '@']).next();
    module == remedy || remedy.strip_prefix(source::CATALOG) == name
}
