//! The rules that make one value of the members' values.

use std::cmp::Ordering;
use std::collections::HashSet;

use chrono::{DateTime, FixedOffset};
use wasmada_sdk::Number;
use wasmada_sdk::prelude::*;

use super::generation;
use crate::config;
use crate::identity::Identity;

#[derive(Clone, PartialEq)]
pub enum Rule {
    Sum,
    /// The value that compares so with all others.
    Extreme(Ordering),
    All,
    Any,
    First,
    Union,
    /// The known values, worst first.
    Worst(Vec<Json>),
    Conditions,
    Generation,
}

const NAMED: [(&str, Rule); 9] = [
    ("sum", Rule::Sum),
    ("min", Rule::Extreme(Ordering::Less)),
    ("max", Rule::Extreme(Ordering::Greater)),
    ("all", Rule::All),
    ("any", Rule::Any),
    ("first", Rule::First),
    ("union", Rule::Union),
    ("conditions", Rule::Conditions),
    ("generation", Rule::Generation),
];

impl Rule {
    pub fn read(rule: Field) -> Result<Self> {
        if let Some((_, named)) = NAMED.into_iter().find(|(name, _)| rule == *name) {
            return Ok(named);
        }
        if !rule.key("worst").exists() {
            let (found, names) = (Json::from(rule), NAMED.map(|(name, _)| name).join(", "));
            return Err(rule.error(format_args!(
                "has an unknown rule, {:.80}; expected {names} or {{worst: [...]}}",
                found.text()
            )));
        }
        config::only_keys(rule, &["worst"])?;
        let mut order = Vec::new();
        for field in rule.key("worst").items()? {
            let value = Json::from(field);
            if matches!(value, Json::Null | Json::Array(_) | Json::Object(_)) {
                let found = value.type_name();
                return Err(
                    field.error(format_args!("is {found}; expected a value such as Failed"))
                );
            }
            if order.contains(&value) {
                return Err(field.error("is listed twice"));
            }
            order.push(value);
        }
        if order.is_empty() {
            return Err(rule
                .key("worst")
                .error("is empty; expected values, the worst first"));
        }
        Ok(Self::Worst(order))
    }

    /// Sets one field of the status, unless there is nothing to combine.
    pub fn combine(&self, status: &mut Aggregation, path: &[&str]) -> Result<()> {
        let values = || status.reported(path);
        let combined = match self {
            Self::Sum => Some(status.total(path)?),
            Self::Extreme(side) => extreme(&values()?, *side)?,
            Self::All => flags(&values()?)?.into_iter().min().map(Json::from),
            Self::Any => flags(&values()?)?.into_iter().max().map(Json::from),
            Self::First => values()?.first().copied().map(Json::from),
            Self::Union => union(&values()?)?,
            Self::Worst(order) => worst(&values()?, order)?,
            Self::Conditions => return status.merge_conditions(path),
            Self::Generation => generation::observed(status, path)?,
        };
        combined.map_or(Ok(()), |value| status.set(path, value))
    }
}

fn flags(values: &[Field]) -> Result<Vec<bool>> {
    values
        .iter()
        .filter_map(|value| value.bool().transpose())
        .collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Measure<'a> {
    Number(&'a Number),
    Time(DateTime<FixedOffset>),
}

fn extreme(values: &[Field], side: Ordering) -> Result<Option<Json>> {
    let mut best: Option<(Measure, Field)> = None;
    for &value in values {
        let measure = match value.get() {
            Some(Json::Number(number)) => Some(Measure::Number(number)),
            Some(Json::String(text)) => DateTime::parse_from_rfc3339(text).ok().map(Measure::Time),
            _ => None,
        };
        let measure =
            measure.ok_or_else(|| value.error("is neither a number nor an RFC 3339 time"))?;
        match (&measure, best.as_ref().map(|(best, _)| best)) {
            (Measure::Number(_), Some(Measure::Time(_)))
            | (Measure::Time(_), Some(Measure::Number(_))) => {
                return Err(value.error("is a number in one member and a time in another"));
            }
            (_, Some(best)) if measure.cmp(best) != side => {}
            _ => best = Some((measure, value)),
        }
    }
    Ok(best.map(|(_, value)| value.into()))
}

fn union(lists: &[Field]) -> Result<Option<Json>> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    for list in lists {
        let items = list.items()?.filter_map(Field::get);
        all.extend(items.filter(|item| seen.insert(Identity(item))));
    }
    Ok((!lists.is_empty()).then(|| all.into()))
}

fn worst(values: &[Field], order: &[Json]) -> Result<Option<Json>> {
    let mut ranks = Vec::with_capacity(values.len());
    for &value in values {
        match order.iter().position(|known| value.get() == Some(known)) {
            Some(rank) => ranks.push(rank),
            // How a controller writes a phase that it has not set yet.
            None if value == "" => {}
            None => {
                let known = Json::from(order.to_vec());
                return Err(
                    value.error(format_args!("is none of {}; add it to worst", known.text()))
                );
            }
        }
    }
    Ok(ranks.into_iter().min().map(|rank| order[rank].clone()))
}
