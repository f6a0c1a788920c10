//! `merge: true`: ours, with what only the member has. Each gives nothing if it has no such thing.

use std::collections::{HashMap, HashSet};

use wasmada_sdk::prelude::*;

use super::pairing;
use crate::identity::{Identity, key_of};

/// Merges a map by its keys, or a list of scalars by their values.
pub fn values(ours: Field, theirs: Field) -> Result<Option<Json>> {
    match theirs.get() {
        Some(Json::Object(_)) => keys(ours, theirs),
        Some(Json::Array(_)) => scalars(ours, theirs),
        _ => Err(theirs.error("is neither a map nor a list, so it cannot be merged")),
    }
}

/// Merges a list whose items have a key. One without it cannot be told from an old version of
/// ours, and is not kept.
pub fn items(key: &[String], ours: Field, theirs: Field) -> Result<Option<Json>> {
    let pairs = pairing::pairs(key, None, ours, theirs)?.into_iter();
    let partners: HashMap<_, _> = pairs
        .map(|pair| (pair.their_position, pair.our_position))
        .collect();
    let mut placed = Vec::new();
    for (position, item) in theirs.items()?.enumerate() {
        match partners.get(&position) {
            Some(partner) => placed.push(Placed::Shared(*partner)),
            None => placed.extend(key_of(item, key)?.map(|_| Placed::Added(item))),
        }
    }
    woven(ours, placed)
}

fn keys(ours: Field, theirs: Field) -> Result<Option<Json>> {
    let is_set = |(_, value): &(&str, Field)| value.exists();
    let own: HashSet<_> = ours.entries()?.filter(is_set).map(|(key, _)| key).collect();
    let added = theirs.entries()?.filter(is_set);
    let added: Vec<_> = added.filter(|(key, _)| !own.contains(key)).collect();
    let ours = ours.entries()?;
    Ok((!added.is_empty()).then(|| Json::Object(ours.chain(added).collect())))
}

#[expect(clippy::mutable_key_type, reason = "parsing lazily changes no value")]
fn scalars(ours: Field, theirs: Field) -> Result<Option<Json>> {
    let own = ours.items()?.map(|item| item.get().map(Identity));
    let own: HashMap<_, _> = own.zip(0..).collect();
    let place = |item| match Field::get(item) {
        // By value, each change to one of our items would leave its old version behind.
        Some(Json::Object(_) | Json::Array(_)) => Err(theirs.error(
            "has items that only a key can tell apart; end the path with one, as in [name]",
        )),
        value => match own.get(&value.map(Identity)) {
            Some(position) => Ok(Placed::Shared(*position)),
            None => Ok(Placed::Added(item)),
        },
    };
    woven(ours, theirs.items()?.map(place).collect::<Result<_>>()?)
}

/// An item of the member's list.
enum Placed<'a> {
    /// We have it too, at this position.
    Shared(usize),
    Added(Field<'a>),
}

/// Our items, with each added one ahead of the shared item that it precedes in the member, or
/// else last. To move it would restart pods, and the order of init containers matters.
fn woven(ours: Field, theirs: Vec<Placed>) -> Result<Option<Json>> {
    let mut slots: Vec<_> = ours.items()?.map(|item| (Vec::new(), item)).collect();
    let (mut waiting, mut differs) = (Vec::new(), false);
    for item in theirs {
        match item {
            Placed::Shared(position) => slots[position].0.append(&mut waiting),
            Placed::Added(item) => {
                waiting.push(item);
                differs = true;
            }
        }
    }
    let items = slots
        .into_iter()
        .flat_map(|(ahead, own)| ahead.into_iter().chain([own]));
    Ok(differs.then(|| items.chain(waiting).collect()))
}
