//! `retain`: the fields that a member owns.

mod pairing;
mod selector;

use wasmada_sdk::prelude::*;
use wasmada_sdk::retention;

use crate::config;
use crate::path::{Path, Step};
use selector::Selector;

struct Rule {
    path: Path,
    when: Selector,
    unless_set: bool,
}

pub fn offer(kind: Kind, rules: Field) -> Result<Kind> {
    let rules: Vec<_> = rules.items()?.map(Rule::read).collect::<Result<_>>()?;
    Ok(kind.retain(move |desired, observed| retain(&rules, desired, observed)))
}

fn retain(rules: &[Rule], desired: &mut Json, observed: &Json) -> Result<()> {
    // Chosen first, so that a label that one rule retains cannot turn on another.
    let mut chosen = Vec::with_capacity(rules.len());
    for rule in rules {
        if rule.when.selects(desired)? {
            chosen.push(rule);
        }
    }
    retention::native(desired, observed)?;
    for rule in chosen {
        let (ours, theirs) = (Field::new(desired), retention::member(observed));
        let retained = rule.retained(rule.path.steps(), ours, theirs);
        match retained {
            Ok(Some(changed)) => *desired = changed,
            Ok(None) => {}
            Err(why) => bail!("retaining {}: {why}", rule.path),
        }
    }
    Ok(())
}

impl Rule {
    fn read(rule: Field) -> Result<Self> {
        config::only_keys(rule, &["path", "when", "unlessSet"])?;
        Ok(Self {
            path: Path::read(rule, "path")?,
            when: Selector::read(rule.key("when"))?,
            unless_set: rule.key("unlessSet").bool()?.unwrap_or(false),
        })
    }

    /// Our value with what the steps lead to in theirs, or nothing if that changes nothing.
    fn retained(&self, steps: &[Step], ours: Field, theirs: Field) -> Result<Option<Json>> {
        let (own, Some(value)) = (ours.value()?, theirs.value()?) else {
            return Ok(None);
        };
        let mut changed = None;
        match steps {
            [] if own == Some(value) || self.unless_set && own.is_some() => {}
            [] => changed = Some(value.clone()),
            [Step::Key(key), rest @ ..] => {
                if let Some(value) = self.retained(rest, ours.key(key), theirs.key(key))? {
                    changed.insert(Json::from(ours)).set([key], value)?;
                }
            }
            [Step::Items(key), rest @ ..] => {
                let mut items: Option<Vec<Json>> = None;
                for pair in pairing::pairs(key.as_deref(), ours, theirs)? {
                    if let Some(item) = self.retained(rest, pair.ours, pair.theirs)? {
                        let copy = || own.and_then(Json::as_array).unwrap_or_default().to_vec();
                        items.get_or_insert_with(copy)[pair.position] = item;
                    }
                }
                changed = items.map(Json::from);
            }
        }
        Ok(changed)
    }
}
