//! `string.format`, which in Karmada is Go's `Sprintf`: a mistake shows in the text, and is no error.

use std::fmt::Write;

use rilua::{LuaResult, Val, runtime_error};

use super::{Arguments, Returned};
use crate::vm::{self, Lua, number};

/// Of a width or a precision. Rust formats no more places than this.
const MAX_WIDTH: usize = u16::MAX as usize - 8;

/// One `%…` of the format.
struct Directive<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    verb: char,
}

pub fn format(lua: &mut Lua) -> Returned {
    let format = lua.bytes(1)?;
    let mut arguments = (2..=lua.count()).map(|position| lua.argument(position));
    let (mut out, mut rest, mut escapes) = (Vec::new(), &*format, 0);
    loop {
        out.extend_from_slice(take_while(&mut rest, |byte| byte != b'%'));
        if rest.split_off_first().is_none() {
            break;
        }
        match Directive::read(&mut rest)? {
            None => out.extend_from_slice(b"%!(NOVERB)"),
            Some(Directive { verb: '%', .. }) => {
                escapes += 1;
                out.push(b'%');
            }
            Some(directive) => out.extend(match arguments.next() {
                Some(value) => directive.apply(lua, value)?,
                None => format!("%!{}(MISSING)", directive.verb).into(),
            }),
        }
    }
    // Karmada drops the arguments that are left over, but counts each `%%` as a use for one.
    let extra: Vec<_> = arguments
        .take(escapes)
        .map(|value| described(lua, value))
        .collect();
    if !extra.is_empty() {
        out.extend(format!("%!(EXTRA {})", extra.join(", ")).bytes());
    }
    lua.give_string(out)
}

fn take_while<'a>(rest: &mut &'a [u8], test: fn(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| test(**byte)).count());
    taken
}

fn read_width(rest: &mut &[u8]) -> LuaResult<usize> {
    let mut digits = take_while(rest, |byte| byte.is_ascii_digit()).iter();
    let width = digits.try_fold(0, |width, digit| {
        Some(width * 10 + usize::from(digit - b'0')).filter(|width| *width <= MAX_WIDTH)
    });
    width.ok_or_else(|| runtime_error("invalid format (width or precision too long)"))
}

fn described(lua: &Lua, value: Val) -> String {
    let go_type = match value {
        Val::Nil => "*lua.LNilType",
        Val::Bool(_) => "lua.LBool",
        Val::Num(_) => "lua.LNumber",
        Val::Str(_) => "lua.LString",
        Val::Table(_) => "*lua.LTable",
        _ => "*lua.LFunction",
    };
    format!(
        "{go_type}={}",
        String::from_utf8_lossy(&vm::display(lua, value))
    )
}

impl<'a> Directive<'a> {
    fn read(rest: &mut &'a [u8]) -> LuaResult<Option<Self>> {
        let flags = take_while(rest, |byte| b"+-# 0".contains(&byte));
        let width = read_width(rest)?;
        let has_precision = rest.starts_with(b".") && rest.split_off_first().is_some();
        let precision = has_precision.then(|| read_width(rest)).transpose()?;
        let verb = rest.split_off_first().map(|verb| char::from(*verb));
        Ok(verb.map(|verb| Self {
            flags,
            width,
            precision,
            verb,
        }))
    }

    fn apply(&self, lua: &Lua, value: Val) -> LuaResult<Vec<u8>> {
        let (verb, text) = (self.verb, || vm::display(lua, value));
        Ok(match (verb, value) {
            ('d' | 'i' | 'b' | 'o' | 'x' | 'X', Val::Num(value)) => {
                self.integer(number::to_int(value))
            }
            ('e' | 'E' | 'f' | 'F' | 'g' | 'G', Val::Num(value)) => self.float(value),
            ('c', Val::Num(code)) => {
                let letter = u32::try_from(number::to_int(code))
                    .ok()
                    .and_then(char::from_u32);
                self.padded(
                    "",
                    letter
                        .unwrap_or(char::REPLACEMENT_CHARACTER)
                        .to_string()
                        .as_bytes(),
                    true,
                )
            }
            ('d' | 'i', Val::Str(_)) if number::coerce(lua, value).is_none() => self.integer(0),
            ('d' | 'i', Val::Str(_)) | ('s' | 'v', _) => self.padded("", self.cut(&text()), true),
            ('q', _) => self.padded("", quoted(self.cut(&text())).as_bytes(), true),
            ('x' | 'X', _) => {
                let digits = self
                    .cut(&text())
                    .iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect();
                self.padded("", self.cased(digits).as_bytes(), true)
            }
            ('d' | 'i' | 'e' | 'f' | 'g', Val::Nil) => b"&{}".into(),
            ('e' | 'f' | 'g', Val::Str(_)) => [
                format!("%!{verb}(string=").as_bytes(),
                &self.padded("", self.cut(&text()), true),
                b")",
            ]
            .concat(),
            ('d' | 'i' | 'e' | 'f' | 'g', Val::Bool(_)) => {
                format!("%!{verb}({})", described(lua, value)).into()
            }
            _ => {
                let found = value.type_name();
                return Err(runtime_error(format!(
                    "invalid option '%{verb}' to 'format' for a {found} value"
                )));
            }
        })
    }

    fn integer(&self, value: i64) -> Vec<u8> {
        let (size, least) = (value.unsigned_abs(), self.precision.unwrap_or(1));
        let (base, digits) = match self.verb {
            _ if size == 0 && least == 0 => ("", String::new()),
            'b' => ("0b", format!("{size:0least$b}")),
            'o' => ("0", format!("{size:0least$o}")),
            'x' | 'X' => ("0x", format!("{size:0least$x}")),
            _ => ("", format!("{size:0least$}")),
        };
        let prefix = [self.sign(value < 0), if self.has(b'#') { base } else { "" }].concat();
        self.padded(
            &self.cased(prefix),
            self.cased(digits).as_bytes(),
            self.precision.is_none(),
        )
    }

    fn float(&self, value: f64) -> Vec<u8> {
        if !value.is_finite() {
            return self.padded("", number::to_text(value).as_bytes(), false);
        }
        let (size, places) = (value.abs(), self.precision.unwrap_or(6));
        let digits = match self.verb {
            'e' | 'E' => number::scientific(size, places),
            'g' | 'G' => number::general(size, self.precision),
            _ => format!("{size:.places$}"),
        };
        self.padded(
            self.sign(value.is_sign_negative()),
            self.cased(digits).as_bytes(),
            true,
        )
    }

    fn sign(&self, negative: bool) -> &'static str {
        match negative {
            true => "-",
            false if self.has(b'+') => "+",
            false if self.has(b' ') => " ",
            false => "",
        }
    }

    fn cased(&self, mut text: String) -> String {
        if self.verb.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        text
    }

    /// The precision counts characters, as the width does.
    fn cut<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        let end = self
            .precision
            .and_then(|count| character_starts(text).nth(count));
        &text[..end.unwrap_or(text.len())]
    }

    fn padded(&self, prefix: &str, body: &[u8], zeros_fit: bool) -> Vec<u8> {
        let missing = self
            .width
            .saturating_sub(prefix.len() + character_starts(body).count());
        let prefix = prefix.as_bytes();
        if self.has(b'-') {
            [prefix, body, &b" ".repeat(missing)].concat()
        } else if self.has(b'0') && zeros_fit {
            [prefix, &b"0".repeat(missing), body].concat()
        } else {
            [&b" ".repeat(missing), prefix, body].concat()
        }
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }
}

/// As in Go, each byte that is not UTF-8 counts as one.
fn character_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    let sizes = text.utf8_chunks().flat_map(|chunk| {
        let invalid = chunk.invalid().iter().map(|_| 1);
        chunk.valid().chars().map(char::len_utf8).chain(invalid)
    });
    sizes.scan(0, |at, size| Some(std::mem::replace(at, *at + size)))
}

/// A Go string literal.
fn quoted(text: &[u8]) -> String {
    let mut out = String::from('"');
    for chunk in text.utf8_chunks() {
        for letter in chunk.valid().chars() {
            let code = u32::from(letter);
            _ = match letter {
                '"' | '\\' => write!(out, "\\{letter}"),
                '\x07'..='\r' => write!(out, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
                _ if letter.is_ascii_control() => write!(out, "\\x{code:02x}"),
                _ if letter.is_control() || letter.is_whitespace() && letter != ' ' => {
                    write!(out, "\\u{code:04x}")
                }
                _ => out.write_char(letter),
            };
        }
        out.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    out + "\""
}
