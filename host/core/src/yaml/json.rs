//! JSON, as a stream of values. It allows much that YAML does not, such as any character in a
//! string and a key of any length.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::mistake::{Mistake, Place};
use super::scalar::Scalar;
use super::tree::Spent;

/// Whether a text starts as JSON does. YAML in flow style does too.
pub(super) fn may_be(text: &str) -> bool {
    text.trim_ascii_start().starts_with(['{', '['])
}

/// Where each further object of a stream starts, if that is at the start of a line.
pub(super) fn starts(text: &str) -> Vec<usize> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut starts = Vec::new();
    while may_be(&text[stream.byte_offset()..]) && matches!(stream.next(), Some(Ok(_))) {
        let rest = text[stream.byte_offset()..].trim_ascii_start();
        let start = text.len() - rest.len();
        starts.extend((rest.starts_with('{') && text[..start].ends_with('\n')).then_some(start));
    }
    starts
}

/// The values in a part of a file.
pub(super) fn documents(text: &str, spent: &mut Spent) -> Result<Vec<Value>, Mistake> {
    let (mut stream, mut documents) = (serde_json::Deserializer::from_str(text), Vec::new());
    // The library's iterator knows where the stream ends, but cannot carry the budget.
    for value in serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>() {
        documents.push(Builder(spent).deserialize(&mut stream).map_err(mistake)?);
        value.map_err(mistake)?;
    }
    Ok(documents)
}

fn mistake(error: serde_json::Error) -> Mistake {
    // A text that is cut short was JSON all the way, so no reading as YAML gets further.
    let line = if error.is_eof() {
        usize::MAX
    } else {
        error.line()
    };
    let (column, text) = (error.column(), error.to_string());
    let cause = text.rsplit_once(" at line ").map_or(&*text, |it| it.0);
    Place { line, column }.has(cause)
}

/// Unlike [`Value`]'s own, it keeps to the budget, and refuses a key that is written twice.
struct Builder<'a>(&'a mut Spent);

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        self.0.count_value().map_err(Error::custom)?;
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Value, E> {
        Ok(whole.into())
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Value, E> {
        Ok(whole.into())
    }

    fn visit_f64<E: Error>(self, float: f64) -> Result<Value, E> {
        Scalar::Float(float).into_value().map_err(E::custom)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| from.next_element_seed(Builder(self.0)).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = from.next_key::<String>()? {
            if map.contains_key(&key) {
                return Err(Error::custom(format!("duplicate key `{key:.253}`")));
            }
            map.insert(key, from.next_value_seed(Builder(self.0))?);
        }
        Ok(map.into())
    }
}
