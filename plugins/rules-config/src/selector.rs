//! A Kubernetes label selector, read strictly.

use wasmada_values::{Field, Json, Result};

use crate::strict;

/// Tests that must all hold.
pub struct Selector(Vec<Test>);

struct Test {
    label: String,
    /// Empty for any value.
    values: Vec<String>,
    wanted: bool,
}

impl Selector {
    /// Reads `{matchLabels, matchExpressions}`. Nothing selects everything.
    pub fn read(selector: Field) -> Result<Self> {
        strict::only_keys(selector, &["matchLabels", "matchExpressions"])?;
        let labels = selector.key("matchLabels").entries()?;
        let labels = labels.map(|(label, value)| {
            Ok(Test {
                label: label.into(),
                values: vec![value.str()?.unwrap_or_default().into()],
                wanted: true,
            })
        });
        let expressions = selector.key("matchExpressions").items()?.map(Test::read);
        labels.chain(expressions).collect::<Result<_>>().map(Self)
    }

    /// Whether an object has the labels.
    pub fn selects(&self, object: &Json) -> Result<bool> {
        for test in &self.0 {
            let listed = |value| test.values.is_empty() || test.values.iter().any(|v| v == value);
            let value = object.at("metadata.labels").key(&test.label).str()?;
            if value.is_some_and(listed) != test.wanted {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Test {
    fn read(expression: Field) -> Result<Self> {
        strict::only_keys(expression, &["key", "operator", "values"])?;
        let label = strict::text(expression, "key")?.into();
        let operator = strict::text(expression, "operator")?;
        let (wanted, takes_values) = match operator {
            "In" => (true, true),
            "NotIn" => (false, true),
            "Exists" => (true, false),
            "DoesNotExist" => (false, false),
            _ => {
                return Err(expression.key("operator").error(format_args!(
                    "is {operator:?}; expected In, NotIn, Exists or DoesNotExist"
                )));
            }
        };
        let values = expression.key("values").items()?;
        let values = values.map(|value| Ok(value.str()?.unwrap_or_default().into()));
        let values = values.collect::<Result<Vec<String>>>()?;
        if takes_values == values.is_empty() {
            let count = if takes_values { "one or more" } else { "no" };
            return Err(expression.error(format_args!("must have {count} values for {operator}")));
        }
        Ok(Self {
            label,
            values,
            wanted,
        })
    }
}
