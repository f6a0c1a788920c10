//! From a script's text to a function.

use rilua::vm::closure::{Closure, LuaClosure};
use rilua::vm::instructions::{Instruction, OpCode};
use rilua::vm::proto::Proto;
use rilua::{LuaResult, ProtoRef, Val};

use super::chunk::{CHUNK, syntax_error};
use super::{Lua, goto, tokens, traps};

pub fn compile(lua: &mut Lua, source: &str) -> LuaResult<Val> {
    let mut tokens = tokens::hide_constants(&tokens::read(source.trim_start_matches('\u{feff}'))?);
    tokens::drop_empty_statements(&mut tokens);
    let text = tokens::write(&goto::mark(&tokens)?);
    let mut proto = rilua::compiler::compile(text.as_bytes(), CHUNK)?;
    adapt(lua, ProtoRef::make_mut(&mut proto))?;
    let closure = Closure::Lua(LuaClosure::new(proto, lua.global));
    let chunk = Val::Function(lua.gc.alloc_closure(closure));
    super::keep(lua, chunk);
    Ok(chunk)
}

fn adapt(lua: &mut Lua, proto: &mut Proto) -> LuaResult<()> {
    for pc in 0..proto.code.len() {
        let instruction = Instruction::from_raw(proto.code[pc]);
        if instruction.opcode() == OpCode::SetList && instruction.c() == 0 {
            // The next word would be an operand, and no instruction.
            let problem = "a table constructor may list at most 25550 items";
            return Err(syntax_error(proto.line_info[pc], problem.into()));
        }
        if let Some(trap) = traps::replacement(instruction, &mut proto.constants) {
            proto.code[pc] = trap.raw();
        }
    }
    goto::link(proto);
    for (index, text) in std::mem::take(&mut proto.string_pool) {
        proto.constants[index as usize] = super::string(lua, text);
    }
    let mut children = proto.protos.iter_mut();
    children.try_for_each(|child| adapt(lua, ProtoRef::make_mut(child)))
}
