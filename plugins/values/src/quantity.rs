//! Kubernetes quantities, such as `500m` and `1.5Gi`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use crate::decimal::Decimal;
use crate::{Error, Result};

const NANO: i128 = 1_000_000_000;
/// From 10^-9 upwards, a thousand apart.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An exact amount, in steps of 10^-9 up to about 10^29.
///
/// It reads and prints as in Kubernetes: a finer amount is rounded away from zero,
/// and printing gives the canonical form. Quantities compare by value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

/// The family of suffixes that a [`Quantity`] prints with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// `1500k`
    #[default]
    Decimal,
    /// `1536Ki`
    Binary,
    /// `1500e3`
    Exponent,
}

impl Quantity {
    /// This many thousandths.
    pub fn from_millis(millis: i64) -> Self {
        Self::default().of(i128::from(millis) * 1_000_000)
    }

    /// The same amount, to print in another notation.
    pub fn with_notation(self, notation: Notation) -> Self {
        Self { notation, ..self }
    }

    /// The amount in billionths, exactly.
    pub fn nanos(self) -> i128 {
        self.nanos
    }

    /// The amount in thousandths, rounded away from zero.
    pub fn millis(self) -> Result<i64> {
        self.in_steps_of(1_000_000)
    }

    /// The amount in whole units, rounded away from zero.
    pub fn units(self) -> Result<i64> {
        self.in_steps_of(NANO)
    }

    /// The sum, in this quantity's notation unless it is zero.
    pub fn plus(self, other: Self) -> Result<Self> {
        let nanos = self.nanos.checked_add(other.nanos).ok_or_else(too_large)?;
        Ok(if self.nanos == 0 { other } else { self }.of(nanos))
    }

    /// The product.
    pub fn times(self, factor: i64) -> Result<Self> {
        let nanos = self.nanos.checked_mul(factor.into());
        Ok(self.of(nanos.ok_or_else(too_large)?))
    }

    fn of(self, nanos: i128) -> Self {
        Self { nanos, ..self }
    }

    fn in_steps_of(self, step: i128) -> Result<i64> {
        let steps = self.nanos / step + (self.nanos % step).signum();
        steps.try_into().map_err(|_| too_large())
    }
}

fn too_large() -> Error {
    Error::new("a quantity is too large")
}

impl From<i64> for Quantity {
    fn from(units: i64) -> Self {
        Self::default().of(i128::from(units) * NANO)
    }
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::new("a quantity is a number and a suffix, as in 500m or 2Gi");
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = &text[..text.len() - suffix.len()];
        let points = number.bytes().filter(|byte| *byte == b'.').count();
        if points > 1 || !number.bytes().any(|byte| byte.is_ascii_digit()) {
            return Err(malformed());
        }

        // Nearly every amount is a few digits, which no suffix takes past 128 bits.
        let (few, exact) = (number.parse::<u32>().map(i128::from), || {
            Decimal::read(number)
        });
        let rank = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let (nanos, notation) = if let Some(rank) = rank(&DECIMAL_SUFFIXES) {
            let nanos = match few {
                Ok(few) => Some(few * 1000_i128.pow(rank as u32)),
                Err(_) => exact().scaled(3 * rank as i64),
            };
            (nanos, Notation::Decimal)
        } else if let Some(rank) = rank(&BINARY_SUFFIXES) {
            // Kubernetes caps these, and only these, at the largest 64-bit integer.
            let cap = i128::from(i64::MAX) * NANO;
            let beyond = if number.starts_with('-') { -cap } else { cap };
            let nanos = match few {
                Ok(few) => (few * NANO) << (10 * rank),
                Err(_) => (exact().times(1 << (10 * rank)).scaled(9)).unwrap_or(beyond),
            };
            (Some(nanos.clamp(-cap, cap)), Notation::Binary)
        } else {
            let power = suffix.strip_prefix(['e', 'E']).ok_or_else(malformed)?;
            let power: i32 = power.parse().map_err(|_| malformed())?;
            (exact().scaled(i64::from(power) + 9), Notation::Exponent)
        };
        let nanos = nanos.ok_or_else(too_large)?;
        Ok(Self { nanos, notation })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nanos == 0 {
            return f.write_str("0");
        }
        let reduced = |mut number: i128, base: i128, most: usize| {
            let mut rank = 0;
            while rank < most && number % base == 0 {
                (number, rank) = (number / base, rank + 1);
            }
            (number, rank)
        };
        let (units, whole) = (self.nanos / NANO, self.nanos % NANO == 0);
        if self.notation == Notation::Binary && whole && units.abs() >= 1024 {
            let (number, rank) = reduced(units, 1024, BINARY_SUFFIXES.len() - 1);
            return write!(f, "{number}{}", BINARY_SUFFIXES[rank]);
        }
        let (number, rank) = reduced(self.nanos, 1000, usize::MAX);
        match DECIMAL_SUFFIXES.get(rank) {
            Some(suffix) if suffix.is_empty() || self.notation != Notation::Exponent => {
                write!(f, "{number}{suffix}")
            }
            _ => write!(f, "{number}e{}", 3 * rank as i32 - 9),
        }
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}
