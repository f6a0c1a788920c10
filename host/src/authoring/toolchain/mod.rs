//! Runs each language's compiler on a project.

mod c;
mod go;
mod javascript;
mod python;
mod rust;
mod tool;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Language;

/// Where a compiler that can be told writes its module, in the project.
const OUTPUT: &str = ".wasmada/compiled.wasm";

/// Returns the file that the compiler wrote, which is a component or a core module.
pub(super) fn run(project: &Path, language: Language) -> Result<PathBuf> {
    match language {
        Language::Rust => return rust::compile(project),
        Language::Go => go::compile(project)?,
        Language::Js => javascript::compile(project)?,
        Language::Python => python::compile(project)?,
        Language::C => c::compile(project)?,
    }
    Ok(project.join(OUTPUT))
}
