//! The functions that an expression may call. None of them reads the clock: Karmada asks
//! about health only when an object changes, so an answer must not go stale by itself.

use cel::common::types::{CelBool, CelString};
use cel::{Env, ExecutionError};
use regex_lite::Regex;

/// CEL's standard functions, optional values, and its extension for strings.
pub fn environment() -> Env {
    let mut env = Env::stdlib();
    let declared = [
        env.add_extension(cel::extensions::strings),
        cel::add_overload!(env, fn matches: (CelString, CelString) -> Result<CelBool>, id = "matches"),
        cel::add_member_overload!(env, fn matches: (CelString, CelString) -> Result<CelBool>),
    ];
    assert!(
        declared.iter().all(Result::is_ok),
        "a function is declared twice"
    );
    env
}

/// The crate's own needs `regex`, which would double the code that each load compiles.
fn matches(text: &CelString<'_>, pattern: &CelString<'_>) -> Result<CelBool, ExecutionError> {
    match Regex::new(pattern.inner()) {
        Ok(pattern) => Ok(pattern.is_match(text.inner()).into()),
        Err(why) => Err(ExecutionError::function_error("matches", why)),
    }
}
