//! The arguments and results of the running function. Arguments count from 1.

use std::borrow::Cow;

use rilua::{LuaResult, Val};

use super::Returned;
use crate::vm::{self, Lua, Table, number};

pub trait Arguments {
    fn count(&self) -> usize;
    /// Nil if it is missing.
    fn argument(&self, position: usize) -> Val;
    fn any(&self, position: usize) -> LuaResult<Val>;
    fn table(&self, position: usize) -> LuaResult<Table>;
    fn bytes(&self, position: usize) -> LuaResult<Cow<'_, [u8]>>;
    fn text(&self, position: usize) -> LuaResult<String>;
    fn float(&self, position: usize) -> LuaResult<f64>;
    fn int(&self, position: usize) -> LuaResult<i64>;
    fn int_or(&self, position: usize, default: i64) -> LuaResult<i64>;
    fn give(&mut self, results: impl IntoIterator<Item = Val>) -> Returned;
    fn give_number(&mut self, result: f64) -> Returned;
    fn give_string(&mut self, result: impl AsRef<[u8]>) -> Returned;
}

impl Arguments for Lua {
    fn count(&self) -> usize {
        self.top - self.base
    }

    fn argument(&self, position: usize) -> Val {
        match position <= self.count() {
            true => self.stack_get(self.base + position - 1),
            false => Val::Nil,
        }
    }

    fn any(&self, position: usize) -> LuaResult<Val> {
        let given = (position <= self.count()).then(|| self.argument(position));
        given.ok_or_else(|| self.arg_error(position, "value expected"))
    }

    fn table(&self, position: usize) -> LuaResult<Table> {
        Table::of(self.argument(position)).ok_or_else(|| self.type_error(position, "table"))
    }

    fn bytes(&self, position: usize) -> LuaResult<Cow<'_, [u8]>> {
        vm::bytes(self, self.argument(position)).ok_or_else(|| self.type_error(position, "string"))
    }

    fn text(&self, position: usize) -> LuaResult<String> {
        Ok(String::from_utf8_lossy(&self.bytes(position)?).into_owned())
    }

    fn float(&self, position: usize) -> LuaResult<f64> {
        number::coerce(self, self.argument(position))
            .ok_or_else(|| self.type_error(position, "number"))
    }

    /// Karmada takes no string for an integer.
    fn int(&self, position: usize) -> LuaResult<i64> {
        let given = self.argument(position).as_number().map(number::to_int);
        given.ok_or_else(|| self.type_error(position, "number"))
    }

    fn int_or(&self, position: usize, default: i64) -> LuaResult<i64> {
        match self.argument(position) {
            Val::Nil => Ok(default),
            _ => self.int(position),
        }
    }

    fn give(&mut self, results: impl IntoIterator<Item = Val>) -> Returned {
        Ok(results.into_iter().map(|result| self.push(result)).count() as u32)
    }

    fn give_number(&mut self, result: f64) -> Returned {
        self.give([Val::Num(result)])
    }

    fn give_string(&mut self, result: impl AsRef<[u8]>) -> Returned {
        vm::make_room(self)?;
        let result = vm::string(self, result);
        self.give([result])
    }
}
