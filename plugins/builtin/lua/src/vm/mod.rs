//! rilua, made to behave as Karmada's VM does.
//!
//! Karmada lets no script see or set a metatable, so they are ours to use: [`table`] keeps
//! keys in order with them, and reads JSON only where a script looks. What no metamethod
//! reaches is changed in the bytecode, by [`compile`], to run in [`traps`].

mod chunk;
mod compile;
mod goto;
pub mod number;
mod rounding;
mod shape;
mod table;
mod tokens;
mod traps;

use std::borrow::Cow;

use rilua::vm::closure::{Closure, RustClosure};
use rilua::vm::proto::Proto;
use rilua::{LuaResult, RustFn, Val};

pub use chunk::split_line;
pub use compile::compile;
pub use rilua::vm::state::LuaState as Lua;
pub use rounding::{float_of, part_neighbours, written_as};
pub use table::{Table, from_json};

/// A collection dirties every page of the heap, so an ordinary call must end before the first.
const GARBAGE_ALLOWED: usize = 1 << 20;

pub fn new() -> Lua {
    let mut lua = Lua::new();
    lua.gc.gc_state.gc_threshold = GARBAGE_ALLOWED;
    // Nobody waits on a pause, so each collection runs to its end.
    lua.gc.gc_state.gc_stepmul = 0;
    table::install(&mut lua, traps::on_missing_global);
    lua
}

/// Collects garbage if there is much. Every value still needed must be on the Lua stack.
pub fn make_room(lua: &mut Lua) -> LuaResult<()> {
    lua.gc_check()?;
    // Any collection leaves an estimate, which sets the next threshold. It still counts the text
    // of the strings that were freed, so the garbage allowed would double each time.
    if std::mem::take(&mut lua.gc.gc_state.estimate) > 0 {
        let strings = lua.gc.string_arena.iter();
        let text: usize = strings.map(|(_, string, _)| string.len()).sum();
        let live = lua.gc.estimate_memory() + text;
        lua.gc.gc_state.total_bytes = live;
        lua.gc.gc_state.gc_threshold = GARBAGE_ALLOWED.max(2 * live);
    }
    Ok(())
}

/// Keeps a value from the collector for good.
fn keep(lua: &mut Lua, value: Val) {
    let registry = lua
        .gc
        .tables
        .get_mut(lua.registry)
        .expect("the registry is a root");
    let kept = registry.raw_set(value, Val::Bool(true), &lua.gc.string_arena);
    kept.expect("the value can be a key");
}

pub fn call<const RESULTS: usize>(
    lua: &mut Lua,
    function: Val,
    arguments: &[Val],
) -> LuaResult<[Val; RESULTS]> {
    let bottom = lua.top;
    lua.push(function);
    arguments.iter().for_each(|argument| lua.push(*argument));
    lua.call_function(bottom, RESULTS as i32)?;
    lua.top = bottom;
    Ok(std::array::from_fn(|index| lua.stack_get(bottom + index)))
}

pub fn function(lua: &mut Lua, body: RustFn, upvalues: &[Val]) -> Val {
    let mut closure = RustClosure::new(body, "");
    closure.upvalues = upvalues.into();
    Val::Function(lua.gc.alloc_closure(Closure::Rust(closure)))
}

/// One of the values that the running Rust function was made with.
pub fn upvalue(lua: &Lua, index: usize) -> Val {
    let running = closure_at(lua, lua.ci).and_then(Closure::as_rust);
    running.expect("a Rust function is running").upvalues[index]
}

pub fn string(lua: &mut Lua, bytes: impl AsRef<[u8]>) -> Val {
    Val::Str(lua.gc.intern_string(bytes.as_ref()))
}

/// A string, or a number as a string.
pub fn bytes(lua: &Lua, value: Val) -> Option<Cow<'_, [u8]>> {
    match value {
        Val::Str(text) => Some(lua.gc.string_arena.get(text)?.data().into()),
        Val::Num(value) => Some(number::to_text(value).into_bytes().into()),
        _ => None,
    }
}

/// Any value, as `tostring` gives it.
pub fn display(lua: &Lua, value: Val) -> Cow<'_, [u8]> {
    bytes(lua, value).unwrap_or_else(|| value.to_string().into_bytes().into())
}

/// The line that the innermost Lua function has reached.
pub fn current_line(lua: &Lua) -> Option<u32> {
    let (proto, pc) = (0..=lua.ci)
        .rev()
        .find_map(|frame| instruction_at(lua, frame))?;
    proto.line_info.get(pc).copied()
}

fn instruction_at(lua: &Lua, frame: usize) -> Option<(&Proto, usize)> {
    let proto = &closure_at(lua, frame)?.as_lua()?.proto;
    Some((proto, lua.call_stack[frame].saved_pc.saturating_sub(1)))
}

fn closure_at(lua: &Lua, frame: usize) -> Option<&Closure> {
    match lua.stack_get(lua.call_stack[frame].func) {
        Val::Function(closure) => lua.gc.closures.get(closure),
        _ => None,
    }
}
