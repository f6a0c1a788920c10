//! The part of an object that an expression can read. Most of the rest is `managedFields`.

use std::collections::{BTreeMap, HashMap};

use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString,
};
use cel::common::value::Val;
use wasmada_sdk::Json;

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

fn whole(value: &Json) -> Box<dyn Val + '_> {
    match value {
        Json::Null => Box::new(CelNull),
        Json::Bool(value) => Box::new(CelBool::from(*value)),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => Box::new(CelInt::from(whole)),
            None => Box::new(CelDouble::from(number.as_f64())),
        },
        Json::String(text) => Box::new(CelString::from(&**text)),
        Json::Array(items) => Box::new(CelList::from(Vec::from_iter(items.iter().map(whole)))),
        Json::Object(fields) => {
            let set = fields.iter().filter(|(_, value)| is_set(value));
            map(set.map(|(key, value)| (key, whole(value))))
        }
    }
}

/// As in Kubernetes' CEL, a field that is null is not there.
fn is_set(value: &Json) -> bool {
    !matches!(value, Json::Null)
}

fn map<'a>(fields: impl Iterator<Item = (&'a str, Box<dyn Val + 'a>)>) -> Box<dyn Val + 'a> {
    let fields: HashMap<_, _> = fields
        .map(|(key, value)| (CelMapKey::from(key), value))
        .collect();
    Box::new(CelMap::from(fields))
}
