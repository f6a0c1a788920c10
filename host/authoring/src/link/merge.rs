//! Makes one core module of several that import from each other.

use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::{Context, Result};
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{self as encode, ExportKind, Instruction};
use wasmparser::{Operator, Parser, Payload};

/// Where one of a module's imports comes from.
pub(super) enum Provider<'a> {
    /// An export of an earlier module.
    Export(usize, &'a str),
    /// The merged module imports it from `""`, under the count of those before it.
    Outside,
}

/// The name under which the merged module has a part's export.
pub(super) fn export_name(part: usize, name: &str) -> String {
    format!("{part}:{name}")
}

/// Merges modules that have no start function, in the order in which they were instantiated.
pub(super) fn merge(parts: &[(&[u8], Vec<Provider>)]) -> Result<Vec<u8>> {
    let mut all = Merged::default();
    // Imports take the first indices, so they are counted before anything is defined.
    for (wasm, providers) in parts {
        for (import, provider) in super::imports(wasm)?.iter().zip(providers) {
            all.defined[super::kind_of(import) as usize] +=
                u32::from(matches!(provider, Provider::Outside));
        }
    }
    for (part, (wasm, providers)) in parts.iter().enumerate() {
        all.add(part, wasm, providers)?;
    }
    let mut module = encode::Module::new();
    module
        .section(&all.types)
        .section(&all.imports)
        .section(&all.functions);
    module.section(&all.tables).section(&all.memories);
    if !all.tags.is_empty() {
        module.section(&all.tags);
    }
    module
        .section(&all.globals)
        .section(&all.exports)
        .section(&all.elements);
    if all.counts_data {
        module.section(&encode::DataCountSection {
            count: all.data.len(),
        });
    }
    module.section(&all.code).section(&all.data);
    Ok(module.finish())
}

#[derive(Default)]
struct Merged {
    types: encode::TypeSection,
    imports: encode::ImportSection,
    functions: encode::FunctionSection,
    tables: encode::TableSection,
    memories: encode::MemorySection,
    tags: encode::TagSection,
    globals: encode::GlobalSection,
    exports: encode::ExportSection,
    elements: encode::ElementSection,
    code: encode::CodeSection,
    data: encode::DataSection,
    counts_data: bool,
    type_count: u32,
    /// The next index of an import and of a definition, by [`ExportKind`].
    imported: [u32; 5],
    defined: [u32; 5],
    exported: HashMap<String, u32>,
    indices: Indices,
}

/// The new indices of the part at hand.
#[derive(Default)]
struct Indices {
    by_kind: [Vec<u32>; 5],
    first_type: u32,
    first_element: u32,
    first_data: u32,
    /// The immutable globals of all parts. With these written in, a segment has a fixed place.
    constants: HashMap<u32, i32>,
}

impl Merged {
    fn add(&mut self, part: usize, wasm: &[u8], providers: &[Provider]) -> Result<()> {
        self.indices = Indices {
            by_kind: Default::default(),
            first_type: self.type_count,
            first_element: self.elements.len(),
            first_data: self.data.len(),
            constants: std::mem::take(&mut self.indices.constants),
        };
        for (import, provider) in super::imports(wasm)?.iter().zip(providers) {
            let kind = super::kind_of(import) as usize;
            let index = match provider {
                Provider::Export(part, name) => {
                    let found = self.exported.get(&export_name(*part, name));
                    *found.with_context(|| format!("no module exports {name}"))?
                }
                Provider::Outside => {
                    let (name, ty) = (
                        self.imports.len().to_string(),
                        self.indices.entity_type(import.ty)?,
                    );
                    self.imports.import("", &name, ty);
                    self.imported[kind] += 1;
                    self.imported[kind] - 1
                }
            };
            self.indices.by_kind[kind].push(index);
        }
        for payload in Parser::new(0).parse_all(wasm) {
            self.copy(part, payload?)?;
        }
        Ok(())
    }

    fn copy(&mut self, part: usize, payload: Payload) -> Result<()> {
        let (indices, defined) = (&mut self.indices, &mut self.defined);
        let mut define = |kind: ExportKind, count: u32| {
            let first = defined[kind as usize];
            defined[kind as usize] += count;
            indices.by_kind[kind as usize].extend(first..first + count);
            first
        };
        match payload {
            Payload::TypeSection(section) => {
                for group in section.clone() {
                    self.type_count += group?.types().len() as u32;
                }
                indices.parse_type_section(&mut self.types, section)?;
            }
            Payload::FunctionSection(section) => {
                define(ExportKind::Func, section.count());
                indices.parse_function_section(&mut self.functions, section)?;
            }
            Payload::TableSection(section) => {
                define(ExportKind::Table, section.count());
                indices.parse_table_section(&mut self.tables, section)?;
            }
            Payload::MemorySection(section) => {
                define(ExportKind::Memory, section.count());
                indices.parse_memory_section(&mut self.memories, section)?;
            }
            Payload::TagSection(section) => {
                define(ExportKind::Tag, section.count());
                indices.parse_tag_section(&mut self.tags, section)?;
            }
            Payload::GlobalSection(section) => {
                for (index, global) in (define(ExportKind::Global, section.count())..).zip(section)
                {
                    let global = global?;
                    let mut start = global.init_expr.get_operators_reader();
                    if let Operator::I32Const { value } = start.read()?
                        && start.is_end_then_eof()
                        && !global.ty.mutable
                    {
                        indices.constants.insert(index, value);
                    }
                    indices.parse_global(&mut self.globals, global)?;
                }
            }
            Payload::ExportSection(section) => {
                for export in section {
                    let export = export?;
                    let index = indices.external_index(export.kind, export.index)?;
                    let name = export_name(part, export.name);
                    self.exports.export(&name, export.kind.into(), index);
                    self.exported.insert(name, index);
                }
            }
            Payload::ElementSection(section) => {
                indices.parse_element_section(&mut self.elements, section)?
            }
            Payload::DataCountSection { .. } => self.counts_data = true,
            Payload::DataSection(section) => indices.parse_data_section(&mut self.data, section)?,
            Payload::CodeSectionEntry(body) => indices.parse_function_body(&mut self.code, body)?,
            _ => {}
        }
        Ok(())
    }
}

type Step<T = u32> = Result<T, reencode::Error>;

impl Indices {
    fn of(&self, kind: ExportKind, index: u32) -> Step {
        Ok(self.by_kind[kind as usize][index as usize])
    }
}

impl Reencode for Indices {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Step {
        self.of(ExportKind::Func, index)
    }

    fn table_index(&mut self, index: u32) -> Step {
        self.of(ExportKind::Table, index)
    }

    fn memory_index(&mut self, index: u32) -> Step {
        self.of(ExportKind::Memory, index)
    }

    fn global_index(&mut self, index: u32) -> Step {
        self.of(ExportKind::Global, index)
    }

    fn tag_index(&mut self, index: u32) -> Step {
        self.of(ExportKind::Tag, index)
    }

    fn type_index(&mut self, index: u32) -> Step {
        Ok(self.first_type + index)
    }

    fn element_index(&mut self, index: u32) -> Step {
        Ok(self.first_element + index)
    }

    fn data_index(&mut self, index: u32) -> Step {
        Ok(self.first_data + index)
    }

    fn instruction<'a>(&mut self, operator: Operator<'a>) -> Step<Instruction<'a>> {
        if let Operator::GlobalGet { global_index } = operator {
            let global = self.global_index(global_index)?;
            if let Some(value) = self.constants.get(&global) {
                return Ok(Instruction::I32Const(*value));
            }
        }
        reencode::utils::instruction(self, operator)
    }
}
