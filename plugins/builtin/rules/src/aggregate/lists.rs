//! A path through a list, whose items are each aggregated like a status of their own.

use std::collections::HashMap;

use wasmada_sdk::prelude::*;

use crate::identity::Identity;

/// One item of the result: what the template has of it, and what the members report.
struct Item {
    current: Json,
    members: Vec<Member>,
}

/// Makes the list at a path of the items that members report, in first-seen order.
/// While none reports the list, the template's items stay, with nothing to combine.
pub fn each_item(
    status: &mut Aggregation,
    path: &[&str],
    key: Option<&str>,
    aggregate: &dyn Fn(&mut Aggregation) -> Result<()>,
) -> Result<()> {
    let so_far = status.edit().clone();
    let current = Field::of("the template", &so_far).at(path);
    let items = match status.reported(path)?.is_empty() {
        true if !current.exists() => return Ok(()),
        true => current
            .items()?
            .map(|item| Item::new(item.into()))
            .collect(),
        false => reported(status.members, path, key, current)?,
    };
    let combined = items.into_iter().map(|item: Item| {
        let template = object! { "status" => item.current };
        let mut item = Aggregation::new(&template, &item.members);
        aggregate(&mut item)?;
        Ok(std::mem::take(item.edit()))
    });
    status.set(path, combined.collect::<Result<Json>>()?)
}

fn reported(
    members: &[Member],
    path: &[&str],
    key: Option<&str>,
    current: Field,
) -> Result<Vec<Item>> {
    let (mut items, mut places) = (Vec::<Item>::new(), HashMap::new());
    for member in members {
        for (position, value) in member.at(path).items()?.enumerate() {
            let place = match key {
                Some(key) => {
                    let identity = value.require([key])?.get().map(Identity);
                    *places.entry(identity).or_insert(items.len())
                }
                None => position,
            };
            if place == items.len() {
                let named = key.map(|key| object! { key => value.key(key) });
                items.push(Item::new(named.into()));
            }
            items[place]
                .members
                .push(Member::new(&member.cluster, value.into()));
        }
    }
    // Fields without a rule are kept, in an item too.
    for (position, value) in current.items()?.enumerate() {
        let place = match key {
            Some(key) => places.remove(&value.key(key).get().map(Identity)),
            None => Some(position),
        };
        if let Some(item) = place.and_then(|place| items.get_mut(place)) {
            item.current = value.into();
        }
    }
    Ok(items)
}

impl Item {
    fn new(current: Json) -> Self {
        let members = Vec::new();
        Self { current, members }
    }
}
