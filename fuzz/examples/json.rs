//! The JSON scanners accept what `serde_json` accepts, and read it as that does.

#![no_main]

use serde_json::Value;
use serde_json::value::RawValue;
use wasmada_values::{Json, MAX_DEPTH, Object};

/// The same value with no source text left in it.
fn rebuilt(json: &Json) -> Json {
    match json {
        Json::Array(items) => items.iter().map(rebuilt).collect(),
        Json::Object(object) => {
            let entries = object.iter().map(|(key, value)| (key, rebuilt(value)));
            entries.collect::<Object>().into()
        }
        Json::Number(number) => {
            assert!(
                number
                    .as_i64()
                    .is_none_or(|whole| Json::from(whole) == *json)
            );
            json.clone()
        }
        other => other.clone(),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let well_formed = serde_json::from_str::<&RawValue>(text).is_ok();
    let Ok(json) = Json::parse_levels(text, text.len() % 4) else {
        assert!(!well_formed || text.matches(['[', '{']).count() > MAX_DEPTH);
        return;
    };
    assert!(well_formed);
    let written = rebuilt(&Json::trusted(text.into())).to_string();
    assert_eq!(written, rebuilt(&json).to_string());
    assert_eq!(Json::parse(written.clone()).unwrap(), json);
    // It refuses half a surrogate pair, and nests less deeply.
    if let Ok(theirs) = serde_json::from_str::<Value>(text) {
        assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), theirs);
    }
});
