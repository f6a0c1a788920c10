//! The `conditions` rule: the SDK's merge, within what a schema allows.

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
    let mut sources = Vec::new();
    for list in status
        .reported(path)?
        .into_iter()
        .chain([Field::new(before)])
    {
        sources.extend(list.items()?);
    }
    let merged = status.edit().get_mut(path).and_then(Json::as_array_mut);
    let mut merged = merged.into_iter().flatten();
    merged.try_for_each(|condition| restrict(options, condition, &sources))
}

fn restrict(options: &Conditions, condition: &mut Json, sources: &[Field]) -> Result<()> {
    let same = |source: &Field, key| source.key(key) == condition.at(key);
    let like = sources.iter().filter(|source| same(source, "type"));
    let source = like.min_by_key(|source| (!same(source, "status"), !same(source, "reason")));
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
