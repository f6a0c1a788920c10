//! Items of a status that are left over from an earlier spec. A controller that no longer serves
//! a parent does not always take its entry out.

use std::collections::HashSet;

use wasmada_sdk::prelude::*;

use super::{conditions, entries, is_stale};

/// What tells one reference from another. The other fields have defaults that only a status shows.
const IDENTITY: [&str; 3] = ["name", "sectionName", "port"];

/// The items of the list at a key of the status that still count. If none is left, all count.
pub fn current<'a>(key: &str, items: &'a [Json], spec: Field, now: Option<i64>) -> Vec<&'a Json> {
    // `status.parents[].parentRef` is one of `spec.parentRefs`, and a listener one of `spec.listeners`.
    let first = items.first().map(Field::new);
    let mut keys = first.into_iter().flat_map(entries).map(|(key, _)| key);
    let reference = keys.find(|key| key.ends_with("Ref"));
    let asked = match reference {
        Some(key) => spec.key(&format!("{key}s")),
        None => spec.key(key),
    };
    let identity = |item: Field| {
        let fields = IDENTITY
            .iter()
            .take(if reference.is_some() { 3 } else { 1 });
        Vec::from_iter(fields.map(|key| item.key(key).get().map(|it| it.text().into_owned())))
    };
    let asked: HashSet<_> = asked.items().into_iter().flatten().map(identity).collect();
    let is_asked =
        |item: Field| asked.contains(&identity(reference.map_or(item, |key| item.key(key))));
    let is_behind = |item: Field, generation| {
        is_stale(item, generation) || conditions::are_stale(item.key("conditions"), generation)
    };
    let is_dated = |item: Field| is_behind(item, Some(i64::MAX));
    let fresh = items.iter().map(Field::new);
    let mut fresh = fresh.filter(|item| is_dated(*item) && !is_behind(*item, now));
    let writer = |item: Field<'a>| item.key("controllerName").get().and_then(Json::as_str);
    let caught_up: HashSet<_> = fresh.clone().map(writer).collect();
    let goes_by_spec = !asked.is_empty() && fresh.all(is_asked);
    let counts = |item: &&'a Json| {
        let item = Field::new(item);
        match goes_by_spec {
            true => is_asked(item) || reference.is_none() && !is_behind(item, now),
            // Its controller has since been through the spec, and has not renewed it.
            false => !(is_behind(item, now) && caught_up.contains(&writer(item))),
        }
    };
    let kept = Vec::from_iter(items.iter().filter(counts));
    match kept.is_empty() {
        true => items.iter().collect(),
        false => kept,
    }
}
