//! The functions that an expression may call. None of them reads the clock: Karmada asks
//! about health only when an object changes, so an answer must not go stale by itself.

use std::cmp::Ordering;
use std::collections::HashMap;

use cel::common::functions::Function;
use cel::common::types::{CelBool, CelInt, CelList, CelMap, CelString, DYN_TYPE, LIST_TYPE};
use cel::common::value::{CowVal, Val};
use cel::{DeclarationError, Env, ExecutionError};
use regex_lite::Regex;

use super::mistyped;
use super::quantity::{self, CelQuantity};

/// A list's `[position, item]` or a map's `[key, value]`, for a macro with two variables.
pub const ENTRIES: &str = "@entries";
/// A list, or a map's keys in their order.
pub const IN_ORDER: &str = "@inOrder";
/// One map of a list of maps.
pub const MERGED: &str = "@merged";

type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

/// CEL's standard functions, optional values, its extension for strings, and Kubernetes'
/// quantities and folds of a list.
pub fn environment() -> Env {
    let mut env = Env::stdlib();
    let declared = [
        env.add_extension(cel::extensions::strings),
        env.add_extension(quantity::extension),
        env.add_extension(collections),
        cel::add_overload!(env, fn matches: (CelString, CelString) -> Result<CelBool>, id = "matches"),
        cel::add_member_overload!(env, fn matches: (CelString, CelString) -> Result<CelBool>),
    ];
    assert!(
        declared.iter().all(Result::is_ok),
        "a function is declared twice"
    );
    env
}

/// The crate's own needs `regex`, which would double the code that each load compiles.
fn matches(text: &CelString<'_>, pattern: &CelString<'_>) -> Result<CelBool, ExecutionError> {
    match Regex::new(pattern.inner()) {
        Ok(pattern) => Ok(pattern.is_match(text.inner()).into()),
        Err(why) => Err(ExecutionError::function_error("matches", why)),
    }
}

fn collections(env: &mut Env) -> Result<(), DeclarationError> {
    let internal: [(&str, Function); 3] =
        [(ENTRIES, entries), (IN_ORDER, in_order), (MERGED, merged)];
    for (name, function) in internal {
        env.add_overload(name, name, vec![DYN_TYPE], function)?;
    }
    let folds: [(&str, Function); 3] = [
        ("sum", sum),
        ("min", |args| extreme(&args[0], "min", Ordering::Less)),
        ("max", |args| extreme(&args[0], "max", Ordering::Greater)),
    ];
    for (name, function) in folds {
        env.add_member_overload(name, name, LIST_TYPE, vec![], function)?;
    }
    Ok(())
}

/// A map's keys and values, in an order that is the same in every call.
pub fn sorted<'b, 'v>(map: &'b CelMap<'v>) -> Vec<(&'b (dyn Val + 'v), &'b (dyn Val + 'v))> {
    let mut entries = Vec::from_iter(map.inner());
    entries.sort_unstable_by_key(|(key, _)| *key);
    entries
        .into_iter()
        .map(|(key, value)| (key.inner(), &**value))
        .collect()
}

fn entries<'b, 'v>(args: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let pair = |key: &(dyn Val + 'v), value: &(dyn Val + 'v)| -> Box<dyn Val + 'v> {
        Box::new(CelList::from(vec![
            key.clone_as_boxed(),
            value.clone_as_boxed(),
        ]))
    };
    let pairs: Vec<_> = match args[0].downcast_ref::<CelMap>() {
        Some(map) => sorted(map)
            .into_iter()
            .map(|(key, value)| pair(key, value))
            .collect(),
        None => {
            let items = items(&*args[0])?.iter().zip(0_i64..);
            items
                .map(|(item, position)| pair(&CelInt::from(position), &**item))
                .collect()
        }
    };
    Ok(CowVal::owned(CelList::from(pairs)))
}

fn in_order<'b, 'v>(mut args: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let Some(map) = args[0].downcast_ref::<CelMap>() else {
        return Ok(args.remove(0));
    };
    let keys = sorted(map).into_iter().map(|(key, _)| key.clone_as_boxed());
    Ok(CowVal::owned(CelList::from(Vec::from_iter(keys))))
}

fn merged<'b, 'v>(args: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let mut all = HashMap::new();
    for item in items(&*args[0])? {
        let map = item.downcast_ref::<CelMap>();
        for (key, value) in map.ok_or_else(|| mistyped(&**item, "a map"))?.inner() {
            if all.insert(key.clone(), value.clone()).is_some() {
                return Err(ExecutionError::DuplicateKey(cel::Value::Null));
            }
        }
    }
    Ok(CowVal::owned(CelMap::from(all)))
}

fn sum<'b, 'v>(args: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let Some((first, rest)) = items(&*args[0])?.split_first() else {
        return Ok(CowVal::owned(CelInt::from(0)));
    };
    let add = |total: Box<dyn Val + 'v>, item: &(dyn Val + 'v)| match total.as_adder() {
        Some(total) => Ok(total.add(item)?.into_owned()),
        None => Ok(quantity::plus(&*total, item, 1)?.clone_as_boxed()),
    };
    // Strings and lists have a + too, which would turn two quantities into `1Gi2Gi`.
    let is_amount = first.downcast_ref::<CelQuantity>().is_some()
        || first.as_adder().is_some() && first.as_sizer().is_none();
    if !is_amount {
        return Err(mistyped(&**first, "a number, a duration or a quantity"));
    }
    let total = rest.iter().map(|item| &**item).try_fold(first.clone(), add);
    total.map(CowVal::Owned)
}

fn extreme<'b, 'v>(list: &CowVal<'_, 'v>, name: &str, side: Ordering) -> Outcome<'b, 'v> {
    let empty = || ExecutionError::function_error(name, "an empty list");
    let (mut best, rest) = items(&**list)?.split_first().ok_or_else(empty)?;
    for item in rest {
        let comparer = item.as_comparer();
        let comparer = comparer.ok_or_else(|| mistyped(&**item, "a value with an order"))?;
        if comparer.compare(&**best)? == side {
            best = item;
        }
    }
    Ok(CowVal::Owned(best.clone()))
}

fn items<'b, 'v>(list: &'b (dyn Val + 'v)) -> Result<&'b [Box<dyn Val + 'v>], ExecutionError> {
    let items = list.downcast_ref::<CelList>().map(CelList::inner);
    items.ok_or_else(|| mistyped(list, "a list or a map"))
}
