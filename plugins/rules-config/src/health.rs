//! `health`: whether a member's copy is well.

use wasmada_values::{Field, Json, Result};

use crate::{Expression, Gives, Path, strict};

/// The message with which `auto` gives no verdict. Karmada then shows the health as Unknown.
pub const NO_STATUS: &str = "the object has no status yet, so its health is unknown";

/// The value of `health`.
pub enum Health<E> {
    /// By Kubernetes' conventions.
    Auto(AutoHealth),
    /// An expression over `self`.
    Cel(E),
}

/// The options of `health: auto`.
pub struct AutoHealth {
    /// Whether an object is healthy when its status says nothing either way.
    pub status_optional: bool,
    /// The counts, below `status`, that the controller leaves out while they are 0.
    pub zero_if_omitted: Vec<Path>,
    /// The type of a condition without which an object is not healthy yet.
    pub awaits: Option<String>,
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
    strict::only_keys(options, &["statusOptional", "zeroIfOmitted", "awaits"])?;
    let count = |field: Field| {
        let text = field.str()?.unwrap_or_default();
        match text.starts_with("status.") {
            true => Err(field.error("is already below status; leave that out")),
            false => Path::written_at(field, text),
        }
    };
    let counts = options.key("zeroIfOmitted").items()?.map(count);
    Ok(Health::Auto(AutoHealth {
        status_optional: strict::flag(options, "statusOptional")?,
        zero_if_omitted: counts.collect::<Result<_>>()?,
        awaits: options.key("awaits").name()?.map(Into::into),
    }))
}
