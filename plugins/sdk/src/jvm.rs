//! Amounts of memory as Spark, Flink and the JVM write them, where `512m` is 512 MiB.

use crate::{Error, Field, Quantity, Result};

const UNITS: [&str; 6] = ["", "Ki", "Mi", "Gi", "Ti", "Pi"];

/// An amount of memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    /// How many units.
    pub amount: f64,
    /// The unit, as a power of 1024.
    pub unit: u8,
}

impl Size {
    /// This many MiB.
    pub const fn mebibytes(amount: f64) -> Self {
        Self { amount, unit: 2 }
    }

    /// Reads `2g`, `2 GB` or `2GiB`. A bare number is in MiB, as in Spark.
    pub fn read(field: Field) -> Result<Option<Self>> {
        let Some(value) = field.value()? else {
            return Ok(None);
        };
        let text = value.as_str().map_or_else(|| value.text(), Into::into);
        let size = Self::parse(&text.trim_ascii().to_ascii_lowercase());
        let fault = || field.error("is not an amount of memory, such as 512m or 2g");
        size.ok_or_else(fault).map(Some)
    }

    fn parse(text: &str) -> Option<Self> {
        let suffix = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let amount = text[..text.len() - suffix.len()].parse().ok()?;
        let unit = match suffix.trim_ascii().as_bytes() {
            [] => 2,
            [b'b'] => 0,
            [prefix] | [prefix, b'b' | b'i'] | [prefix, b'i', b'b'] => {
                1 + b"kmgtp".iter().position(|known| known == prefix)? as u8
            }
            _ => return None,
        };
        Some(Self { amount, unit })
    }

    /// The amount in another unit.
    pub fn amount_in(self, unit: u8) -> f64 {
        self.amount * 1024_f64.powi(i32::from(self.unit) - i32::from(unit))
    }

    /// The same as a Kubernetes quantity, to a millionth of the unit.
    pub fn quantity(self) -> Result<Quantity> {
        let unit = UNITS.get(usize::from(self.unit));
        let unit = unit.ok_or_else(|| Error::new("a unit of memory is larger than PiB"))?;
        format!("{:.6}{unit}", self.amount).parse()
    }
}
