//! Signs that a dependency script gives a reference that the host refuses.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::tokens::Script;

const FOREIGN: &str = "a reference into another namespace fails the call here, unless a grant \
    allows it or the manifest has crossNamespaceDependencies: Drop";
const UNBOUNDED: &str = "a selector without a namespace fails the call here, unless Kubernetes or \
    Karmada defines the kind as cluster-scoped; give it the object's";
const HANDED_ON: &str = "it returns references as the object has them, and one into another \
    namespace fails the call here";

/// The first place of each.
pub(super) fn refused(script: &Script) -> impl Iterator<Item = (usize, &'static str)> {
    let foreign = foreign_namespace(script).map(|at| (at, FOREIGN));
    let unbounded = unbounded_selector(script).map(|at| (at, UNBOUNDED));
    let handed_on = handed_on(script).map(|at| (at, HANDED_ON));
    [foreign, unbounded, handed_on].into_iter().flatten()
}

/// Where a script reads the spec, if it makes no reference of its own.
fn handed_on(script: &Script) -> Option<usize> {
    let mut places = 0..script.tokens.len();
    let makes =
        |at| field_value(script, at, "kind").is_some() || script.text(at) == "getPodDependencies";
    match places.clone().any(makes) {
        true => None,
        false => places.find(|at| script.reads(*at, ". spec")),
    }
}

fn foreign_namespace(script: &Script) -> Option<usize> {
    let is_own = |value: &Range<usize>| {
        value.len() == 5 && script.reads(value.start + 1, ". metadata . namespace")
    };
    let (places, mut holds_own) = (0..script.tokens.len(), HashMap::new());
    for at in (places.clone()).filter(|at| script.is_variable(*at) && script.text(at + 1) == "=") {
        *holds_own.entry(script.text(at)).or_insert(true) &= is_own(&script.expression(at + 2));
    }
    let given = |at: usize| match script.reads(at, "getPodDependencies (") {
        true => script.list(at + 2).into_iter().nth(1),
        false => field_value(script, at, "namespace").map(|start| script.expression(start)),
    };
    let is_foreign = |value: Range<usize>| {
        !(is_own(&value)
            || value.len() == 1 && holds_own.get(script.text(value.start)) == Some(&true))
    };
    places
        .into_iter()
        .find(|at| given(*at).is_some_and(is_foreign))
}

fn unbounded_selector(script: &Script) -> Option<usize> {
    let setting = |field| {
        (0..script.tokens.len()).filter(move |at| field_value(script, *at, field).is_some())
    };
    let parent = |at: usize| script.tokens[at].parent;
    let bounded: HashSet<_> = setting("namespace")
        .chain(setting("name"))
        .map(parent)
        .collect();
    setting("labelSelector").find(|at| !bounded.contains(&parent(*at)))
}

/// Where the value starts, if a field of this name is set here, as `name =` or `["name"] =`.
fn field_value(script: &Script, at: usize, field: &str) -> Option<usize> {
    let is_named = match script.text(at) {
        "[" => script.string(at + 1) == Some(field) && script.text(at + 2) == "]",
        text => text == field && !script.is_variable(at),
    };
    let sign = script.tokens[at].next;
    (is_named && script.text(sign) == "=").then_some(sign + 1)
}
