//! Strict reading, since a rule that is misspelt and ignored would overwrite or delete something.

use wasmada_values::{Field, Json, Result};

use crate::{Expression, Gives};

/// Refuses anything but a map of known keys, each with a value.
pub fn only_keys(map: Field, known: &[&str]) -> Result<()> {
    for (key, value) in map.entries()? {
        if !known.contains(&key) {
            let known = one_of(known);
            return Err(map.error(format_args!("has an unknown key {key:?}; expected {known}")));
        }
        if !value.exists() {
            return Err(value.error("has no value; give it one or remove it"));
        }
    }
    Ok(())
}

/// A string that must be there.
pub fn text<'a>(map: Field<'a>, key: &str) -> Result<&'a str> {
    let field = map.require(key)?;
    field.name()?.ok_or_else(|| field.error("is empty"))
}

/// What a field holds, if it is there.
pub fn optional<T>(field: Field, read: impl FnOnce(Field) -> Result<T>) -> Result<Option<T>> {
    field.exists().then(|| read(field)).transpose()
}

/// A boolean that is false unless it is there.
pub fn flag(map: Field, key: &str) -> Result<bool> {
    Ok(map.key(key).bool()?.unwrap_or(false))
}

/// An expression that gives a boolean, if it is there.
pub fn test<E: Expression>(field: Field, variables: &'static [&'static str]) -> Result<Option<E>> {
    optional(field, |field| expression(field, variables, Gives::Boolean))
}

pub fn expression<E: Expression>(
    field: Field,
    variables: &'static [&'static str],
    gives: Gives,
) -> Result<E> {
    let source = match field.get() {
        // YAML reads the shortest expressions as booleans.
        Some(Json::Bool(true)) => "true",
        Some(Json::Bool(false)) => "false",
        _ => field.str()?.unwrap_or_default(),
    };
    E::compile(source, variables, gives).map_err(|why| field.error(why))
}

/// `a, b or c`
pub fn one_of(choices: &[&str]) -> String {
    match choices {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => choices.concat(),
    }
}
