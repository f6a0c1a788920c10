//! The global functions.

use rilua::stdlib::base as standard;
use rilua::{RustFn, Val, runtime_error};
use wasmada_sdk::host::{self, Level};

use super::{Arguments, Functions, Returned};
use crate::vm::{self, Lua, Table};

const FUNCTIONS: Functions = &[
    ("assert", standard::lua_assert),
    ("error", error),
    ("next", next),
    ("pcall", |lua| protected(lua, standard::lua_pcall)),
    ("print", print),
    ("select", standard::lua_select),
    ("tonumber", tonumber),
    ("tostring", |lua| {
        let text = vm::display(lua, lua.any(1)?).into_owned();
        lua.give_string(text)
    }),
    ("type", standard::lua_type),
    ("unpack", unpack),
    ("xpcall", |lua| protected(lua, standard::lua_xpcall)),
];

/// Several of these would also show a script how its tables are made.
const WITHHELD: [&str; 14] = [
    "collectgarbage",
    "dofile",
    "getfenv",
    "getmetatable",
    "load",
    "loadfile",
    "loadstring",
    "module",
    "newproxy",
    "rawequal",
    "rawget",
    "rawset",
    "setfenv",
    "setmetatable",
];

/// More than Karmada's stack holds.
const MAX_UNPACKED: i64 = 8000;

pub fn open(lua: &mut Lua, globals: Table) {
    super::define(lua, globals, FUNCTIONS);
    for name in WITHHELD {
        super::withhold(lua, globals, name);
    }
    for (name, step, start) in [
        ("pairs", next as RustFn, Val::Nil),
        ("ipairs", next_item, Val::Num(0.0)),
    ] {
        let step = vm::function(lua, step, &[]);
        let function = vm::function(lua, iterate, &[step, start]);
        globals.set_field(lua, name, function);
    }
    let version = vm::string(lua, "Lua 5.1");
    globals.set_field(lua, "_VERSION", version);
}

fn iterate(lua: &mut Lua) -> Returned {
    lua.give([
        vm::upvalue(lua, 0),
        lua.table(1)?.into(),
        vm::upvalue(lua, 1),
    ])
}

fn next(lua: &mut Lua) -> Returned {
    match lua.table(1)?.next(lua, lua.argument(2)) {
        Some((key, value)) => lua.give([key, value]),
        None => lua.give([Val::Nil]),
    }
}

fn next_item(lua: &mut Lua) -> Returned {
    let index = Val::Num(lua.float(2)? + 1.0);
    match lua.table(1)?.get(lua, index) {
        Val::Nil => Ok(0),
        item => lua.give([index, item]),
    }
}

fn unpack(lua: &mut Lua) -> Returned {
    let list = lua.table(1)?;
    let length = list.len(lua) as i64;
    let (first, last) = (lua.int_or(2, 1)?, lua.int_or(3, length)?);
    if last.saturating_sub(first) >= MAX_UNPACKED {
        return Err(runtime_error("too many results to unpack"));
    }
    let items: Vec<_> = (first..=last)
        .map(|index| list.get(lua, Val::Num(index as f64)))
        .collect();
    lua.give(items)
}

/// Only a string is given its place in the script.
fn error(lua: &mut Lua) -> Returned {
    if let code @ Val::Num(_) = lua.any(1)? {
        lua.top = lua.base;
        lua.give([code, Val::Num(0.0)])?;
    }
    standard::lua_error(lua)
}

/// A caught error's message is garbage too.
fn protected(lua: &mut Lua, call: RustFn) -> Returned {
    vm::make_room(lua)?;
    call(lua)
}

fn print(lua: &mut Lua) -> Returned {
    let parts: Vec<_> = (1..=lua.count())
        .map(|position| vm::display(lua, lua.argument(position)))
        .collect();
    host::log(Level::Info, &String::from_utf8_lossy(&parts.join(&b'\t')));
    Ok(0)
}

/// Karmada reads text without a point as a 64-bit integer, so `1e3` is no number.
fn tonumber(lua: &mut Lua) -> Returned {
    let base = lua.int_or(2, 10)?;
    let number = match lua.any(1)? {
        Val::Num(number) => Some(number),
        Val::Str(_) => {
            let text = lua.text(1)?;
            let text = text.trim_matches([' ', '\t', '\n']);
            if text.contains('.') {
                text.parse().ok().filter(|number: &f64| number.is_finite())
            } else if lua.argument(2).is_nil() {
                vm::number::hexadecimal(text).or_else(|| whole(text, base))
            } else {
                whole(text, base)
            }
        }
        _ => None,
    };
    lua.give([number.map_or(Val::Nil, Val::Num)])
}

fn whole(digits: &str, base: i64) -> Option<f64> {
    let base = (2..=36).contains(&base).then_some(base as u32)?;
    Some(i64::from_str_radix(digits, base).ok()? as f64)
}
