//! The exact value of a number written in decimal.

use std::cmp::Ordering;

/// `digits × 10^exponent`, in the one form that has no zero at either end of `digits`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Decimal {
    pub negative: bool,
    /// Most significant first, each from 0 to 9. Zero has none.
    pub digits: Vec<u8>,
    pub exponent: i64,
}

impl Decimal {
    /// Reads text that is known to be a sign, digits, a point and an exponent, each optional.
    pub fn read(text: &str) -> Self {
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, ""));
        let digits_of = |text: &str| -> Vec<u8> {
            let digits = text.bytes().filter(u8::is_ascii_digit);
            digits.map(|digit| digit - b'0').collect()
        };
        // Far beyond any exponent with a meaning, and far from overflowing.
        let size = digits_of(power)
            .into_iter()
            .fold(0, |size, digit| (size * 10 + i64::from(digit)).min(1 << 56));
        let power = if power.starts_with('-') { -size } else { size };
        let places = mantissa.split_once('.').map_or(0, |(_, rest)| rest.len());
        let exponent = power - places as i64;
        Self::new(text.starts_with('-'), digits_of(mantissa), exponent)
    }

    fn new(negative: bool, mut digits: Vec<u8>, mut exponent: i64) -> Self {
        while digits.pop_if(|digit| *digit == 0).is_some() {
            exponent += 1;
        }
        digits.drain(..digits.iter().take_while(|digit| **digit == 0).count());
        let zero = digits.is_empty();
        Self {
            negative: negative && !zero,
            exponent: if zero { 0 } else { exponent },
            digits,
        }
    }

    /// Multiplies by a factor of at most 2^60.
    pub fn times(mut self, factor: u64) -> Self {
        let mut carry = 0;
        self.digits.splice(..0, [0; 19]);
        for digit in self.digits.iter_mut().rev() {
            let product = u64::from(*digit) * factor + carry;
            (*digit, carry) = ((product % 10) as u8, product / 10);
        }
        Self::new(self.negative, self.digits, self.exponent)
    }

    /// The value times `10^shift`, rounded away from zero, if that fits.
    pub fn scaled(&self, shift: i64) -> Option<i128> {
        if self.digits.is_empty() {
            return Some(0);
        }
        let places = self.digits.len() as i64;
        let whole_places = places + self.exponent + shift;
        let mut size = 0_i128;
        for place in 0..whole_places.min(40) {
            let digit = self.digits.get(place as usize).copied().unwrap_or(0);
            size = size.checked_mul(10)?.checked_add(digit.into())?;
        }
        size = size.checked_add((whole_places < places).into())?;
        Some(if self.negative { -size } else { size })
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        fn size(of: &Decimal) -> (bool, i64, &[u8]) {
            let magnitude = of.digits.len() as i64 + of.exponent;
            (!of.digits.is_empty(), magnitude, &of.digits)
        }
        match (self.negative, other.negative) {
            (false, false) => size(self).cmp(&size(other)),
            (true, true) => size(other).cmp(&size(self)),
            (mine, theirs) => theirs.cmp(&mine),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
