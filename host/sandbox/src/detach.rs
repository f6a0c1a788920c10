//! Splits a component into its code and its memory.
//!
//! Snapshots of one module under different configs differ only in what their memories
//! hold. Apart, the code is the same bytes each time, so a hundred Lua plugins share one
//! compiled VM, and a changed config compiles nothing. The memory becomes a core module
//! with no code, which the component imports and instantiates first. Each of the
//! component's own modules then imports from it the memories that it used to define.

use std::collections::HashSet;
use std::convert::Infallible;

use anyhow::{Result, ensure};
use wasm_encoder::reencode::{self, Reencode, ReencodeComponent, RoundtripReencoder};
use wasm_encoder::{self as encode, RawSection, SectionId};
use wasmparser::{Instance, Parser, Payload};

use crate::pages::Pages;

/// The name under which the code imports its memory.
pub(crate) const IMPORT: &str = "wasmada-snapshot";
/// The index of the core instance that has the memories, each exported under its number.
pub(crate) const INSTANCE: u32 = 0;

/// Takes apart a component that Wizer wrote, in which all modules are at the top level, and all
/// memories are empty.
pub(crate) fn split(snapshot: &[u8]) -> Result<(Vec<u8>, Memories)> {
    let (mut modules, mut instantiated) = (Vec::new(), HashSet::new());
    for payload in Parser::new(0).parse_all(snapshot) {
        match payload? {
            Payload::ModuleSection {
                unchecked_range, ..
            } => modules.push(snapshot[unchecked_range].to_vec()),
            Payload::InstanceSection(section) => {
                for instance in section {
                    if let Instance::Instantiate { module_index, .. } = instance? {
                        instantiated.insert(module_index);
                    }
                }
            }
            _ => {}
        }
    }
    let mut memories = Memories::default();
    for (index, module) in (0..).zip(&mut modules) {
        if instantiated.contains(&index) {
            *module = memories.take_from(module)?.finish();
        }
    }

    // The imported module, its type and its instance each take index 0.
    let mut code = encode::Component::new();
    let mut types = encode::CoreTypeSection::new();
    types.ty().module(&memories.ty);
    code.section(&types)
        .section(
            encode::ComponentImportSection::new()
                .import(IMPORT, encode::ComponentTypeRef::Module(0)),
        )
        .section(encode::InstanceSection::new().instantiate::<_, &str>(0, []));
    let mut rewriter = Rewriter {
        modules: modules.into_iter(),
        depth: 0,
    };
    rewriter.parse_component(&mut code, Parser::new(0), snapshot)?;
    Ok((code.finish(), memories))
}

/// The memories that the code imports, and the type of a module that has them.
#[derive(Default)]
pub(crate) struct Memories {
    ty: encode::ModuleType,
    each: Vec<encode::MemoryType>,
}

impl Memories {
    /// Such a module, whose memories start with these contents.
    pub(crate) fn holding(&self, contents: &[&[u8]]) -> Result<Vec<u8>> {
        ensure!(contents.len() == self.each.len(), "a memory was not read");
        let mut memories = encode::MemorySection::new();
        let (mut exports, mut data) = (encode::ExportSection::new(), encode::DataSection::new());
        for (index, (ty, memory)) in (0..).zip(self.each.iter().zip(contents)) {
            let minimum = (memory.len() as u64) >> ty.page_size_log2.unwrap_or(16);
            memories.memory(encode::MemoryType { minimum, ..*ty });
            exports.export(&index.to_string(), encode::ExportKind::Memory, index);
            for (at, run) in Pages::of(memory).runs() {
                let at = encode::ConstExpr::i32_const(u32::try_from(at)?.cast_signed());
                data.active(index, &at, run.iter().copied());
            }
        }
        let mut module = encode::Module::new();
        module.section(&memories).section(&exports).section(&data);
        Ok(module.finish())
    }

    /// Takes a module's memories, and returns the rest of it.
    fn take_from(&mut self, wasm: &[u8]) -> Result<encode::Module> {
        let mut imports = encode::ImportSection::new();
        let (mut sections, mut needs_data) = (Vec::new(), false);
        for payload in Parser::new(0).parse_all(wasm) {
            let payload = payload?;
            sections.extend(payload.as_section());
            match payload {
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        let import = import?;
                        let mut ty = RoundtripReencoder.entity_type(import.ty)?;
                        // Its owner no longer promises a size, and a memory never shrinks.
                        if let encode::EntityType::Memory(memory) = &mut ty {
                            memory.minimum = 0;
                        }
                        imports.import(import.module, import.name, ty);
                    }
                }
                // Wizer empties the segments, but each still costs every instance, and Go has tens
                // of thousands. Code can name one only if they are counted.
                Payload::DataCountSection { .. } => needs_data = true,
                Payload::DataSection(section) => {
                    for segment in section {
                        needs_data |= !segment?.data.is_empty();
                    }
                }
                // Imported after all others, they keep their indices.
                Payload::MemorySection(section) => {
                    for memory in section {
                        self.adopt(RoundtripReencoder.memory_type(memory?)?, &mut imports);
                    }
                }
                _ => {}
            }
        }

        let mut module = encode::Module::new();
        let mut imports = Some(imports);
        for (id, range) in sections {
            let is = |section: SectionId| id == section as u8;
            if is(SectionId::Custom) || is(SectionId::Data) && !needs_data {
                continue;
            }
            if let Some(imports) = imports.take_if(|_| !is(SectionId::Type)) {
                module.section(&imports);
            }
            if !is(SectionId::Import) && !is(SectionId::Memory) {
                module.section(&RawSection {
                    id,
                    data: &wasm[range],
                });
            }
        }
        Ok(module)
    }

    fn adopt(&mut self, memory: encode::MemoryType, imports: &mut encode::ImportSection) {
        let name = self.each.len().to_string();
        self.each.push(memory);
        // The size depends on the config, so the code must not mention it.
        let any_size = encode::EntityType::Memory(encode::MemoryType {
            minimum: 0,
            ..memory
        });
        self.ty.export(&name, any_size);
        imports.import(IMPORT, &name, any_size);
    }
}

/// Copies a component with its modules replaced, and its top-level core indices moved up by one.
struct Rewriter {
    modules: std::vec::IntoIter<Vec<u8>>,
    depth: u32,
}

type Step<T = ()> = Result<T, reencode::Error>;

impl Reencode for Rewriter {
    type Error = Infallible;

    fn type_index(&mut self, index: u32) -> Step<u32> {
        self.outer_type_index(0, index)
    }
}

impl ReencodeComponent for Rewriter {
    fn push_depth(&mut self) {
        self.depth += 1;
    }

    fn pop_depth(&mut self) {
        self.depth -= 1;
    }

    fn outer_type_index(&mut self, levels_up: u32, index: u32) -> Step<u32> {
        Ok(index + u32::from(levels_up == self.depth))
    }

    fn module_index(&mut self, index: u32) -> u32 {
        index + u32::from(self.depth == 0)
    }

    fn instance_index(&mut self, index: u32) -> u32 {
        index + u32::from(self.depth == 0)
    }

    fn parse_component_submodule(
        &mut self,
        into: &mut encode::Component,
        _: Parser,
        _: &[u8],
    ) -> Step {
        let module = self.modules.next().expect("each module was rewritten");
        into.section(&RawSection {
            id: encode::ComponentSectionId::CoreModule.into(),
            data: &module,
        });
        Ok(())
    }

    fn parse_instance(&mut self, into: &mut encode::InstanceSection, instance: Instance) -> Step {
        let Instance::Instantiate { module_index, args } = &instance else {
            return reencode::component_utils::parse_instance(self, into, instance);
        };
        let own = args.iter().map(|arg| (arg.name, arg.index + 1));
        let args = own
            .chain([(IMPORT, INSTANCE)])
            .map(|(name, at)| (name, encode::ModuleArg::Instance(at)));
        into.instantiate(module_index + 1, args.collect::<Vec<_>>());
        Ok(())
    }

    fn parse_component_custom_section(
        &mut self,
        _: &mut encode::Component,
        _: wasmparser::CustomSectionReader,
    ) -> Step {
        Ok(())
    }
}
