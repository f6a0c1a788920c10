//! The instructions that we run in rilua's place.
//!
//! Each is replaced by one that reads a global, whose key is the original instruction as a
//! light userdata. No script can make such a key, so the read reaches the globals' `__index`,
//! which is [`on_missing_global`]. One instruction stands for one, so jumps and line numbers still hold.

use rilua::vm::debug_info::getobjname;
use rilua::vm::instructions::{Instruction, LFIELDS_PER_FLUSH, OpCode, index_k, is_k};
use rilua::{LuaError, LuaResult, Val, runtime_error};

use super::chunk::CHUNK;
use super::table::{self, Table};
use super::{Lua, bytes, instruction_at, make_room, number, string};

pub(super) fn replacement(original: Instruction, constants: &mut Vec<Val>) -> Option<Instruction> {
    use OpCode::{Concat, GetGlobal, Len, Mod, NewTable, SetList};
    matches!(original.opcode(), NewTable | SetList | Len | Concat | Mod).then(|| {
        constants.push(Val::LightUserdata(original.raw() as usize));
        Instruction::a_bx(GetGlobal, original.a(), constants.len() as u32 - 1)
    })
}

pub(super) fn on_missing_global(lua: &mut Lua) -> LuaResult<u32> {
    match lua.stack_get(lua.base + 1) {
        Val::LightUserdata(instruction) => {
            let value = run(lua, instruction)?;
            table::return_from_index(lua, value)
        }
        _ => table::on_missing_key(lua),
    }
}

/// Gives the value of the instruction's register A. The running frame is that of `__index`.
fn run(lua: &mut Lua, key: usize) -> LuaResult<Val> {
    let instruction = Instruction::from_raw(key as u32);
    let (a, b, c) = (instruction.a(), instruction.b(), instruction.c());
    match instruction.opcode() {
        OpCode::NewTable => {
            make_room(lua)?;
            // The sizes are in a floating format, which is exact up to 15.
            Ok(Table::with_room(lua, b.min(15) as usize, c.min(15) as usize).into())
        }
        OpCode::SetList => Ok(set_list(lua, a, b, c)),
        OpCode::Len => match operand(lua, b) {
            Val::Table(table) => Ok(Val::Num(Table::from(table).len(lua) as f64)),
            text @ Val::Str(_) => Ok(Val::Num(bytes(lua, text).unwrap_or_default().len() as f64)),
            _ => Err(misuse(lua, "get length of", b)),
        },
        OpCode::Concat => {
            make_room(lua)?;
            let mut joined = Vec::new();
            for register in b..=c {
                let part = bytes(lua, operand(lua, register));
                joined
                    .extend_from_slice(&part.ok_or_else(|| misuse(lua, "concatenate", register))?);
            }
            Ok(string(lua, joined))
        }
        OpCode::Mod => {
            let [dividend, divisor] = [b, c].map(|field| {
                let value = number::coerce(lua, operand(lua, field));
                value.ok_or_else(|| misuse(lua, "perform arithmetic on", field))
            });
            Ok(Val::Num(number::modulo(dividend?, divisor?)))
        }
        other => unreachable!("{other} is not trapped"),
    }
}

/// Stores a batch of a constructor's items, which are in the registers after the table's.
fn set_list(lua: &mut Lua, register: u32, count: u32, batch: u32) -> Val {
    let list = operand(lua, register);
    let table = Table::of(list).expect("the constructor made a table");
    let first = lua.call_stack[lua.ci - 1].base + register as usize + 1;
    // The results of a last call reach to the top of the stack, where this frame began.
    let end = match count {
        0 => lua.call_stack[lua.ci].func,
        _ => first + count as usize,
    };
    let stored = ((batch - 1) * LFIELDS_PER_FLUSH) as usize;
    for (offset, slot) in (first..end).enumerate() {
        table.set_item(lua, stored + offset + 1, lua.stack_get(slot));
    }
    list
}

/// A register or a constant of the trapped function.
fn operand(lua: &Lua, field: u32) -> Val {
    if is_k(field) {
        let (proto, _) = instruction_at(lua, lua.ci - 1).expect("a Lua function trapped");
        return proto.constants[index_k(field) as usize];
    }
    lua.stack_get(lua.call_stack[lua.ci - 1].base + field as usize)
}

#[cold]
fn misuse(lua: &Lua, action: &str, field: u32) -> LuaError {
    let (proto, pc) = instruction_at(lua, lua.ci - 1).expect("a Lua function trapped");
    let found = operand(lua, field).type_name();
    let what = match getobjname(proto, pc, field, &lua.gc.string_arena).filter(|_| !is_k(field)) {
        Some((kind, name)) => format!("{kind} '{name}' (a {found} value)"),
        None => format!("a {found} value"),
    };
    let (chunk, line) = (&CHUNK[1..], proto.line_info[pc]);
    runtime_error(format!("{chunk}:{line}: attempt to {action} {what}"))
}
