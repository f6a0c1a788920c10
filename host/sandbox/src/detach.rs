//! Splits a snapshot into its code and its memory.
//!
//! Snapshots of one module under different configs differ only in what their memories
//! hold. Apart, the code is the same bytes each time, so a hundred Lua plugins share one
//! compiled VM, and a changed config compiles nothing. The memory becomes a core module
//! with no code, which the component imports and instantiates first. Each of the
//! component's own modules then imports from it the memories that it used to define.

use std::convert::Infallible;

use anyhow::{Result, bail};
use wasm_encoder::reencode::{self, Reencode, ReencodeComponent, RoundtripReencoder};
use wasm_encoder::{self as encode, RawSection, SectionId};
use wasmparser::{DataKind, Instance, Parser, Payload};

/// The name under which the code imports its memory.
pub(crate) const IMPORT: &str = "wasmada-snapshot";

pub(crate) struct Parts {
    /// A component.
    pub code: Vec<u8>,
    /// A core module.
    pub memory: Vec<u8>,
}

/// Takes apart a component that Wizer wrote, in which all modules are at the top level.
pub(crate) fn split(snapshot: &[u8]) -> Result<Parts> {
    let mut memory = Memory::default();
    let mut modules = Vec::new();
    for payload in Parser::new(0).parse_all(snapshot) {
        if let Payload::ModuleSection {
            unchecked_range, ..
        } = payload?
        {
            modules.push(memory.take_from(&snapshot[unchecked_range])?);
        }
    }

    // The imported module, its type and its instance each take index 0.
    let mut code = encode::Component::new();
    let mut types = encode::CoreTypeSection::new();
    types.ty().module(&memory.ty);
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

    let mut module = encode::Module::new();
    module
        .section(&memory.memories)
        .section(&memory.exports)
        .section(&memory.data);
    Ok(Parts {
        code: code.finish(),
        memory: module.finish(),
    })
}

/// The sections of the memory module, and its type.
#[derive(Default)]
struct Memory {
    ty: encode::ModuleType,
    memories: encode::MemorySection,
    exports: encode::ExportSection,
    data: encode::DataSection,
}

impl Memory {
    /// Takes a module's memories and their contents, and returns the rest of it.
    fn take_from(&mut self, wasm: &[u8]) -> Result<encode::Module> {
        let first = self.memories.len();
        let (mut imports, mut passive) = (encode::ImportSection::new(), encode::DataSection::new());
        let mut imported = 0;
        let mut sections = Vec::new();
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
                            imported += 1;
                        }
                        imports.import(import.module, import.name, ty);
                    }
                }
                // Imported after all others, they keep their indices.
                Payload::MemorySection(section) => {
                    for memory in section {
                        self.adopt(RoundtripReencoder.memory_type(memory?)?, &mut imports);
                    }
                }
                // Wizer puts its segments last and leaves the module's own passive.
                Payload::DataSection(section) => {
                    for segment in section {
                        let segment = segment?;
                        let bytes = segment.data.iter().copied();
                        match segment.kind {
                            DataKind::Passive => _ = passive.passive(bytes),
                            DataKind::Active {
                                memory_index,
                                offset_expr,
                            } => {
                                let Some(own) = memory_index.checked_sub(imported) else {
                                    bail!("a module writes to a memory that it does not define");
                                };
                                let offset = RoundtripReencoder.const_expr(offset_expr)?;
                                self.data.active(first + own, &offset, bytes);
                            }
                        }
                    }
                }
                _ => {}
            }
        }

        let mut module = encode::Module::new();
        let mut imports = Some(imports);
        for (id, range) in sections {
            let is = |section: SectionId| id == section as u8;
            if is(SectionId::Custom) {
                continue;
            }
            if let Some(imports) = imports.take_if(|_| !is(SectionId::Type)) {
                module.section(&imports);
            }
            if is(SectionId::DataCount) {
                module.section(&encode::DataCountSection {
                    count: passive.len(),
                });
            } else if is(SectionId::Data) {
                module.section(&passive);
            } else if !is(SectionId::Import) && !is(SectionId::Memory) {
                module.section(&RawSection {
                    id,
                    data: &wasm[range],
                });
            }
        }
        Ok(module)
    }

    fn adopt(&mut self, memory: encode::MemoryType, imports: &mut encode::ImportSection) {
        let index = self.memories.len();
        let name = index.to_string();
        self.memories.memory(memory);
        self.exports
            .export(&name, encode::ExportKind::Memory, index);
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
    modules: std::vec::IntoIter<encode::Module>,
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
        into.section(&encode::ModuleSection(&module));
        Ok(())
    }

    fn parse_instance(&mut self, into: &mut encode::InstanceSection, instance: Instance) -> Step {
        let Instance::Instantiate { module_index, args } = &instance else {
            return reencode::component_utils::parse_instance(self, into, instance);
        };
        let own = args.iter().map(|arg| (arg.name, arg.index + 1));
        let args = own
            .chain([(IMPORT, 0)])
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
