//! Rust's test runner can ignore a test only at compile time, so that is when this looks.

use std::env;
use std::path::Path;

use proc_macro::TokenStream;

/// Ignores a test unless all that it names is there: `#[needs("KARMADA_BIN", "../shared/health")]`.
///
/// A name with a slash is a path from the top of the checkout, and any other is an environment
/// variable. Cargo compiles the test again when such a variable changes.
#[proc_macro_attribute]
pub fn needs(names: TokenStream, test: TokenStream) -> TokenStream {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (names, mut added, mut absent) = (names.to_string(), String::new(), Vec::new());
    for name in names.split(',').map(|name| name.trim().trim_matches('"')) {
        let (is_there, watched) = match name.contains('/') {
            // Cargo cannot watch for a folder to appear, so `./x test` sets this while there is none.
            true => (top.join(name).exists(), "WASMADA_NO_SHARED"),
            false => (env::var_os(name).is_some_and(|it| !it.is_empty()), name),
        };
        added += &format!("const _: Option<&str> = option_env!({watched:?});");
        absent.extend((!is_there).then_some(name));
    }
    if !absent.is_empty() {
        added += &format!("#[ignore = \"needs {}\"]", absent.join(" and "));
    }
    TokenStream::from_iter([added.parse().unwrap(), test])
}
