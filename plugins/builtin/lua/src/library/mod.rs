//! The functions that a script can call. They are Karmada's, with its departures from Lua 5.1.

mod arguments;
mod base;
mod format;
mod kube;
mod math;
mod os;
mod string;
mod table;

use rilua::{LuaResult, RustFn, Val, runtime_error};

use crate::vm::{self, Lua, Table};
use arguments::Arguments;

type Functions = &'static [(&'static str, RustFn)];

/// How many values a function has left on the stack.
type Returned = LuaResult<u32>;

pub fn open(lua: &mut Lua) {
    let globals = Table::from(lua.global);
    base::open(lua, globals);
    let modules = [
        ("_G", globals),
        ("math", math::open(lua)),
        ("os", module(lua, os::FUNCTIONS)),
        ("string", string::open(lua)),
        ("table", module(lua, table::FUNCTIONS)),
    ];
    let [package, loaded, preload] = [(); 3].map(|()| Table::with_room(lua, 0, 0));
    for (name, module) in modules {
        globals.set_field(lua, name, module.into());
        loaded.set_field(lua, name, module.into());
    }
    let kube = module(lua, kube::FUNCTIONS);
    loaded.set_field(lua, "kube", kube.into());
    package.set_field(lua, "loaded", loaded.into());
    package.set_field(lua, "preload", preload.into());
    withhold(lua, package, "loadlib");
    globals.set_field(lua, "package", package.into());
    let require = vm::function(lua, require, &[loaded.into(), preload.into()]);
    globals.set_field(lua, "require", require);
}

fn require(lua: &mut Lua) -> Returned {
    let [loaded, preload] =
        [0, 1].map(|index| Table::of(vm::upvalue(lua, index)).expect("set by `open`"));
    let name = lua.text(1)?;
    let (key, mut module) = (vm::string(lua, &name), loaded.field(lua, &name));
    if !module.is_truthy() {
        let loader @ Val::Function(_) = preload.get(lua, key) else {
            return Err(runtime_error(format!(
                "module {name} not found; there is only kube"
            )));
        };
        [module] = vm::call(lua, loader, &[key])?;
        module = if module.is_nil() {
            Val::Bool(true)
        } else {
            module
        };
        loaded.set_field(lua, &name, module);
    }
    lua.give([module])
}

fn module(lua: &mut Lua, functions: Functions) -> Table {
    let module = Table::with_room(lua, 0, functions.len());
    define(lua, module, functions);
    module
}

fn define(lua: &mut Lua, module: Table, functions: Functions) {
    for (name, body) in functions {
        let function = vm::function(lua, *body, &[]);
        module.set_field(lua, name, function);
    }
}

/// Defines a function that only fails, as it does in Karmada.
fn withhold(lua: &mut Lua, module: Table, name: &str) {
    fn refuse(lua: &mut Lua) -> Returned {
        let name = vm::display(lua, vm::upvalue(lua, 0));
        let name = name.escape_ascii();
        Err(runtime_error(format!(
            "function {name} is not supported, here or in Karmada"
        )))
    }
    let key = vm::string(lua, name);
    let function = vm::function(lua, refuse, &[key]);
    module.set(lua, key, function);
}
