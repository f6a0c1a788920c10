//! `goto` and labels, which Karmada's VM has and Lua 5.1 has not.
//!
//! [`mark`] writes each as an assignment to a global that names the label, so that rilua
//! compiles the script. [`link`] then finds those assignments, and makes jumps of them.

use std::collections::HashMap;

use rilua::LuaResult;
use rilua::compiler::token::Token;
use rilua::vm::instructions::{Instruction, OpCode};
use rilua::vm::proto::Proto;

use super::chunk::syntax_error;

const GOTO: &str = "__wasmada_goto_";
const LABEL: &str = "__wasmada_label_";

enum Word {
    Goto(String),
    Label(String),
    Other(Token),
}

/// A goto or a label.
struct Place<'a> {
    name: &'a str,
    word: usize,
    /// How many `local` statements of the block are in force there.
    locals: usize,
}

#[derive(Default)]
struct Block<'a> {
    is_function: bool,
    locals: usize,
    labels: Vec<Place<'a>>,
    gotos: Vec<Place<'a>>,
}

/// The script with marks in place of its gotos and labels.
pub(super) fn mark(tokens: &[(Token, u32)]) -> LuaResult<Vec<(Token, u32)>> {
    let words = read(tokens);
    let targets = resolve(&words)?;
    let assignment = |name| vec![Token::Name(name), Token::Char(b'='), Token::False];
    let mut marked = Vec::new();
    for (index, (word, line)) in words.into_iter().enumerate() {
        let tokens = match word {
            Word::Label(_) => assignment(format!("{LABEL}{index}")),
            // One has no target only in an unclosed block, which the compiler will report.
            Word::Goto(_) => assignment(format!("{GOTO}{}", targets.get(&index).unwrap_or(&0))),
            Word::Other(token) => vec![token],
        };
        marked.extend(tokens.into_iter().map(|token| (token, line)));
    }
    Ok(marked)
}

fn read(mut rest: &[(Token, u32)]) -> Vec<(Word, u32)> {
    use Token::{Char, Name};
    let mut words = Vec::new();
    while let [(first, line), ..] = rest {
        let ahead: Vec<_> = rest.iter().take(5).map(|(token, _)| token).collect();
        let (word, length) = match ahead[..] {
            [Char(b':'), Char(b':'), Name(name), Char(b':'), Char(b':')] => {
                (Word::Label(name.clone()), 5)
            }
            [Name(goto), Name(name), ..] if goto == "goto" => (Word::Goto(name.clone()), 2),
            _ => (Word::Other(first.clone()), 1),
        };
        words.push((word, *line));
        rest = &rest[length..];
    }
    words
}

/// For the position of each goto, that of its label.
fn resolve(words: &[(Word, u32)]) -> LuaResult<HashMap<usize, usize>> {
    use Token::{Do, Else, ElseIf, End, Eos, Function, Local, Repeat, Then, Until};
    let fail = |word: usize, problem: String| Err(syntax_error(words[word].1, problem));
    let opened = |is_function| Block {
        is_function,
        ..Block::default()
    };
    let (mut blocks, mut targets) = (vec![opened(true)], HashMap::new());

    for (word, (found, _)) in words.iter().enumerate() {
        let Some(block) = blocks.last_mut() else {
            break;
        };
        let locals = block.locals;
        match found {
            Word::Goto(name) => block.gotos.push(Place { name, word, locals }),
            Word::Label(name) if block.labels.iter().any(|label| label.name == name) => {
                return fail(word, format!("label '{name}' is already defined"));
            }
            Word::Label(name) => {
                let locals = if ends_block(&words[word..]) {
                    0
                } else {
                    locals
                };
                block.labels.push(Place { name, word, locals });
            }
            Word::Other(Local) => block.locals += 1,
            Word::Other(token @ (Do | Then | Repeat | Function)) => {
                blocks.push(opened(*token == Function));
            }
            Word::Other(token @ (End | Until | Else | ElseIf | Eos)) => {
                let block = std::mem::take(block);
                blocks.pop();
                for Place { name, word, locals } in block.gotos {
                    let label = block.labels.iter().find(|label| label.name == name);
                    match (label, blocks.last_mut()) {
                        (Some(label), _) if label.locals > locals => {
                            return fail(
                                word,
                                format!("goto {name} jumps into the scope of a local"),
                            );
                        }
                        (Some(label), _) => _ = targets.insert(word, label.word),
                        (None, Some(outer)) if !block.is_function => {
                            let locals = outer.locals;
                            outer.gotos.push(Place { name, word, locals });
                        }
                        (None, _) => {
                            return fail(word, format!("no visible label '{name}' for goto"));
                        }
                    }
                }
                blocks.extend((*token == Else).then(|| opened(false)));
            }
            Word::Other(_) => {}
        }
    }
    Ok(targets)
}

/// A label with no statement after it is outside the scope of its block's locals.
fn ends_block(rest: &[(Word, u32)]) -> bool {
    use Token::{Char, Else, ElseIf, End, Eos};
    let mut rest = rest.iter().map(|(word, _)| word);
    let next = rest.find(|word| !matches!(word, Word::Label(_) | Word::Other(Char(b';'))));
    matches!(next, Some(Word::Other(End | Else | ElseIf | Eos)))
}

/// A mark is two instructions: one loads the first free register, and one stores it.
pub(super) fn link(proto: &mut Proto) {
    let marks = |prefix: &str| -> Vec<(usize, &[u8])> {
        let label_at = |(pc, raw): (usize, &u32)| {
            let store = Instruction::from_raw(*raw);
            let stored = (store.opcode() == OpCode::SetGlobal).then(|| store.bx())?;
            let (_, name) = proto
                .string_pool
                .iter()
                .find(|(index, _)| *index == stored)?;
            Some((pc - 1, name.strip_prefix(prefix.as_bytes())?))
        };
        proto.code.iter().enumerate().filter_map(label_at).collect()
    };
    let (labels, gotos) = (marks(LABEL), marks(GOTO));
    let jump = |distance: i32| Instruction::a_sbx(OpCode::Jmp, 0, distance).raw();
    for (pc, label) in labels {
        // Closures must let go of the locals of each block that a goto has left.
        let first_free = Instruction::from_raw(proto.code[pc]).a();
        proto.code[pc] = Instruction::abc(OpCode::Close, first_free, 0, 0).raw();
        proto.code[pc + 1] = jump(0);
        for (from, _) in gotos.iter().filter(|(_, target)| *target == label) {
            proto.code[from + 1] = jump(pc as i32 - (*from as i32 + 2));
        }
    }
}
