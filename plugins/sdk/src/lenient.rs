use crate::{Field, Json, Number, Result};

/// Readers for numbers that may be written as strings, as Helm templates often leave them.
///
/// ```
/// # use wasmada_sdk::prelude::*;
/// let spec = object! { "replicas" => "3", "parallelism" => "half" };
/// assert_eq!(spec.at("replicas").count_or(1), Ok(3));
/// assert!(spec.at("parallelism").count_or(1).is_err());
/// assert_eq!(spec.at("parallelism").if_numeric().count_or(1), Ok(1));
/// ```
pub trait Lenient: Sized {
    /// The number that is here or that a string here spells.
    fn numeral(self) -> Option<Number>;

    /// This field if it has a [`numeral`](Self::numeral), and otherwise a missing one.
    fn if_numeric(self) -> Self;

    /// A whole number, which is 0 if the field is missing.
    fn whole(self) -> Result<i64>;

    /// A number of replicas, or the default if the field is missing.
    fn count_or(self, default: i32) -> Result<i32>;
}

impl Lenient for Field<'_> {
    fn numeral(self) -> Option<Number> {
        match self.get()? {
            Json::Number(number) => Some(number.clone()),
            _ => spelled(self),
        }
    }

    fn if_numeric(self) -> Self {
        static NOTHING: Json = Json::Null;
        self.numeral().map_or(Field::new(&NOTHING), |_| self)
    }

    fn whole(self) -> Result<i64> {
        match spelled(self).and_then(|number| number.as_i64()) {
            Some(number) => Ok(number),
            None => Ok(self.int()?.unwrap_or(0)),
        }
    }

    fn count_or(self, default: i32) -> Result<i32> {
        if self.value()?.is_none() {
            return Ok(default);
        }
        let count = i32::try_from(self.whole()?)
            .ok()
            .filter(|count| *count >= 0);
        count.ok_or_else(|| self.error("is not a count from 0 to 2147483647"))
    }
}

pub(crate) fn spelled(field: Field) -> Option<Number> {
    let text = field.get()?.as_str()?.trim_ascii();
    match text.parse::<i64>().map(Json::from) {
        Ok(Json::Number(whole)) => Some(whole),
        _ if text.contains('.') => Number::from_f64(text.parse().ok()?),
        _ => None,
    }
}
