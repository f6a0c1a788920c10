//! A rule's path prints in a form that reads back as the same path.

#![no_main]

// As a library too, the plugin would be linked without LTO.
#[path = "../../plugins/builtin/rules/src/path.rs"]
#[allow(dead_code, reason = "only the parser is fuzzed")]
mod path;

use path::Path;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(path) = text.parse::<Path>() {
        assert_eq!(path.to_string().parse(), Ok(path));
    }
});
