//! The part of an object that an expression can read. Most of the rest is `managedFields`.

use std::collections::BTreeMap;

use cel::common::value::Val;
use wasmada_sdk::Json;

use super::convert::{is_set, map, whole};

/// What is read of one value.
#[derive(Default)]
pub struct Reach {
    whole: bool,
    fields: BTreeMap<String, Reach>,
}

impl Reach {
    /// Notes that a field is read: whole, or only to see whether it is there.
    pub fn add(&mut self, keys: &[&str], whole: bool) {
        let below = keys.iter().fold(self, |reach, key| {
            reach.fields.entry((*key).into()).or_default()
        });
        below.whole |= whole;
    }

    pub fn is_empty(&self) -> bool {
        !self.whole && self.fields.is_empty()
    }

    pub fn field(&self, key: &str) -> Option<&Reach> {
        self.fields.get(key)
    }

    /// Whether the expression spells out the way to a field.
    pub fn names(&self, keys: &[&str]) -> bool {
        keys.iter()
            .try_fold(self, |reach, key| reach.field(key))
            .is_some()
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &Reach)> {
        self.fields.iter().map(|(key, below)| (key.as_str(), below))
    }

    /// A value in which the expression finds all that it would in the whole.
    pub fn convert<'a>(&'a self, value: &'a Json) -> Box<dyn Val + 'a> {
        match value {
            Json::Object(fields) if !self.whole => map(self.fields().filter_map(|(key, below)| {
                let value = fields.get(key).filter(|value| is_set(value))?;
                Some((key, below.convert(value)))
            })),
            _ => whole(value),
        }
    }
}
