//! Strict reading, since a rule that is misspelt and ignored would overwrite or delete something.

use wasmada_sdk::prelude::*;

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

/// `a, b or c`
pub fn one_of(choices: &[&str]) -> String {
    match choices {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => choices.concat(),
    }
}
