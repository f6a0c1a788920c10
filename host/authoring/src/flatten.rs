//! Makes one flat component of what componentize-qjs writes, so that it can be snapshotted.
//!
//! That is two nested components: the plugin, and a stub for an import that it needed only while
//! it was being built. Wizer cannot see into those. Here the stub's sections come first and the
//! plugin's follow, with their indices moved up, and the stub's instance in place of the import.

use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{self, Reencode, ReencodeComponent};
use wasm_encoder::{Component, ComponentImportSection, ComponentSectionId, RawSection};
use wasmparser::types::TypesRef;
use wasmparser::{ComponentTypeRef, Parser, Payload, Validator};

const STUBBED: &str = "local:init/module-loader";

/// Gives any other component back as it is.
pub(super) fn flatten(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut nested = sections(wasm)?;
    nested.retain(|section| section.id == ComponentSectionId::Component as u8);
    let [plugin, stub] = &nested[..] else {
        return Ok(wasm.into());
    };
    let Some(import) = stubbed_instance(plugin.data)? else {
        return Ok(wasm.into());
    };

    let mut flat = Component::new();
    for section in sections(stub.data)? {
        let left_out = [ComponentSectionId::Export, ComponentSectionId::CoreCustom];
        if !left_out.map(u8::from).contains(&section.id) {
            flat.section(&section);
        }
    }
    let types = Validator::new().validate_all(flat.as_slice())?;
    let mut shift = Shift {
        stub: types.as_ref(),
        import,
        depth: 0,
    };
    shift.parse_component(&mut flat, Parser::new(0), plugin.data)?;
    Ok(flat.finish())
}

/// A component's own sections, without those of what is nested in it.
fn sections(wasm: &[u8]) -> Result<Vec<RawSection<'_>>> {
    let mut reader = wasmparser::BinaryReader::new(wasm, 0);
    reader.read_bytes(Component::HEADER.len())?;
    let mut sections = Vec::new();
    while !reader.eof() {
        let (id, length) = (reader.read_u8()?, reader.read_var_u32()?);
        let data = reader.read_bytes(length as usize)?;
        sections.push(RawSection { id, data });
    }
    Ok(sections)
}

/// The index of the stubbed import. Imports are the first instances.
fn stubbed_instance(plugin: &[u8]) -> Result<Option<u32>> {
    let mut index = 0;
    for payload in Parser::new(0).parse_all(plugin) {
        if let Payload::ComponentImportSection(section) = payload? {
            for import in section {
                let import = import?;
                if import.name.name == STUBBED {
                    return Ok(Some(index));
                }
                index += u32::from(matches!(import.ty, ComponentTypeRef::Instance(_)));
            }
        }
    }
    Ok(None)
}

struct Shift<'a> {
    stub: TypesRef<'a>,
    import: u32,
    depth: u32,
}

impl Shift<'_> {
    /// Only the top level's indices move.
    fn past(&self, count: u32, index: u32) -> u32 {
        index + if self.depth == 0 { count } else { 0 }
    }
}

type Step<T = ()> = Result<T, reencode::Error>;

impl Reencode for Shift<'_> {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Step<u32> {
        Ok(self.past(self.stub.function_count(), index))
    }

    fn memory_index(&mut self, index: u32) -> Step<u32> {
        Ok(self.past(self.stub.memory_count(), index))
    }

    fn table_index(&mut self, index: u32) -> Step<u32> {
        Ok(self.past(self.stub.table_count(), index))
    }
}

impl ReencodeComponent for Shift<'_> {
    fn push_depth(&mut self) {
        self.depth += 1;
    }

    fn pop_depth(&mut self) {
        self.depth -= 1;
    }

    fn component_type_index(&mut self, index: u32) -> u32 {
        self.outer_component_type_index(0, index)
    }

    fn outer_component_type_index(&mut self, levels_up: u32, index: u32) -> u32 {
        index + u32::from(levels_up == self.depth) * self.stub.component_type_count()
    }

    fn component_instance_index(&mut self, index: u32) -> u32 {
        let count = self.stub.component_instance_count();
        match index {
            _ if self.depth > 0 => index,
            // The stub's last instance is the one that it exported.
            _ if index == self.import => count - 1,
            _ => count + index - u32::from(index > self.import),
        }
    }

    fn component_func_index(&mut self, index: u32) -> u32 {
        self.past(self.stub.component_function_count(), index)
    }

    fn component_index(&mut self, index: u32) -> u32 {
        self.past(self.stub.component_count(), index)
    }

    fn module_index(&mut self, index: u32) -> u32 {
        self.past(self.stub.module_count(), index)
    }

    fn instance_index(&mut self, index: u32) -> u32 {
        self.past(self.stub.core_instance_count(), index)
    }

    fn parse_component_import_section(
        &mut self,
        into: &mut ComponentImportSection,
        section: wasmparser::ComponentImportSectionReader,
    ) -> Step {
        for import in section {
            let import = import?;
            if import.name.name != STUBBED {
                into.import(import.name, self.component_type_ref(import.ty)?);
            }
        }
        Ok(())
    }

    fn parse_component_submodule(&mut self, into: &mut Component, _: Parser, data: &[u8]) -> Step {
        let id = ComponentSectionId::CoreModule.into();
        into.section(&RawSection { id, data });
        Ok(())
    }
}
