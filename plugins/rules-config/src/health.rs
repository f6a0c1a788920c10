//! `health`: whether a member's copy is well.

use wasmada_values::{Field, Json, Result};

use crate::{Expression, Gives, strict};

/// The value of `health`.
pub enum Health<E> {
    /// By Kubernetes' conventions.
    Auto {
        /// Whether an object is healthy when its status says nothing either way.
        status_optional: bool,
    },
    /// An expression over `self`.
    Cel(E),
}

pub(crate) fn read<E: Expression>(rule: Field) -> Result<Health<E>> {
    let options = match () {
        () if rule == "auto" => Field::new(&Json::Null),
        () if rule.key("auto").exists() => {
            strict::only_keys(rule, &["auto"])?;
            rule.key("auto")
        }
        () => return strict::expression(rule, &["self"], Gives::Boolean).map(Health::Cel),
    };
    strict::only_keys(options, &["statusOptional"])?;
    let status_optional = strict::flag(options, "statusOptional")?;
    Ok(Health::Auto { status_optional })
}
