//! The `conditions` rule: the SDK's merge, within what a schema allows.

use std::collections::HashMap;

use wasmada_rules_config::aggregate::Conditions;
use wasmada_sdk::prelude::*;
use wasmada_sdk::status::Polarity;

use super::clear;

pub fn merge(options: &Conditions, status: &mut Aggregation, path: &[&str]) -> Result<()> {
    if status.has_reports() && status.first(path).is_none() {
        clear(status, path);
    }
    let is_restricted = !options.verbatim.is_empty() || options.unknown.is_some();
    let before = is_restricted.then(|| Json::from(status.edit().at(path)));
    status.merge_conditions_by(path, |type_| match type_ {
        _ if options.true_wins.iter().any(|listed| listed == type_) => Polarity::Trouble,
        _ if options.false_wins.iter().any(|listed| listed == type_) => Polarity::Good,
        _ => Polarity::of(type_),
    })?;
    let Some(before) = &before else {
        return Ok(());
    };
    let mut sources = HashMap::<_, Vec<_>>::new();
    for list in (status.reported(path)?.into_iter()).chain([Field::new(before)]) {
        for source in list.items()? {
            sources.entry(type_of(source)).or_default().push(source);
        }
    }
    let merged = status.edit().get_mut(path).and_then(Json::as_array_mut);
    merged.into_iter().flatten().try_for_each(|condition| {
        let like = sources.get(&type_of(Field::new(condition)));
        restrict(options, condition, like.map_or(&[], Vec::as_slice))
    })
}

fn type_of(condition: Field) -> Option<String> {
    Some(condition.key("type").get()?.as_str()?.into())
}

/// `like` are the conditions of its type from which it was merged.
fn restrict(options: &Conditions, condition: &mut Json, like: &[Field]) -> Result<()> {
    let same = |source: &Field, key| source.key(key) == condition.at(key);
    let source =
        (like.iter()).min_by_key(|source| (!same(source, "status"), !same(source, "reason")));
    for key in &options.verbatim {
        match source.and_then(|source| source.key(key).get()) {
            Some(value) => condition.set([key], value)?,
            None => _ = condition.remove([key]),
        }
    }
    match &options.unknown {
        Some(instead) if condition.at("status") == "Unknown" => condition.set("status", &**instead),
        _ => Ok(()),
    }
}
