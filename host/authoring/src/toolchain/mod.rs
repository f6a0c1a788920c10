//! Runs each language's compiler on a project.

mod c;
mod go;
mod javascript;
mod python;
mod rust;
mod tool;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Language, lines};

/// Where a compiler that can be told writes its module, in the project.
const OUTPUT: &str = ".wasmada/compiled.wasm";

/// What a compiler wrote.
pub(super) enum Output {
    /// A component of shared libraries.
    Libraries(PathBuf),
    /// A core module as a rule, and where it has its lines.
    Compiled(PathBuf, lines::DebugInfo),
}

pub(super) fn run(project: &Path, language: Language) -> Result<Output> {
    let (file, dwarf) = (
        project.join(OUTPUT),
        lines::DebugInfo::Dwarf(project.display().to_string()),
    );
    Ok(match language {
        Language::Rust => Output::Compiled(rust::compile(project)?, dwarf),
        Language::Go => Output::Compiled(file, lines::DebugInfo::Go(go::compile(project)?)),
        Language::C => c::compile(project).map(|()| Output::Compiled(file, dwarf))?,
        Language::Js => javascript::compile(project).map(|()| Output::Libraries(file))?,
        Language::Python => python::compile(project).map(|()| Output::Libraries(file))?,
    })
}
