//! JSON's numbers as floats, and the exact numbers that those stand for.

use std::cell::RefCell;
use std::collections::BTreeMap;

use wasmada_sdk::Number;

/// A float holds any number of this many digits.
const EXACT_DIGITS: usize = 15;

/// The numbers that may have been rounded on their way in.
struct Rounded {
    /// By the bits of their floats. `None` stands for several that became the same float.
    numbers: BTreeMap<u64, Option<Number>>,
    /// Whether the script has returned such a float.
    is_in_doubt: bool,
    /// Whether a number takes the next free float when its own is taken.
    are_apart: bool,
}

impl Rounded {
    const fn new(are_apart: bool) -> Self {
        Self {
            numbers: BTreeMap::new(),
            is_in_doubt: false,
            are_apart,
        }
    }

    fn admit(&mut self, number: &Number) -> f64 {
        let mut bits = number.as_f64().to_bits();
        loop {
            let known = self.numbers.entry(bits);
            let known = known.or_insert_with(|| Some(number.clone()));
            if !self.are_apart || known.as_ref() == Some(number) {
                known.take_if(|known| known != number);
                return f64::from_bits(bits);
            }
            bits += 1;
        }
    }
}

thread_local! {
    static ROUNDED: RefCell<Rounded> = const { RefCell::new(Rounded::new(false)) };
}

pub fn float_of(number: &Number) -> f64 {
    match number.as_str().len() {
        ..=EXACT_DIGITS => number.as_f64(),
        _ => ROUNDED.with_borrow_mut(|rounded| rounded.admit(number)),
    }
}

/// The exact number that a float stands for, if just one came in as that.
pub fn written_as(float: f64) -> Option<Number> {
    ROUNDED.with_borrow_mut(|rounded| {
        let known = rounded.numbers.get(&float.to_bits())?.clone();
        rounded.is_in_doubt |= known.is_none();
        known
    })
}

/// Whether a float was returned that stands for several numbers. If so, each number that comes in
/// from now on has a float of its own.
pub fn part_neighbours() -> bool {
    ROUNDED.with_borrow_mut(|rounded| {
        let was_in_doubt = rounded.is_in_doubt;
        *rounded = Rounded::new(was_in_doubt);
        was_in_doubt
    })
}
