//! One hook's script: compiled at load, and run from its top for each call, as in Karmada.

use std::cell::RefCell;
use std::fmt::Display;
use std::rc::Rc;

use rilua::{LuaError, Val};
use wasmada_sdk::{Error, Json, Result, Text, bail};

use crate::vm::{self, Lua, Table};
use crate::{library, results};

pub struct Script {
    lua: Rc<RefCell<Lua>>,
    source: Text,
    chunk: Val,
    function: &'static str,
    /// How a message names the script.
    name: String,
}

/// A VM with Karmada's functions. Making one ends the use of any other.
pub fn new_vm() -> Rc<RefCell<Lua>> {
    let mut lua = vm::new();
    library::open(&mut lua);
    Rc::new(RefCell::new(lua))
}

impl Script {
    pub fn compile(
        lua: &Rc<RefCell<Lua>>,
        key: &str,
        function: &'static str,
        customization: Option<&str>,
        source: &Text,
    ) -> Result<Self> {
        let name = match customization {
            Some(customization) => format!("customization {customization}: {key} ({function})"),
            None => format!("{key} ({function})"),
        };
        Self::new(lua.clone(), source.clone(), function, name)
    }

    fn new(
        lua: Rc<RefCell<Lua>>,
        source: Text,
        function: &'static str,
        name: String,
    ) -> Result<Self> {
        let chunk = vm::compile(&mut lua.borrow_mut(), &source).map_err(|error| match error {
            LuaError::Syntax(error) => located(
                &name,
                Some(error.line),
                format_args!("syntax error: {}", error.message),
            ),
            other => located(&name, None, other),
        })?;
        Ok(Self {
            lua,
            source,
            chunk,
            function,
            name,
        })
    }

    /// Calls a function whose one argument is an object.
    pub fn ask<T, const RESULTS: usize>(
        &self,
        object: &Json,
        read: fn(&mut Lua, [Val; RESULTS]) -> Result<T>,
    ) -> Result<T> {
        self.call(|lua| [vm::from_json(lua, object)], read)
    }

    /// Calls a function that returns a document. Neighbours above 2^53 round to one float, so if
    /// the document has such a float, a second run with a float for each shows which went where.
    pub fn write<const ARGUMENTS: usize>(
        &self,
        arguments: impl Fn(&mut Lua) -> [Val; ARGUMENTS],
        read: impl Fn(&mut Lua, [Val; 1]) -> Result<Json>,
    ) -> Result<Json> {
        let rounded = self.call(&arguments, &read)?;
        if !vm::part_neighbours() {
            return Ok(rounded);
        }
        // In a new VM, which has nothing that the first run set.
        let anew = Self::new(
            new_vm(),
            self.source.clone(),
            self.function,
            self.name.clone(),
        )?;
        let exact = anew.call(arguments, read)?;
        if !results::round_alike(&rounded, &exact) {
            bail!(
                "{}: its result depends on integers above 2^53 that Lua cannot tell apart",
                self.name
            );
        }
        Ok(exact)
    }

    fn call<T, const ARGUMENTS: usize, const RESULTS: usize>(
        &self,
        arguments: impl FnOnce(&mut Lua) -> [Val; ARGUMENTS],
        read: impl FnOnce(&mut Lua, [Val; RESULTS]) -> Result<T>,
    ) -> Result<T> {
        let (lua, name) = (&mut *self.lua.borrow_mut(), &self.name);
        let [] = vm::call(lua, self.chunk, &[]).map_err(|error| self.failure(lua, &error))?;
        let function = Table::from(lua.global).field(lua, self.function);
        if !matches!(function, Val::Function(_)) {
            bail!(
                "{name}: the script defines no global function {}",
                self.function
            );
        }
        let arguments = arguments(lua);
        let results =
            vm::call(lua, function, &arguments).map_err(|error| self.failure(lua, &error))?;
        read(lua, results).map_err(|error| located(name, None, error))
    }

    fn failure(&self, lua: &Lua, error: &LuaError) -> Error {
        let message = error.to_string();
        match vm::split_line(&message) {
            Some((line, message)) => located(&self.name, Some(line), message),
            // A failed call leaves its frames on the stack.
            None => located(&self.name, vm::current_line(lua), message),
        }
    }
}

fn located(name: &str, line: Option<u32>, problem: impl Display) -> Error {
    match line {
        Some(line) => Error::new(format_args!("{name}, line {line}: {problem}")),
        None => Error::new(format_args!("{name}: {problem}")),
    }
}
