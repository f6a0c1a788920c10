//! `math`

use std::cell::RefCell;
use std::f64::consts::PI;

use fastrand::Rng;
use rilua::Val;
use rilua::stdlib::math as standard;
use wasmada_sdk::host;

use super::{Arguments, Functions, Returned};
use crate::vm::{Lua, Table, number};

const FUNCTIONS: Functions = &[
    ("abs", standard::math_abs),
    ("acos", standard::math_acos),
    ("asin", standard::math_asin),
    ("atan", standard::math_atan),
    ("atan2", standard::math_atan2),
    ("ceil", standard::math_ceil),
    ("cos", standard::math_cos),
    ("cosh", standard::math_cosh),
    ("deg", |lua| lua.give_number(lua.float(1)? * 180.0 / PI)),
    ("exp", standard::math_exp),
    ("floor", standard::math_floor),
    ("fmod", standard::math_fmod),
    ("frexp", standard::math_frexp),
    ("ldexp", standard::math_ldexp),
    ("log", standard::math_log),
    ("log10", standard::math_log10),
    ("max", standard::math_max),
    ("min", standard::math_min),
    ("mod", |lua| {
        lua.give_number(number::modulo(lua.float(1)?, lua.float(2)?))
    }),
    ("modf", standard::math_modf),
    ("pow", standard::math_pow),
    ("rad", |lua| lua.give_number(lua.float(1)? * PI / 180.0)),
    ("random", random),
    ("randomseed", randomseed),
    ("sin", standard::math_sin),
    ("sinh", standard::math_sinh),
    ("sqrt", standard::math_sqrt),
    ("tan", standard::math_tan),
    ("tanh", standard::math_tanh),
];

thread_local! {
    /// Seeded at its first use: a seed in the snapshot would give every call the same numbers.
    static RANDOM: RefCell<Option<Rng>> = const { RefCell::new(None) };
}

pub fn open(lua: &mut Lua) -> Table {
    let module = super::module(lua, FUNCTIONS);
    module.set_field(lua, "pi", Val::Num(PI));
    // Karmada's is finite, so it can be returned.
    module.set_field(lua, "huge", Val::Num(f64::MAX));
    module
}

fn random(lua: &mut Lua) -> Returned {
    let range = match lua.count() {
        0 => None,
        1 => Some(1..=lua.int(1)?),
        _ => Some(lua.int(1)?..=lua.int(2)?),
    };
    if range.as_ref().is_some_and(|range| range.is_empty()) {
        return Err(lua.arg_error(lua.count().min(2), "interval is empty"));
    }
    lua.give_number(RANDOM.with_borrow_mut(|random| {
        let random = random.get_or_insert_with(|| Rng::with_seed(host::now().as_nanos() as u64));
        match range {
            Some(range) => random.i64(range) as f64,
            None => random.f64(),
        }
    }))
}

fn randomseed(lua: &mut Lua) -> Returned {
    RANDOM.set(Some(Rng::with_seed(lua.int(1)? as u64)));
    Ok(0)
}
