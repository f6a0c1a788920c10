//! A script as tokens and back, for what rilua cannot compile as it is written.

use rilua::compiler::lexer::Lexer;
use rilua::compiler::token::Token;
use rilua::{LuaError, LuaResult};

use super::chunk::CHUNK;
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

/// Has constants worked out at run time where rilua miscompiles them. It takes `%` of two by a
/// formula that rounds, and a constant boolean before `and` or `or` may give an earlier operand's value.
pub(super) fn hide_constants(tokens: &[(Token, u32)]) -> Vec<(Token, u32)> {
    use Token::{And, Char, Eq, False, Nil, Not, Number, Or, Str, True};
    let (mut out, mut before) = (Vec::new(), &Token::Eos);
    for (at, (token, line)) in tokens.iter().enumerate() {
        let mut rest = tokens[at + 1..].iter().map(|(token, _)| token).enumerate();
        let may_be_negated = |closed| match before {
            Not | Char(b'(' | b'+' | b'-' | b'*' | b'/' | b'^') => true,
            And | Or => closed > 0,
            _ => false,
        };
        let in_table = || {
            let opened = [
                Char(b'('),
                Char(b'{'),
                token.clone(),
                Char(b'}'),
                Char(b')'),
            ];
            [&opened[..], &[Char(b'['), Number(1.0), Char(b']')]].concat()
        };
        let spelt = match (token, rest.find(|(_, next)| **next != Char(b')'))) {
            (True | False, Some((_, And | Or))) => {
                let truth = Number((*token == True).into());
                vec![Char(b'('), truth, Eq, Number(1.0), Char(b')')]
            }
            (Nil | Number(_) | Str(_), Some((closed, And | Or))) if may_be_negated(closed) => {
                in_table()
            }
            (Number(_), Some((_, Char(b'%')))) => in_table(),
            _ => vec![token.clone()],
        };
        out.extend(spelt.into_iter().map(|token| (token, *line)));
        before = token;
    }
    out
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
            let escape = |byte: &u8| match byte {
                b' '..=b'~' if !b"\"\\".contains(byte) => char::from(*byte).into(),
                _ => format!("\\{byte:03}"),
            };
            format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
        }
        fixed => fixed.to_string(),
    }
}
