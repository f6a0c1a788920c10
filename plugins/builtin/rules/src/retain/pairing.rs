//! Which item of a member's list stands for which of the template's.

use std::collections::HashMap;

use wasmada_sdk::prelude::*;

use crate::identity::Identity;

pub struct Pair<'a> {
    /// In our list.
    pub position: usize,
    pub ours: Field<'a>,
    pub theirs: Field<'a>,
}

/// Pairs items by their value for a key, or else by position. One without a partner is left out.
pub fn pairs<'a>(key: Option<&str>, ours: Field<'a>, theirs: Field<'a>) -> Result<Vec<Pair<'a>>> {
    let ours: Vec<_> = ours.items()?.collect();
    let theirs: Vec<_> = theirs.items()?.collect();
    let pair = |(position, other): (usize, usize)| Pair {
        position,
        ours: ours[position],
        theirs: theirs[other],
    };
    let Some(key) = key else {
        let both = 0..ours.len().min(theirs.len());
        return Ok(both.map(|position| pair((position, position))).collect());
    };

    let (our_groups, their_groups) = (groups(key, &ours)?, groups(key, &theirs)?);
    // Kubernetes lets the only item of a list go unnamed, as with a Service's one port.
    if our_groups.is_empty() && their_groups.is_empty() && (ours.len(), theirs.len()) == (1, 1) {
        return Ok(vec![pair((0, 0))]);
    }
    let mut pairs = Vec::with_capacity(ours.len());
    for (position, item) in ours.iter().enumerate() {
        let Some(identity) = item.key(key).get().map(Identity) else {
            continue;
        };
        let (group, Some(others)) = (&our_groups[&identity], their_groups.get(&identity)) else {
            continue;
        };
        if group.len() != others.len() {
            return Err(item.error(format_args!(
                "cannot be paired: its {key} is on {} of the template's items and {} of the \
                 member's; pair them by a key that is unique",
                group.len(),
                others.len()
            )));
        }
        let rank = group.partition_point(|earlier| *earlier < position);
        pairs.push(pair((position, others[rank])));
    }
    Ok(pairs)
}

/// The positions of the items that have each value of a key.
#[expect(clippy::mutable_key_type, reason = "parsing lazily changes no value")]
fn groups<'a>(key: &str, items: &[Field<'a>]) -> Result<HashMap<Identity<'a>, Vec<usize>>> {
    let mut groups = HashMap::<_, Vec<_>>::with_capacity(items.len());
    for (position, item) in items.iter().enumerate() {
        if let Some(value) = item.key(key).value()? {
            groups.entry(Identity(value)).or_default().push(position);
        }
    }
    Ok(groups)
}
