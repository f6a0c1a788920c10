use crate::lenient::spelled;
use crate::{Error, Field, Json, Number, Result};

/// The sum of some fields, counting a number that is written as a string.
pub fn tally<'a>(fields: impl IntoIterator<Item = Field<'a>>) -> Result<Json> {
    let mut sum = Sum::default();
    sum.tally(fields)?;
    sum.finish()
}

pub(super) fn exactly<'a>(fields: impl Iterator<Item = Field<'a>>) -> Result<Json> {
    let mut sum = Sum::default();
    for field in fields {
        sum.add(field, field.number()?)?;
    }
    sum.finish()
}

/// Whole numbers are added apart from the others, so that they stay exact.
#[derive(Default)]
pub(super) struct Sum {
    whole: i64,
    fractional: Option<f64>,
}

impl Sum {
    pub fn tally<'a>(&mut self, fields: impl IntoIterator<Item = Field<'a>>) -> Result<()> {
        fields.into_iter().try_for_each(|field| match field.get() {
            Some(Json::Number(number)) => self.add(field, Some(number)),
            _ => match spelled(field) {
                Some(number) => self.add(field, Some(&number)),
                None => self.add(field, field.number()?),
            },
        })
    }

    fn add(&mut self, field: Field, number: Option<&Number>) -> Result<()> {
        let Some(number) = number else { return Ok(()) };
        let too_large = || field.error("makes the sum too large");
        match number.as_i64() {
            Some(part) => self.whole = self.whole.checked_add(part).ok_or_else(too_large)?,
            None if number.as_f64().abs() >= i64::MAX as f64 => return Err(too_large()),
            None => *self.fractional.get_or_insert(0.0) += number.as_f64(),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Json> {
        match self.fractional {
            None => Ok(self.whole.into()),
            Some(rest) => Number::from_f64(self.whole as f64 + rest)
                .map(Json::from)
                .ok_or_else(|| Error::new("a sum is not a number")),
        }
    }
}
