//! Which item of a member's list stands for which of the template's.

use std::collections::{BTreeMap, HashMap, HashSet};

use wasmada_rules_config::items;
use wasmada_sdk::prelude::*;

use crate::identity::{Key, key_of};

const NAME: &str = "name";

pub struct Pair<'a> {
    pub our_position: usize,
    pub their_position: usize,
    pub ours: Field<'a>,
    pub theirs: Field<'a>,
}

/// Pairs items by their values for a key's fields. Without a key they go by their names, unless
/// the name is what is `taken` from the member, or else by position. One without a partner is left out.
pub fn pairs<'a>(
    key: &[String],
    taken: Option<&str>,
    ours: Field<'a>,
    theirs: Field<'a>,
) -> Result<Vec<Pair<'a>>> {
    let ours: Vec<_> = items(ours)?.collect();
    let theirs: Vec<_> = items(theirs)?.collect();
    let positions = match key {
        [] => unkeyed(taken, &ours, &theirs)?,
        _ => by_key(key, &ours, &theirs)?,
    };
    let pair = |(our_position, their_position): (usize, usize)| Pair {
        our_position,
        their_position,
        ours: ours[our_position],
        theirs: theirs[their_position],
    };
    Ok(positions.into_iter().map(pair).collect())
}

/// A member may have put an item of its own ahead of ours, so a position is the last resort.
fn unkeyed(taken: Option<&str>, ours: &[Field], theirs: &[Field]) -> Result<Vec<(usize, usize)>> {
    let is_named = |item: &Field| item.key(NAME).exists();
    if !ours.iter().chain(theirs).any(is_named) {
        let by_position = || (0..ours.len()).zip(0..theirs.len()).collect();
        return Ok(by_other_name(taken, ours, theirs).unwrap_or_else(by_position));
    }
    let mut pairs = by_key(&[NAME.into()], ours, theirs)?;
    let (paired, taken_up): (HashSet<_>, HashSet<_>) = pairs.iter().copied().unzip();
    // An item has no name to go by if it has none, or if the member may have changed it.
    let is_open = |item: &Field| taken == Some(NAME) || !is_named(item);
    let open =
        Vec::from_iter((0..ours.len()).filter(|n| !paired.contains(n) && is_open(&ours[*n])));
    let mut left = Vec::from_iter((0..theirs.len()).filter(|n| !taken_up.contains(n)));
    if left.iter().any(|n| is_open(&theirs[*n])) {
        left.retain(|n| is_open(&theirs[*n]));
    }
    if let Some(first) = open
        .first()
        .filter(|_| ![0, open.len()].contains(&left.len()))
    {
        return Err(ours[*first].error(
            "cannot be paired: it has no name to go by, and the member has another number of \
             such items; pair them by a key, as in [id]",
        ));
    }
    pairs.extend(open.into_iter().zip(left));
    Ok(pairs)
}

/// Pairs by a field such as `groupName` or `metadata.name`, if one tells the items apart and shows
/// that the member has them in other places.
fn by_other_name(
    taken: Option<&str>,
    ours: &[Field],
    theirs: &[Field],
) -> Option<Vec<(usize, usize)>> {
    let keys = ours.first()?.entries().ok()?.map(|(key, _)| key);
    let mut paths = keys.filter_map(|key| match key {
        "metadata" => Some(vec![key, NAME]),
        _ => (Some(key) != taken && (key == "id" || key.ends_with("Name"))).then(|| vec![key]),
    });
    paths.find_map(|path| {
        let places = |items: &[Field]| {
            let names = items
                .iter()
                .map(|item| Some(item.at(&path[..]).get()?.text().into_owned()));
            let places =
                BTreeMap::from_iter(names.collect::<Option<Vec<_>>>()?.into_iter().zip(0..));
            (places.len() == items.len()).then_some(places)
        };
        let (ours, theirs) = (places(ours)?, places(theirs)?);
        let pairs = ours
            .iter()
            .filter_map(|(name, own)| Some((*own, *theirs.get(name)?)));
        Some(Vec::from_iter(pairs)).filter(|pairs| pairs.iter().any(|(own, other)| own != other))
    })
}

#[expect(clippy::mutable_key_type, reason = "parsing lazily changes no value")]
fn by_key(key: &[String], ours: &[Field], theirs: &[Field]) -> Result<Vec<(usize, usize)>> {
    let (our_groups, mut their_groups) = (groups(key, ours)?, groups(key, theirs)?);
    // Kubernetes lets the only item of a list go unnamed, as with a Service's one port.
    if our_groups.is_empty() && their_groups.is_empty() && (ours.len(), theirs.len()) == (1, 1) {
        return Ok(vec![(0, 0)]);
    }
    // The fullest keys choose first, so that a partial one gets what is left.
    let mut our_groups = Vec::from_iter(our_groups);
    our_groups.sort_by_key(|(key, group)| (key.iter().filter(|v| v.is_none()).count(), group[0]));

    let mut pairs = Vec::with_capacity(ours.len());
    // For each set of fields that one of our keys has, the member's keys by those fields alone.
    let mut partial = HashMap::<Vec<bool>, HashMap<Key, Vec<Key>>>::new();
    for (own, group) in our_groups {
        let mut others = their_groups.remove(&own).unwrap_or_default();
        // The member has defaults, such as a port's protocol, that the template leaves out.
        if others.is_empty() && own.contains(&None) {
            let fields = own.iter().map(Option::is_some).collect();
            let index = partial.entry(fields).or_insert_with(|| {
                let mut index = HashMap::<_, Vec<_>>::new();
                for other in their_groups.keys() {
                    let part = Key::from_iter(own.iter().zip(other).map(|(a, b)| a.and(*b)));
                    index.entry(part).or_default().push(other.clone());
                }
                index
            });
            let fitting = index.remove(&own).into_iter().flatten();
            others.extend(
                fitting
                    .filter_map(|other| their_groups.remove(&other))
                    .flatten(),
            );
            others.sort_unstable();
        }
        if !others.is_empty() && group.len() != others.len() {
            return Err(ours[group[0]].error(format_args!(
                "cannot be paired: its {} is on {} of the template's items and {} of the \
                 member's; pair them by a key that is unique",
                key.join(" and "),
                group.len(),
                others.len()
            )));
        }
        pairs.extend(group.into_iter().zip(others));
    }
    Ok(pairs)
}

/// The positions of the items that have each value of a key.
#[expect(clippy::mutable_key_type, reason = "parsing lazily changes no value")]
fn groups<'a>(key: &[String], items: &[Field<'a>]) -> Result<HashMap<Key<'a>, Vec<usize>>> {
    let mut groups = HashMap::<_, Vec<_>>::with_capacity(items.len());
    for (position, item) in items.iter().enumerate() {
        if let Some(key) = key_of(*item, key)? {
            groups.entry(key).or_default().push(position);
        }
    }
    Ok(groups)
}
