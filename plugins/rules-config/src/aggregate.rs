//! `aggregate`: how each field of the members' statuses becomes the template's.

use wasmada_values::{Field, Json, Result};

use crate::{Expression, Gives, Path, Step, leading_keys, strict};

/// What a member's report has beside its status, for the `generation` rule.
pub const GENERATIONS: [&str; 2] = ["generation", "resourceTemplateGeneration"];

/// One key of `aggregate`.
pub struct Rule<E> {
    /// The key as it was written.
    pub key: String,
    /// The field, below `status`.
    pub path: Path,
    /// How its values become one.
    pub combine: Combine<E>,
}

/// A way to make one value of the members' values.
#[expect(missing_docs, reason = "named as in the manual")]
pub enum Combine<E> {
    Sum {
        omit_unreported: bool,
    },
    Min,
    Max,
    All,
    Any,
    First,
    Agreed,
    Union,
    /// The known values, worst first. `"*"` stands for all others.
    Worst(Vec<Json>),
    Conditions {
        true_wins: Vec<String>,
        false_wins: Vec<String>,
    },
    Generation,
    /// An expression over `values`, `members` and `self`.
    Cel(E),
}

pub(crate) fn read<E: Expression>(fields: Field) -> Result<Vec<Rule<E>>> {
    let mut rules = Vec::<Rule<E>>::new();
    for (key, field) in fields.entries()? {
        let (path, combine) = (Path::written_at(field, key)?, Combine::read(field)?);
        if key.starts_with("status.") {
            return Err(field.error(
                r#"is already below status; leave that out, or write ["status"] for status.status"#,
            ));
        }
        if rules.iter().any(|known| known.path == path) {
            return Err(field.error("is a second rule for one field"));
        }
        if matches!(combine, Combine::Generation) {
            check_generation(&path, field, fields)?;
        }
        let key = key.into();
        rules.push(Rule { key, path, combine });
    }
    // The API server reorders a map's keys, so a rule must win by being longer, or by naming a
    // key where the other has a star.
    rules.sort_by_cached_key(|rule| {
        let named = rule.path.steps().iter().map(|step| *step != Step::Keys);
        (named.len(), Vec::from_iter(named))
    });
    Ok(rules)
}

/// Refuses a `generation` rule that could not work beside the config's other `fields`.
fn check_generation(path: &Path, rule: Field, fields: Field) -> Result<()> {
    if let Some(way) = path.fans_out() {
        return Err(rule.error(format_args!(
            "goes through {way}, but the generation rule is for one field"
        )));
    }
    for (text, field) in fields.entries()? {
        if let [first, ..] = leading_keys(Path::written_at(field, text)?.steps())[..]
            && GENERATIONS.contains(&first)
        {
            return Err(field.error(
                "cannot have a rule, since the generation rule has members report under that name",
            ));
        }
    }
    Ok(())
}

impl<E: Expression> Combine<E> {
    fn read(rule: Field) -> Result<Self> {
        let Some(name) = rule.get().and_then(Json::as_str) else {
            return Self::read_map(rule);
        };
        let no_options = Field::new(&Json::Null);
        Ok(match name {
            "sum" => Self::read_sum(no_options)?,
            "min" => Self::Min,
            "max" => Self::Max,
            "all" => Self::All,
            "any" => Self::Any,
            "first" => Self::First,
            "agreed" => Self::Agreed,
            "union" => Self::Union,
            "conditions" => Self::read_conditions(no_options)?,
            "generation" => Self::Generation,
            _ => return Err(unknown(rule)),
        })
    }

    fn read_map(rule: Field) -> Result<Self> {
        let mut names = ["worst", "conditions", "sum", "cel"].into_iter();
        let name = names.find(|name| rule.key(name).exists());
        let name = name.ok_or_else(|| unknown(rule))?;
        strict::only_keys(rule, &[name])?;
        let options = rule.key(name);
        match name {
            "worst" => Self::read_worst(options),
            "conditions" => Self::read_conditions(options),
            "sum" => Self::read_sum(options),
            _ => {
                let variables = &["values", "members", "self"];
                strict::expression(options, variables, Gives::Value).map(Self::Cel)
            }
        }
    }

    fn read_sum(options: Field) -> Result<Self> {
        strict::only_keys(options, &["omitUnreported"])?;
        let omit_unreported = strict::flag(options, "omitUnreported")?;
        Ok(Self::Sum { omit_unreported })
    }

    fn read_worst(values: Field) -> Result<Self> {
        let mut order = Vec::new();
        for field in values.items()? {
            let value = Json::from(field);
            if matches!(value, Json::Null | Json::Array(_) | Json::Object(_)) {
                let found = value.type_name();
                return Err(
                    field.error(format_args!("is {found}; expected a value such as Failed"))
                );
            }
            if order.contains(&value) {
                return Err(field.error("is listed twice"));
            }
            order.push(value);
        }
        if order.is_empty() {
            return Err(values.error("is empty; expected values, the worst first"));
        }
        Ok(Self::Worst(order))
    }

    fn read_conditions(options: Field) -> Result<Self> {
        strict::only_keys(options, &["trueWins", "falseWins"])?;
        let mut seen = Vec::new();
        let mut types = |key| {
            let types = options.key(key).items()?.map(|field| match field.name()? {
                None => Err(field.error("is empty; expected a type such as Ready")),
                Some("*") => Err(field.error("is *, but each type must be named")),
                Some(type_) if seen.contains(&type_) => Err(field.error("is listed twice")),
                Some(type_) => {
                    seen.push(type_);
                    Ok(type_.into())
                }
            });
            types.collect::<Result<_>>()
        };
        Ok(Self::Conditions {
            true_wins: types("trueWins")?,
            false_wins: types("falseWins")?,
        })
    }
}

fn unknown(rule: Field) -> wasmada_values::Error {
    rule.error(format_args!(
        "has an unknown rule, {:.80}; expected sum, min, max, all, any, first, agreed, union, \
         conditions, generation, {{worst: [...]}} or {{cel: ...}}",
        Json::from(rule).text()
    ))
}
