//! What Kubernetes asks of a label selector. Karmada refuses a whole answer for one that is invalid.

use anyhow::{Result, bail, ensure};
use wasmada_sandbox::records::{Expression, LabelSelector};

use crate::plugin::manifest::is_object_name;

const NAME: &str =
    "at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";

pub(super) fn validate(selector: &LabelSelector) -> Result<()> {
    for (key, value) in &selector.match_labels {
        label(key, std::slice::from_ref(value))?;
    }
    selector.match_expressions.iter().try_for_each(expression)
}

fn expression(expression: &Expression) -> Result<()> {
    let operator = expression.operator.as_str();
    let takes_values = match operator {
        "In" | "NotIn" => true,
        "Exists" | "DoesNotExist" => false,
        _ => bail!(
            "`{operator:.63}` is not an operator of a label selector; use In, NotIn, Exists or \
             DoesNotExist"
        ),
    };
    ensure!(
        takes_values != expression.values.is_empty(),
        "in its selector, the operator {operator} takes {} values",
        if takes_values { "one or more" } else { "no" }
    );
    label(&expression.key, &expression.values)
}

fn label(key: &str, values: &[String]) -> Result<()> {
    ensure!(!key.is_empty(), "a term of its selector has no key");
    let is_key = match key.split_once('/') {
        Some((prefix, name)) => is_object_name(prefix) && is_name(name),
        None => is_name(key),
    };
    ensure!(
        is_key,
        "its selector has the key `{key:.317}`, but a label's key is {NAME}, after an optional DNS \
         name and `/`"
    );
    ensure!(
        values
            .iter()
            .all(|value| value.is_empty() || is_name(value)),
        "its selector has a value for `{key}` that no label can have; a value is empty, or {NAME}"
    );
    Ok(())
}

fn is_name(text: &str) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_end)
        && text.ends_with(is_end)
        && text.chars().all(|c| is_end(c) || "-_.".contains(c))
}
