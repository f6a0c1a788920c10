//! From what a script returns to JSON.
//!
//! Lua has one empty table for `{}` and `[]`. Karmada leaves it out, and so does this,
//! unless it came in empty or stands where an argument had an empty map or list.

pub mod records;

use std::borrow::Cow;
use std::fmt::Write;

use rilua::Val;
use wasmada_sdk::{Error, Json, MAX_DEPTH, Number, Object, Result, Text, object};

use crate::vm::{self, Lua, Table, number};

/// An object or a status. What the script left alone is as it came.
pub fn document(lua: &mut Lua, table: Table, arguments: &[&Json]) -> Result<Json> {
    let json = Writer::new(lua, Some(arguments)).table(table)?;
    Ok(json.unwrap_or_else(|| object! {}))
}

/// One field of an object, unless it is left out.
pub fn field(lua: &mut Lua, object: Table, name: &str) -> Result<Option<Json>> {
    let key = vm::string(lua, name);
    let value = object.get(lua, key);
    Writer::new(lua, Some(&[])).child(object, key, value)
}

/// Whether two results are the same to a script, which sees each number as a float.
pub fn round_alike(left: &Json, right: &Json) -> bool {
    match (left, right) {
        (Json::Number(left), Json::Number(right)) => left.as_f64() == right.as_f64(),
        (Json::Array(left), Json::Array(right)) => {
            let mut pairs = left.iter().zip(right.iter());
            left.len() == right.len() && pairs.all(|(left, right)| round_alike(left, right))
        }
        (Json::Object(left), Json::Object(right)) => {
            let mut pairs = left.paired_with(right);
            left.len() == right.len()
                && pairs.all(|(_, left, right)| right.is_some_and(|it| round_alike(left, it)))
        }
        _ => left == right,
    }
}

/// What Karmada reads into a Go struct, or a list of them. It has no empty table and no null,
/// for an empty selector would select everything.
pub fn record(lua: &mut Lua, table: Table) -> Result<Json> {
    Ok(Writer::new(lua, None).table(table)?.unwrap_or_default())
}

struct Writer<'a> {
    lua: &'a mut Lua,
    /// `None` for a record.
    arguments: Option<&'a [&'a Json]>,
    /// The tables that lead to the value at hand, each with the key that was followed.
    path: Vec<(Table, Val)>,
}

impl<'a> Writer<'a> {
    fn new(lua: &'a mut Lua, arguments: Option<&'a [&'a Json]>) -> Self {
        let path = Vec::new();
        Self {
            lua,
            arguments,
            path,
        }
    }

    fn child(&mut self, parent: Table, key: Val, value: Val) -> Result<Option<Json>> {
        self.path.push((parent, key));
        let json = match value {
            Val::Nil => None,
            Val::Bool(value) => Some(value.into()),
            Val::Str(_) => Some(self.text(value).into_owned().into()),
            Val::Num(value) => Some(self.number(value)?),
            Val::Table(table) => self.table(table.into())?,
            _ => return Err(self.unfit(value.type_name())),
        };
        self.path.pop();
        Ok(json)
    }

    fn number(&self, value: f64) -> Result<Json> {
        if let Some(exact) = vm::written_as(value) {
            return Ok(exact.into());
        }
        // Past 2^53, Go writes the fewest digits that identify the float, and then zeros.
        match number::as_int(value).filter(|whole| whole.unsigned_abs() <= 1 << 53) {
            Some(whole) => Ok(whole.into()),
            None => Number::from_f64(value)
                .map(Json::from)
                .ok_or_else(|| self.unfit(&number::to_text(value))),
        }
    }

    fn table(&mut self, table: Table) -> Result<Option<Json>> {
        let source = table.source(self.lua);
        let source = source.as_deref();
        if let Some(source) = source.filter(|_| table.is_unread(self.lua)) {
            return match self.arguments {
                Some(_) => Ok(Some(source.clone())),
                None => self.unread_record(source, self.is_at_struct()),
            };
        }
        let source = source.filter(|_| self.arguments.is_some());
        if self.path.iter().any(|(outer, _)| *outer == table) {
            return Err(self.unfit("recursively nested tables"));
        }
        if self.path.len() >= MAX_DEPTH {
            return Err(Error::new(format_args!(
                "its tables are nested more than {MAX_DEPTH} deep"
            )));
        }
        let entries = table.entries(self.lua);
        let all_keys = |test: fn(&Val) -> bool| entries.iter().all(|(key, _)| test(key));
        if entries.is_empty() {
            Ok(self.empty(source))
        } else if all_keys(|key| matches!(key, Val::Str(_))) {
            self.map(table, source, entries).map(Some)
        } else if all_keys(|key| matches!(key, Val::Num(_))) {
            self.list(table, source, entries).map(Some)
        } else {
            Err(self.unfit("mixed or invalid key types"))
        }
    }

    /// A part of a record that the script has not looked into, which so need not become tables.
    /// It can hold nothing unfit, so the fields that nobody reads are passed over.
    fn unread_record(&mut self, value: &Json, is_struct: bool) -> Result<Option<Json>> {
        Ok(Some(match value {
            _ if is_blank(value) => return Ok(None),
            Json::Array(items) => {
                let items = items.iter().map(|item| self.unread_record(item, true));
                items.filter_map(Result::transpose).collect::<Result<_>>()?
            }
            Json::Object(map) => {
                let mut fields = Vec::new();
                for (key, value) in map.iter() {
                    let known = if is_struct {
                        records::field_named(key)
                    } else {
                        Some(key)
                    };
                    let Some(key) = known else { continue };
                    let value = self.unread_record(value, !records::is_map(key))?;
                    fields.extend(value.map(|value| (key, value)));
                }
                Object::from_iter(fields).into()
            }
            Json::Number(number) => self.number(vm::float_of(number))?,
            plain => plain.clone(),
        }))
    }

    fn map(
        &mut self,
        table: Table,
        source: Option<&Json>,
        entries: Vec<(Val, Val)>,
    ) -> Result<Json> {
        // The script never saw the nulls. Of two equal keys, the later counts.
        let came_in = source
            .and_then(Json::as_object)
            .into_iter()
            .flat_map(Object::iter);
        let nulls = came_in.filter(|(_, value)| matches!(value, Json::Null));
        let mut fields: Vec<(Text, Json)> =
            nulls.map(|(key, _)| (key.into(), Json::Null)).collect();
        fields.reserve(entries.len());
        let is_struct = self.is_at_struct();
        for (key, value) in entries {
            if let Some(value) = self.child(table, key, value)? {
                let key = self.text(key);
                let known = is_struct.then(|| records::field_named(&key)).flatten();
                fields.push((known.unwrap_or(&key).into(), value));
            }
        }
        Ok(Object::from_iter(fields).into())
    }

    fn list(
        &mut self,
        table: Table,
        source: Option<&Json>,
        entries: Vec<(Val, Val)>,
    ) -> Result<Json> {
        let mut items = Vec::with_capacity(entries.len());
        for (slot, (key, value)) in (1..).zip(entries) {
            if key != Val::Num(slot.into()) {
                return Err(self.unfit("sparse array"));
            }
            items.extend(self.child(table, key, value)?);
        }
        // A list keeps its nulls only while nothing else in it has changed.
        let came_in = source.and_then(Json::as_array).unwrap_or_default();
        let seen = came_in.iter().filter(|item| !matches!(item, Json::Null));
        let has_nulls = seen.clone().count() < came_in.len();
        Ok(if has_nulls && seen.eq(&items) {
            source.into()
        } else {
            items.into()
        })
    }

    fn empty(&self, source: Option<&Json>) -> Option<Json> {
        let came_so = source.filter(|source| is_blank(source));
        came_so.cloned().or_else(|| {
            let keys = self
                .path
                .iter()
                .filter(|(_, key)| matches!(key, Val::Str(_)));
            let keys: Vec<_> = keys.map(|(_, key)| self.text(*key)).collect();
            let arguments = self.arguments?;
            let had = |empty: &Json| {
                arguments
                    .iter()
                    .any(|argument| holds(argument, &keys, empty))
            };
            [object! {}, Vec::<Json>::new().into()]
                .into_iter()
                .find(had)
        })
    }

    /// Whether the keys of the table at hand are those of a Go struct.
    fn is_at_struct(&self) -> bool {
        let is_map = |(_, key): &(Table, Val)| records::is_map(&self.text(*key));
        self.arguments.is_none() && !self.path.last().is_some_and(is_map)
    }

    fn text(&self, value: Val) -> Cow<'_, str> {
        match vm::display(self.lua, value) {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }

    #[cold]
    fn unfit(&self, what: &str) -> Error {
        let mut place = String::new();
        for (_, key) in &self.path {
            _ = match key {
                Val::Str(_) => write!(place, ".{}", self.text(*key)),
                _ => write!(place, "[{}]", self.text(*key)),
            };
        }
        match place.trim_start_matches('.') {
            "" => Error::new(format_args!("cannot encode {what} to JSON")),
            place => Error::new(format_args!("cannot encode {what} to JSON, at {place}")),
        }
    }
}

/// Whether a script sees a value as nil or as an empty table.
fn is_blank(value: &Json) -> bool {
    let is_null = |value: &Json| matches!(value, Json::Null);
    match value {
        Json::Object(map) => map.iter().all(|(_, value)| is_null(value)),
        Json::Array(items) => items.iter().all(is_null),
        other => is_null(other),
    }
}

/// Whether an empty map or list is at the end of these keys, through any item of a list.
fn holds(value: &Json, keys: &[Cow<str>], empty: &Json) -> bool {
    match (value, keys) {
        (_, []) if value == empty => true,
        (Json::Array(items), _) => items.iter().any(|item| holds(item, keys, empty)),
        (Json::Object(map), [key, rest @ ..]) => {
            map.get(key).is_some_and(|value| holds(value, rest, empty))
        }
        _ => false,
    }
}
