//! What a scalar means to kubectl, whose types are neither quite YAML 1.1's nor 1.2's.

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

/// The type that a scalar has before it is made JSON, which has no infinity and only text for keys.
pub(super) enum Scalar {
    Null,
    Bool(bool),
    Integer(serde_json::Number),
    Float(f64),
    Text(String),
}

impl Scalar {
    /// Reads a scalar that has neither quotes nor a tag.
    pub(crate) fn plain(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => {
                Self::Bool(true)
            }
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n"
            | "N" => Self::Bool(false),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            _ => number(text).unwrap_or_else(|| Self::Text(text.into())),
        }
    }

    /// Reads a scalar with the tag `!!name`.
    pub(crate) fn tagged(name: &str, text: &str) -> Result<Self> {
        Ok(match (name, Self::plain(text)) {
            ("null", fits @ Self::Null)
            | ("bool", fits @ Self::Bool(_))
            | ("int", fits @ Self::Integer(_))
            | ("float", fits @ Self::Float(_)) => fits,
            ("float", Self::Integer(whole)) => Self::Float(whole.as_f64().unwrap_or(f64::NAN)),
            ("null" | "bool" | "int" | "float", _) => {
                bail!("a value does not fit its tag !!{name}")
            }
            ("binary", _) => {
                let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
                let text = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
                Self::Text(text.context("a !!binary value is not UTF-8 text in base64")?)
            }
            _ => Self::Text(text.into()),
        })
    }

    pub(crate) fn into_value(self) -> Result<Value> {
        Ok(match self {
            Self::Null => Value::Null,
            Self::Bool(truth) => truth.into(),
            Self::Integer(whole) => whole.into(),
            Self::Float(float) if !float.is_finite() => {
                bail!("JSON has no infinity or NaN; put the value in quotes")
            }
            // kubectl sends `3.0` and `1e3` as integers. Go, like Rust, writes a float's shortest
            // digits and then zeros.
            Self::Float(float) => {
                (float.to_string().parse::<i64>()).map_or(float.into(), Value::from)
            }
            Self::Text(text) => text.into(),
        })
    }

    /// A key is read like a value and then printed, so `on` is `true` and `0x10` is `16`.
    pub(crate) fn into_key(self) -> Result<String> {
        Ok(match self {
            Self::Null => bail!("a key is empty or null; put it in quotes"),
            Self::Bool(truth) => truth.to_string(),
            Self::Integer(whole) => whole.to_string(),
            Self::Float(float) => float_key(float as f32),
            Self::Text(text) => text,
        })
    }
}

fn number(text: &str) -> Option<Scalar> {
    let is_between_digits = |(at, _): (usize, &str)| {
        let is_digit = |c: char| c.is_ascii_digit();
        text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit)
    };
    match text.as_bytes().first()? {
        b'0'..=b'9' | b'+' | b'-' => {}
        b'.' if text.match_indices('_').all(is_between_digits) => {}
        _ => return None,
    }
    let text = text.replace('_', "");
    // `08` is no octal, so it is the float 8. `12e3456` is too large for a float, so it is text.
    let float = || text.parse().ok().filter(|float: &f64| float.is_finite());
    (integer(&text).map(Scalar::Integer)).or_else(|| float().map(Scalar::Float))
}

fn integer(text: &str) -> Option<serde_json::Number> {
    if let Some(Ok(signed_inside)) = (text.strip_prefix("0b")).map(|d| i64::from_str_radix(d, 2)) {
        return Some(signed_inside.into());
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let size = u64::from_str_radix(digits, radix).ok();
    let size = size.filter(|_| !digits.starts_with('+'))?;
    match text.as_bytes()[0] {
        b'-' => 0_i64.checked_sub_unsigned(size).map(Into::into),
        b'+' => i64::try_from(size).ok().map(Into::into),
        _ => Some(size.into()),
    }
}

/// Go's shortest `%g` of a 32-bit float.
fn float_key(float: f32) -> String {
    let scientific = format!("{float:e}");
    let parts = scientific.split_once('e');
    match parts.and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => float.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None if float.is_nan() => ".nan".into(),
        None => scientific.replace("inf", ".inf"),
    }
}
