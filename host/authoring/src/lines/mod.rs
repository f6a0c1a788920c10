//! Trades a compiler's debugging information for the author's own [`Lines`].

mod dwarf;
mod go;

use anyhow::Result;
use wasm_encoder::RawSection;
use wasmada_sandbox::Lines;
use wasmparser::{FunctionBody, Parser, Payload, TypeRef};

/// Where the compiler put the lines.
pub(super) enum DebugInfo {
    /// In DWARF. The author's files are those below this folder.
    Dwarf(String),
    /// In Go's own table. The author's files are those of the module with this path.
    Go(String),
}

/// The parts of a core module that tell of its lines.
#[derive(Default)]
struct Parts<'a> {
    /// The index of the first function that has a body.
    first: u32,
    bodies: Vec<FunctionBody<'a>>,
    /// Where the code section's contents begin.
    code: usize,
    data: Vec<wasmparser::Data<'a>>,
    custom: Vec<(&'a str, &'a [u8])>,
}

/// The module without names and debugging sections, and with its lines.
pub(super) fn embed(core: &[u8], source: &DebugInfo) -> Result<Vec<u8>> {
    let (mut parts, mut stripped) = (Parts::default(), wasm_encoder::Module::new());
    for payload in Parser::new(0).parse_all(core) {
        let payload = payload?;
        let section = payload.as_section();
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    parts.first += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionStart { range, .. } => parts.code = range.start,
            Payload::CodeSectionEntry(body) => parts.bodies.push(body),
            Payload::DataSection(data) => {
                parts.data = data.into_iter().collect::<Result<_, _>>()?
            }
            Payload::CustomSection(own) if !own.name().starts_with("component-type") => {
                parts.custom.push((own.name(), own.data()));
                continue;
            }
            _ => {}
        }
        if let Some((id, range)) = section {
            let data = &core[range];
            stripped.section(&RawSection { id, data });
        }
    }
    let lines: Result<Lines> = match source {
        DebugInfo::Dwarf(folder) => dwarf::read(&parts, folder),
        DebugInfo::Go(module) => go::read(&parts, module),
    };
    let mut stripped = stripped.finish();
    match lines {
        Ok(lines) => lines.append_to(&mut stripped),
        Err(error) => tracing::warn!("a timeout or a trap will not name its line: {error:#}"),
    }
    Ok(stripped)
}
