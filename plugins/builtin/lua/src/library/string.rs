//! `string`. Patterns are rilua's.

use rilua::stdlib::string as standard;
use rilua::vm::metatable::type_tag;
use rilua::{RustFn, Val, runtime_error};

use super::{Arguments, Functions, Returned};
use crate::vm::{self, Lua, Table};

const FUNCTIONS: Functions = &[
    ("byte", byte),
    ("char", char),
    ("find", find),
    ("format", super::format::format),
    ("gfind", gmatch),
    ("gmatch", gmatch),
    ("gsub", |lua| with_pattern(lua, standard::str_gsub)),
    ("len", |lua| with_strings(lua, 1, standard::str_len)),
    ("lower", |lua| recase(lua, char::to_lowercase)),
    ("match", |lua| search(lua, standard::str_match)),
    ("rep", |lua| with_strings(lua, 1, standard::str_rep)),
    ("reverse", |lua| with_strings(lua, 1, standard::str_reverse)),
    ("sub", sub),
    ("upper", |lua| recase(lua, char::to_uppercase)),
];

pub fn open(lua: &mut Lua) -> Table {
    let module = super::module(lua, FUNCTIONS);
    super::withhold(lua, module, "dump");
    module.set_field(lua, "__index", module.into());
    let any_string = vm::string(lua, "");
    lua.gc.type_metatables[type_tag(any_string)] = Some(module.into());
    module
}

/// Calls rilua's function, which would write a number among its first arguments in its own way.
fn with_strings(lua: &mut Lua, count: usize, function: RustFn) -> Returned {
    vm::make_room(lua)?;
    for position in 1..=count {
        if let Val::Num(number) = lua.argument(position) {
            let text = vm::string(lua, vm::number::to_text(number));
            lua.stack_set(lua.base + position - 1, text);
        }
    }
    function(lua)
}

/// rilua would give some answer for a pattern that Karmada refuses.
fn with_pattern(lua: &mut Lua, function: RustFn) -> Returned {
    if !is_balanced(&lua.bytes(2)?) {
        return Err(runtime_error(
            "malformed pattern: its brackets do not pair up",
        ));
    }
    with_strings(lua, 2, function)
}

/// From beyond the end not even an empty match is found, where rilua would start at the end.
fn search(lua: &mut Lua, function: RustFn) -> Returned {
    if lua.int_or(3, 1)? > lua.bytes(1)?.len() as i64 + 1 {
        return lua.give([Val::Nil]);
    }
    with_pattern(lua, function)
}

fn is_balanced(mut pattern: &[u8]) -> bool {
    let (mut captures, mut in_set) = (0, false);
    loop {
        (pattern, captures, in_set) = match (in_set, pattern) {
            (_, []) => return captures == 0 && !in_set,
            (false, [b'%', b'b', _, _, rest @ ..]) | (_, [b'%', _, rest @ ..]) => {
                (rest, captures, in_set)
            }
            // A set's first member may be a `]`.
            (
                false,
                [b'[', b'^', b']', rest @ ..] | [b'[', b']', rest @ ..] | [b'[', rest @ ..],
            ) => (rest, captures, true),
            (true, [b']', rest @ ..]) => (rest, captures, false),
            (false, [b')', ..]) if captures == 0 => return false,
            (false, [b')', rest @ ..]) => (rest, captures - 1, false),
            (false, [b'(', rest @ ..]) => (rest, captures + 1, false),
            (_, [_, rest @ ..]) => (rest, captures, in_set),
        };
    }
}

fn find(lua: &mut Lua) -> Returned {
    if lua.bytes(2)?.is_empty() {
        lua.bytes(1)?;
        return lua.give([Val::Num(1.0), Val::Num(0.0)]);
    }
    match lua.argument(4).is_truthy() {
        true => with_strings(lua, 2, standard::str_find),
        false => search(lua, standard::str_find),
    }
}

/// In Karmada a `^` anchors here too, so there is one match at most.
fn gmatch(lua: &mut Lua) -> Returned {
    fn once(lua: &mut Lua) -> Returned {
        if !lua.argument(2).is_nil() {
            return Ok(0);
        }
        lua.top = lua.base;
        lua.give([vm::upvalue(lua, 0), vm::upvalue(lua, 1)])?;
        with_pattern(lua, standard::str_match)
    }
    if !lua.bytes(2)?.starts_with(b"^") {
        return with_pattern(lua, standard::str_gmatch);
    }
    lua.bytes(1)?;
    vm::make_room(lua)?;
    let iterator = vm::function(lua, once, &[lua.argument(1), lua.argument(2)]);
    lua.give([iterator])
}

/// Without a position, Karmada gives every byte.
fn byte(lua: &mut Lua) -> Returned {
    let text = lua.bytes(1)?.into_owned();
    // It takes position 0 for the place after the end.
    let first = Some(lua.int_or(2, 1)?)
        .filter(|first| *first != 0)
        .unwrap_or(i64::MAX);
    let last = if lua.count() == 2 {
        first
    } else {
        lua.int_or(3, -1)?
    };
    lua.give(
        slice(&text, first, last)
            .iter()
            .map(|byte| Val::Num((*byte).into())),
    )
}

fn char(lua: &mut Lua) -> Returned {
    let bytes = (1..=lua.count()).map(|position| lua.int(position).map(|code| code as u8));
    lua.give_string(bytes.collect::<Result<Vec<_>, _>>()?)
}

fn sub(lua: &mut Lua) -> Returned {
    let part = slice(&lua.bytes(1)?, lua.int(2)?, lua.int_or(3, -1)?).to_vec();
    lua.give_string(part)
}

/// Positions count from 1, or from the end if they are negative.
fn slice(text: &[u8], first: i64, last: i64) -> &[u8] {
    let length = text.len() as i64;
    let from_start = |position: i64| {
        if position < 0 {
            length + position + 1
        } else {
            position
        }
    };
    let start = from_start(first).clamp(1, length + 1) - 1;
    let end = from_start(last).clamp(start, length);
    &text[start as usize..end as usize]
}

/// Like Go, this maps all of Unicode, but only one letter to one.
fn recase<Letters: ExactSizeIterator<Item = char>>(
    lua: &mut Lua,
    map: fn(char) -> Letters,
) -> Returned {
    let recased = |letter| {
        let mut mapped = map(letter);
        let is_one = mapped.len() == 1;
        mapped.next().filter(|_| is_one).unwrap_or(letter)
    };
    lua.give_string(lua.text(1)?.chars().map(recased).collect::<String>())
}
