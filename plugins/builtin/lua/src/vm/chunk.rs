//! How a message names a place in a script.

use rilua::LuaError;

/// What Karmada's messages call a script, as `pcall` shows. The `=` tells Lua not to quote it.
pub(super) const CHUNK: &str = "=<string>";

/// Takes the `<string>:LINE: ` off the front of a message.
pub fn split_line(message: &str) -> Option<(u32, &str)> {
    let rest = message.strip_prefix(&CHUNK[1..])?.strip_prefix(':')?;
    let (line, rest) = rest.split_once(": ")?;
    Some((line.parse().ok()?, rest))
}

pub(super) fn syntax_error(line: u32, message: String) -> LuaError {
    LuaError::Syntax(rilua::error::SyntaxError {
        message,
        source: CHUNK.into(),
        line,
        raw_message: None,
    })
}
