//! `os.time` and `os.date`, in UTC.

use rilua::{LuaError, Val, runtime_error};
use time::{Date, Month, OffsetDateTime};
use wasmada_sdk::host;

use super::{Arguments, Functions, Returned};
use crate::vm::{self, Lua, Table, number};

pub const FUNCTIONS: Functions = &[("date", date), ("time", time)];

fn now() -> i64 {
    host::now().as_secs() as i64
}

fn out_of_range<E>(_: E) -> LuaError {
    runtime_error("the year is not from -9999 to 9999")
}

/// A field past its range carries over into the next.
fn time(lua: &mut Lua) -> Returned {
    if lua.count() == 0 {
        return lua.give_number(now() as f64);
    }
    let fields = lua.table(1)?;
    let defaults = [
        ("year", -1),
        ("month", -1),
        ("day", -1),
        ("hour", 12),
        ("min", 0),
        ("sec", 0),
    ];
    let [year, month, day, hour, minute, second] = defaults.map(|(name, default)| {
        i128::from(
            fields
                .field(lua, name)
                .as_number()
                .map_or(default, number::to_int),
        )
    });
    let year = (year + (month - 1).div_euclid(12))
        .try_into()
        .map_err(out_of_range)?;
    let month = Month::January.nth_next((month - 1).rem_euclid(12) as u8);
    let first = Date::from_calendar_date(year, month, 1).map_err(out_of_range)?;
    let start = i128::from(first.midnight().assume_utc().unix_timestamp());
    lua.give_number((start + (((day - 1) * 24 + hour) * 60 + minute) * 60 + second) as f64)
}

fn date(lua: &mut Lua) -> Returned {
    let format = if lua.count() == 0 {
        "%c".into()
    } else {
        lua.text(1)?
    };
    let format = format.trim_start_matches('!');
    let seconds = if lua.count() < 2 { now() } else { lua.int(2)? };
    let time = OffsetDateTime::from_unix_timestamp(seconds).map_err(out_of_range)?;
    if !format.starts_with("*t") {
        return lua.give_string(formatted(time, format));
    }
    vm::make_room(lua)?;
    let fields = Table::with_room(lua, 0, 9);
    fields.set_field(lua, "year", Val::Num(time.year().into()));
    for (name, value) in [
        ("month", time.month().into()),
        ("day", time.day()),
        ("hour", time.hour()),
        ("min", time.minute()),
        ("sec", time.second()),
        ("wday", time.weekday().number_from_sunday()),
        ("yday", 0),
    ] {
        fields.set_field(lua, name, Val::Num(value.into()));
    }
    fields.set_field(lua, "isdst", Val::Bool(false));
    lua.give([fields.into()])
}

/// These are the directives that Karmada has, and `%a` and `%x` are as odd as its own.
fn formatted(time: OffsetDateTime, format: &str) -> String {
    let two = |number: u8| format!("{number:02}");
    let (mut out, mut letters) = (String::new(), format.chars());
    while let Some(letter) = letters.next() {
        if letter != '%' {
            out.push(letter);
            continue;
        }
        out += &match letters.next().unwrap_or('%') {
            '%' => "%".into(),
            'a' => "mon".into(),
            'A' => time.weekday().to_string(),
            'b' => time.month().to_string()[..3].into(),
            'B' => time.month().to_string(),
            'c' => formatted(time, "%d %b %y %H:%M %Z"),
            'd' => two(time.day()),
            'F' => formatted(time, "%Y-%m-%d"),
            'H' => two(time.hour()),
            'I' => two((time.hour() + 11) % 12 + 1),
            'm' => two(time.month().into()),
            'M' => two(time.minute()),
            'p' => if time.hour() < 12 { "AM" } else { "PM" }.into(),
            'P' => formatted(time, "%p").to_ascii_lowercase(),
            'S' => two(time.second()),
            'w' => time.weekday().number_days_from_sunday().to_string(),
            'x' => formatted(time, "%H/%M/%S"),
            'X' => formatted(time, "%H:%M:%S"),
            'y' => two(time.year().rem_euclid(100) as u8),
            'Y' => format!("{:04}", time.year()),
            'z' => "+0000".into(),
            'Z' => "UTC".into(),
            unknown => format!("%{unknown}"),
        };
    }
    out
}
