//! JSON as a script sees it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rilua::Val;
use wasmada_sdk::{Json, Number};

use super::{Lua, Table, string};

/// A float holds any number of this many digits.
const EXACT_DIGITS: usize = 15;

thread_local! {
    /// The numbers that may have been rounded on their way in, by the bits of their floats.
    /// `None` stands for several that became the same float.
    static ROUNDED: RefCell<BTreeMap<u64, Option<Number>>> = const { RefCell::new(BTreeMap::new()) };
}

/// A map or a list becomes a table that is filled when the script first looks into it.
pub fn from_json(lua: &mut Lua, value: &Json) -> Val {
    match value {
        Json::Null => Val::Nil,
        Json::Bool(value) => Val::Bool(*value),
        Json::String(text) => string(lua, &**text),
        Json::Number(number) => Val::Num(to_float(number)),
        Json::Array(_) | Json::Object(_) => Table::unread(lua, value.clone()).into(),
    }
}

fn to_float(number: &Number) -> f64 {
    let float = number.as_f64();
    if number.as_str().len() > EXACT_DIGITS {
        ROUNDED.with_borrow_mut(|rounded| {
            let known = rounded
                .entry(float.to_bits())
                .or_insert_with(|| Some(number.clone()));
            known.take_if(|known| known != number);
        });
    }
    float
}

/// The exact number that a float stands for, if it came in with many digits.
/// `before` gives what was in the float's place then.
pub fn written_as<'a>(float: f64, before: impl FnOnce() -> Option<&'a Json>) -> Option<Number> {
    let known = ROUNDED.with_borrow(|rounded| rounded.get(&float.to_bits()).cloned())?;
    match before() {
        Some(Json::Number(number)) if number.as_f64() == float => Some(number.clone()),
        _ => known,
    }
}
