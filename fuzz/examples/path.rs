//! A rule's path prints in a form that reads back as the same path.

#![no_main]

use wasmada_rules_config::Path;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(path) = text.parse::<Path>() {
        assert_eq!(path.to_string().parse(), Ok(path));
    }
});
