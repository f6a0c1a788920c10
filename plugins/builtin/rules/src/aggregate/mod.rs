//! `aggregate`: how each field of the members' statuses becomes the template's.

mod combine;
mod generation;
mod lists;

use wasmada_sdk::prelude::*;

use crate::path::{Path, Step, leading_keys};
use combine::Rule;

pub fn offer(mut kind: Kind, fields: Field) -> Result<Kind> {
    let mut rules: Vec<(Path, Rule)> = Vec::new();
    for (text, field) in fields.entries()? {
        let (path, rule) = (Path::written_at(field, text)?, Rule::read(field)?);
        if text.starts_with("status.") {
            return Err(field.error(
                r#"is already below status; leave that out, or write ["status"] for status.status"#,
            ));
        }
        if rules.iter().any(|(known, _)| *known == path) {
            return Err(field.error("is a second rule for one field"));
        }
        if rule == Rule::Generation {
            generation::check(&path, field, fields)?;
        }
        rules.push((path, rule));
    }
    // The API server reorders a map's keys, so a rule for a part must win by being longer.
    rules.sort_by_key(|(path, _)| path.steps().len());

    if rules.iter().any(|(_, rule)| *rule == Rule::Generation) {
        kind = kind.status(generation::report);
    }
    Ok(kind.aggregate(move |status| {
        for (path, rule) in &rules {
            if let Err(why) = apply(rule, path.steps(), status) {
                bail!("aggregating status.{path}: {why}");
            }
        }
        Ok(())
    }))
}

fn apply(rule: &Rule, steps: &[Step], status: &mut Aggregation) -> Result<()> {
    let keys = leading_keys(steps);
    match &steps[keys.len()..] {
        [Step::Items(key), rest @ ..] => lists::each_item(status, &keys, key.as_deref(), &|item| {
            apply(rule, rest, item)
        }),
        _ => rule.combine(status, &keys),
    }
}
