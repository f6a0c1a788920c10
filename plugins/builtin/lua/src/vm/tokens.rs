//! A script as tokens and back, for what rilua cannot compile as it is written.

use rilua::compiler::lexer::Lexer;
use rilua::compiler::token::Token;
use rilua::{LuaError, LuaResult};

use super::compile::CHUNK;
use super::number;

/// Each token with its line, up to and including the end of the script.
pub(super) fn read(source: &str) -> LuaResult<Vec<(Token, u32)>> {
    let (mut lexer, mut tokens) = (Lexer::new(source.as_bytes(), CHUNK), Vec::new());
    while !matches!(tokens.last(), Some((Token::Eos, _))) {
        tokens.push(match lexer.next() {
            Ok((token, span)) => (token, span.line),
            Err(error) => (hexadecimal(&error).ok_or(error)?, lexer.line()),
        });
    }
    Ok(tokens)
}

/// rilua leaves these numerals to C's `strtod`. In wasm it has none, and refuses them.
fn hexadecimal(error: &LuaError) -> Option<Token> {
    let LuaError::Syntax(error) = error else {
        return None;
    };
    let numeral = error.message.strip_prefix("malformed number near ")?;
    number::hexadecimal(numeral.trim_matches('\'')).map(Token::Number)
}

/// Karmada allows a `;` wherever a statement could be, and Lua 5.1 only after one.
pub(super) fn drop_empty_statements(tokens: &mut Vec<(Token, u32)>) {
    use Token::{Char, Do, Else, Function, Repeat, Then};
    let (mut after_statement, mut in_signature) = (false, false);
    tokens.retain(|(token, _)| {
        let is_kept = after_statement || *token != Char(b';');
        after_statement = match token {
            Char(b';') | Do | Then | Else | Repeat => false,
            Char(b')') => !std::mem::take(&mut in_signature),
            _ => true,
        };
        in_signature |= *token == Function;
        is_kept
    });
}

/// A script of these tokens, each on its own line of the original.
pub(super) fn write(tokens: &[(Token, u32)]) -> String {
    let (mut text, mut lines) = (String::new(), 1);
    for (token, line) in tokens {
        text.extend((lines..*line).map(|_| '\n'));
        lines = *line;
        text.extend([" ", &spelling(token)]);
    }
    text
}

fn spelling(token: &Token) -> String {
    match token {
        Token::Eos => String::new(),
        Token::Char(byte) => char::from(*byte).into(),
        Token::Name(name) => name.clone(),
        Token::Number(number) if number.is_infinite() => "1e999".into(),
        Token::Number(number) => number.to_string(),
        Token::Str(bytes) => {
            let escaped: String = bytes.iter().map(|byte| format!("\\{byte:03}")).collect();
            format!("\"{escaped}\"")
        }
        fixed => fixed.to_string(),
    }
}
