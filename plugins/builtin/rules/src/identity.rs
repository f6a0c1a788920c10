//! Telling list items apart by value, in linear time.

use std::hash::{DefaultHasher, Hash, Hasher};

use wasmada_sdk::Json;

/// A value as the key of a hash map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity<'a>(pub &'a Json);

impl Hash for Identity<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Json::Null => {}
            Json::Bool(value) => value.hash(state),
            // Equal numbers round to one float, once -0 is 0.
            Json::Number(number) => (number.as_f64() + 0.0).to_bits().hash(state),
            Json::String(text) => str::hash(text, state),
            Json::Array(items) => items.iter().for_each(|item| Identity(item).hash(state)),
            // Maps are equal in any order.
            Json::Object(map) => {
                let entries = map.iter().map(|(key, value)| {
                    let mut entry = DefaultHasher::new();
                    (key, Identity(value)).hash(&mut entry);
                    entry.finish()
                });
                entries.fold(0, u64::wrapping_add).hash(state);
            }
        }
    }
}
