//! `retain`: the fields that a member owns.

mod merge;
mod pairing;

use std::collections::HashMap;

use wasmada_rules_config::Step;
use wasmada_rules_config::retain::{Rule, Take};
use wasmada_sdk::prelude::*;
use wasmada_sdk::retention;

use crate::expression::Cel;

pub fn retain(rules: &[Rule<Cel>], desired: &mut Json, observed: &Json) -> Result<()> {
    // Chosen first, so that what one rule retains cannot turn on another.
    let mut chosen = Vec::with_capacity(rules.len());
    for rule in rules {
        if applies(rule, desired, observed)? {
            chosen.push(rule);
        }
    }
    retention::native(desired, observed)?;
    for rule in chosen {
        let (ours, theirs) = (Field::new(desired), retention::member(observed));
        match retained(rule.take, rule.path.steps(), ours, theirs) {
            Ok(Some(changed)) => *desired = changed,
            Ok(None) => {}
            Err(why) => bail!("retaining {}: {why}", rule.path),
        }
    }
    Ok(())
}

fn applies(rule: &Rule<Cel>, desired: &Json, observed: &Json) -> Result<bool> {
    match (rule.when.selects(desired)?, &rule.test) {
        (true, Some(test)) => {
            let verdict = test.holds(&[desired, observed]);
            verdict.or_else(|why| bail!("retaining {}: if {why}", rule.path))
        }
        (selected, _) => Ok(selected),
    }
}

/// Our value with what the steps lead to in theirs, or nothing if that changes nothing.
fn retained(take: Take, steps: &[Step], ours: Field, theirs: Field) -> Result<Option<Json>> {
    let (own, Some(value)) = (ours.value()?, theirs.value()?) else {
        return Ok(None);
    };
    let mut changed = None;
    match steps {
        [] if take == Take::Additions => changed = merge::values(ours, theirs)?,
        [Step::Items(key)] if take == Take::Additions => changed = merge::items(key, ours, theirs)?,
        [] if own == Some(value) || take == Take::UnlessSet && own.is_some() => {}
        [] => changed = Some(value.clone()),
        [Step::Key(key), rest @ ..] => {
            if let Some(value) = retained(take, rest, ours.key(key), theirs.key(key))? {
                changed.insert(Json::from(ours)).set([key], value)?;
            }
        }
        [Step::Keys, rest @ ..] => {
            let (mut entries, mut differs) = (Vec::new(), false);
            let theirs = HashMap::<_, _>::from_iter(theirs.entries()?);
            for (key, ours) in ours.entries()? {
                let value = theirs
                    .get(key)
                    .map(|theirs| retained(take, rest, ours, *theirs));
                let value = value.transpose()?.flatten();
                differs |= value.is_some();
                entries.push((key, value.unwrap_or_else(|| ours.into())));
            }
            changed = differs.then(|| Json::Object(entries.into_iter().collect()));
        }
        [Step::Items(key), rest @ ..] => {
            let mut items: Option<Vec<Json>> = None;
            let taken = match rest {
                [Step::Key(field)] => Some(field.as_str()),
                _ => None,
            };
            for pair in pairing::pairs(key, taken, ours, theirs)? {
                if let Some(item) = retained(take, rest, pair.ours, pair.theirs)? {
                    let copy = || own.and_then(Json::as_array).unwrap_or_default().to_vec();
                    items.get_or_insert_with(copy)[pair.our_position] = item;
                }
            }
            changed = items.map(Json::from);
        }
    }
    Ok(changed)
}
