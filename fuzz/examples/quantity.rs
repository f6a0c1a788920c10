//! A quantity prints in a form that reads back as the same amount.

#![no_main]

use wasmada_values::{Notation, Quantity};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(quantity) = text.parse::<Quantity>() else {
        return;
    };
    for shown in [quantity, quantity.with_notation(Notation::Decimal)] {
        assert_eq!(shown.to_string().parse(), Ok(quantity));
    }
    if let Ok(millis) = quantity.millis() {
        assert!((Quantity::from_millis(millis).nanos() - quantity.nanos()).abs() < 1_000_000);
    }
    assert_eq!(quantity.plus(quantity), quantity.times(2));
});
