//! Which item of a member's list stands for which of the template's.

use std::collections::HashMap;

use wasmada_rules_config::items;
use wasmada_sdk::prelude::*;

use crate::identity::{Key, key_of};

pub struct Pair<'a> {
    pub our_position: usize,
    pub their_position: usize,
    pub ours: Field<'a>,
    pub theirs: Field<'a>,
}

/// Pairs items by their values for a key's fields, or by position if it has none.
/// One without a partner is left out.
pub fn pairs<'a>(key: &[String], ours: Field<'a>, theirs: Field<'a>) -> Result<Vec<Pair<'a>>> {
    let ours: Vec<_> = items(ours)?.collect();
    let theirs: Vec<_> = items(theirs)?.collect();
    let positions = match key {
        [] => (0..ours.len()).zip(0..theirs.len()).collect(),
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
    for (own, group) in our_groups {
        let mut others = their_groups.remove(&own).unwrap_or_default();
        // The member has defaults, such as a port's protocol, that the template leaves out.
        if others.is_empty() && own.contains(&None) {
            let fits = |other: &Key| own.iter().zip(other).all(|(a, b)| a.is_none() || a == b);
            others.extend(
                their_groups
                    .extract_if(|other, _| fits(other))
                    .flat_map(|(_, all)| all),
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
