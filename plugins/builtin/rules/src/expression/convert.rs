//! Between JSON and CEL's values.

use std::collections::HashMap;

use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelOptional, CelString,
    CelTimestamp, CelUInt,
};
use cel::common::value::Val;
use chrono::SecondsFormat;
use wasmada_sdk::{Json, Number, Result, bail};

use super::library::sorted;
use super::quantity::CelQuantity;

pub fn whole(value: &Json) -> Box<dyn Val + '_> {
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
pub fn is_set(value: &Json) -> bool {
    !matches!(value, Json::Null)
}

pub fn map<'a>(fields: impl Iterator<Item = (&'a str, Box<dyn Val + 'a>)>) -> Box<dyn Val + 'a> {
    let fields: HashMap<_, _> = fields
        .map(|(key, value)| (CelMapKey::from(key), value))
        .collect();
    Box::new(CelMap::from(fields))
}

pub fn to_json(value: &dyn Val) -> Result<Json> {
    if let Some(optional) = value.downcast_ref::<CelOptional>() {
        optional.option().map_or(Ok(Json::Null), to_json)
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().map(|item| to_json(&**item)).collect()
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        let mut entries = Vec::new();
        for (key, value) in sorted(map) {
            let Some(key) = key.downcast_ref::<CelString>() else {
                bail!("gives a map with a key that is not a string");
            };
            // The API server would drop a null, and it would then be written again.
            entries.extend(
                Some(to_json(value)?)
                    .filter(is_set)
                    .map(|value| (key.inner(), value)),
            );
        }
        Ok(Json::Object(entries.into_iter().collect()))
    } else {
        match scalar(value) {
            Some(scalar) => Ok(scalar),
            None => bail!("gives a {} that JSON cannot hold", value.get_type().name()),
        }
    }
}

fn scalar(value: &dyn Val) -> Option<Json> {
    let time = |time: &CelTimestamp| {
        time.inner()
            .to_utc()
            .to_rfc3339_opts(SecondsFormat::AutoSi, true)
    };
    (value.downcast_ref::<CelNull>().map(|_| Json::Null))
        .or_else(|| Some((*value.downcast_ref::<CelBool>()?.inner()).into()))
        .or_else(|| Some((*value.downcast_ref::<CelInt>()?.inner()).into()))
        .or_else(|| Some((*value.downcast_ref::<CelUInt>()?.inner()).into()))
        .or_else(|| Some(Number::from_f64(*value.downcast_ref::<CelDouble>()?.inner())?.into()))
        .or_else(|| Some(value.downcast_ref::<CelString>()?.inner().into()))
        .or_else(|| Some(value.downcast_ref::<CelQuantity>()?.0.into()))
        .or_else(|| Some(time(value.downcast_ref()?).into()))
}
