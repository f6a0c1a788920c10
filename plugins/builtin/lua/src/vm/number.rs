//! Numbers as Go reads, converts and prints them.

use rilua::Val;

use super::{Lua, bytes};

/// The whole part. As on amd64, a number that does not fit gives the least integer.
pub fn to_int(value: f64) -> i64 {
    if value < -(i64::MIN as f64) {
        value as i64
    } else {
        i64::MIN
    }
}

pub fn as_int(value: f64) -> Option<i64> {
    Some(to_int(value)).filter(|whole| *whole as f64 == value)
}

/// A number, or a string that spells one.
pub fn coerce(lua: &Lua, value: Val) -> Option<f64> {
    value.as_number().or_else(|| {
        let text = bytes(lua, value)?;
        let text = str::from_utf8(&text).ok()?.trim_ascii();
        let signed = match text.split_at_checked(1)? {
            ("-", size) => hexadecimal(size).map(|size| -size),
            ("+", size) => hexadecimal(size),
            _ => hexadecimal(text),
        };
        signed.or_else(|| text.parse().ok())
    })
}

pub fn hexadecimal(text: &str) -> Option<f64> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X"))?;
    Some(i64::from_str_radix(digits, 16).ok()? as f64)
}

/// The remainder that has the divisor's sign.
pub fn modulo(dividend: f64, divisor: f64) -> f64 {
    let rest = dividend % divisor;
    if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) {
        rest + divisor
    } else {
        rest
    }
}

/// All the digits of an integer, or the fewest that tell a fraction from its neighbours.
pub fn to_text(value: f64) -> String {
    match as_int(value) {
        Some(whole) => whole.to_string(),
        None if value.is_nan() => "NaN".into(),
        None if value.is_infinite() => if value < 0.0 { "-Inf" } else { "+Inf" }.into(),
        None => general(value, None),
    }
}

/// `%e` of a finite number.
pub fn scientific(value: f64, places: usize) -> String {
    let (digits, exponent) = split(value, Some(places));
    format!("{digits}e{exponent:+03}")
}

/// `%g` of a finite number.
pub fn general(value: f64, significant: Option<usize>) -> String {
    let significant = significant.map(|count| count.max(1));
    let count = significant.or_else(|| fewest_digits(value));
    let (digits, exponent) = split(value, count.map(|count| count - 1));
    if !(-4..significant.unwrap_or(6) as i32).contains(&exponent) {
        return format!("{}e{exponent:+03}", without_zeros(&digits));
    }
    match count {
        None => value.to_string(),
        Some(count) => {
            let places = (count as i32 - 1 - exponent).max(0) as usize;
            without_zeros(&format!("{value:.places$}")).into()
        }
    }
}

/// How many digits identify a number, if rounding to them does. Of two spellings that are equally
/// near, Go takes the even one, and Rust does only when it rounds.
fn fewest_digits(value: f64) -> Option<usize> {
    let places = split(value.abs(), None).0.len().saturating_sub(2);
    (format!("{value:.places$e}").parse() == Ok(value)).then_some(places + 1)
}

fn split(value: f64, places: Option<usize>) -> (String, i32) {
    let text = match places {
        Some(places) => format!("{value:.places$e}"),
        None => format!("{value:e}"),
    };
    let (digits, exponent) = text.split_once('e').expect("the number is finite");
    (
        digits.into(),
        exponent.parse().expect("an exponent is an integer"),
    )
}

fn without_zeros(digits: &str) -> &str {
    match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.'),
        false => digits,
    }
}
