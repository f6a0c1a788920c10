//! Links statically the shared libraries of which a JavaScript or Python component is made.
//!
//! Apart, each instance resolves their thousands of imports and fills their table, which costs more
//! than a hook does. In [one module](merge) the imports are plain calls, and wasmtime fills the
//! table only where it is used.
//!
//! The component's own items are copied in order. Its core items are only noted, and are written
//! when one of those needs them. The libraries are merged when the first export of one is needed.

mod merge;

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use wasm_encoder::reencode::{self, Reencode, ReencodeComponent};
use wasm_encoder::{self as encode, Component, ExportKind, ModuleArg, RawSection};
use wasmparser::{
    CanonicalFunction, ComponentAlias, ComponentOuterAliasKind, Import, Instance, Parser, Payload,
    TypeRef, Validator,
};

use self::merge::{Provider, export_name};

pub(super) fn statically(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut linker = Linker::default();
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            payload if depth == 1 => linker.copy(wasm, payload)?,
            _ => {}
        }
    }
    let linked = linker.out.finish();
    Validator::new().validate_all(&linked)?;
    Ok(linked)
}

/// A core function, table, memory, global or tag.
#[derive(Clone, Copy)]
enum Item<'a> {
    /// Its index in the output.
    Written(u32),
    /// An export of the instance with this index in the output.
    Export(u32, &'a str),
    /// An export of this library.
    Library(usize, &'a str),
}

enum CoreInstance<'a> {
    Written(u32),
    Library(usize),
    Items(HashMap<&'a str, Item<'a>>),
}

/// Each import of a library, with what it is given.
type Resolved<'a> = Vec<(Import<'a>, Item<'a>)>;

#[derive(Default)]
struct Linker<'a> {
    out: Component,
    /// The input's core index spaces.
    modules: Vec<&'a [u8]>,
    instances: Vec<CoreInstance<'a>>,
    items: [Vec<Item<'a>>; 5],
    /// How much the output has in each.
    written_modules: u32,
    written_instances: u32,
    written_items: [u32; 5],
    aliases: HashMap<(u32, String), u32>,
    /// Each library, with what it imports.
    libraries: Vec<(&'a [u8], Resolved<'a>)>,
    merged: Option<u32>,
}

impl<'a> Linker<'a> {
    fn copy(&mut self, wasm: &'a [u8], payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::ModuleSection {
                unchecked_range, ..
            } => self.modules.push(&wasm[unchecked_range]),
            Payload::InstanceSection(section) => {
                for instance in section {
                    let instance = self.note(instance?)?;
                    self.instances.push(instance);
                }
            }
            Payload::ComponentAliasSection(section) => {
                for alias in section {
                    self.alias(alias?)?;
                }
            }
            Payload::ComponentCanonicalSection(section) => {
                for function in section {
                    let (function, mut one) = (function?, encode::CanonicalFunctionSection::new());
                    let is_core = !matches!(function, CanonicalFunction::Lift { .. });
                    self.parse_component_canonical(&mut one, function)
                        .map_err(plain)?;
                    self.out.section(&one);
                    if is_core {
                        let index = next(&mut self.written_items[ExportKind::Func as usize]);
                        self.items[ExportKind::Func as usize].push(Item::Written(index));
                    }
                }
            }
            // A resource's type names its destructor.
            Payload::ComponentTypeSection(section) => {
                let mut types = encode::ComponentTypeSection::new();
                self.parse_component_type_section(&mut types, section)
                    .map_err(plain)?;
                self.out.section(&types);
            }
            Payload::CustomSection(_) => {}
            other => {
                let (id, range) = other.as_section().context("a section is unknown")?;
                self.out.section(&RawSection {
                    id,
                    data: &wasm[range],
                });
            }
        }
        Ok(())
    }

    fn alias(&mut self, alias: ComponentAlias<'a>) -> Result<()> {
        match alias {
            ComponentAlias::CoreInstanceExport {
                kind,
                instance_index,
                name,
            } => {
                let item = self.export(instance_index, name)?;
                self.items[ExportKind::from(kind) as usize].push(item);
            }
            ComponentAlias::Outer {
                kind: ComponentOuterAliasKind::CoreModule,
                ..
            } => bail!("a module has two indices"),
            other => {
                let alias = self.component_alias(other).map_err(plain)?;
                self.out
                    .section(encode::ComponentAliasSection::new().alias(alias));
            }
        }
        Ok(())
    }

    fn export(&self, instance: u32, name: &'a str) -> Result<Item<'a>> {
        Ok(match &self.instances[instance as usize] {
            CoreInstance::Written(index) => Item::Export(*index, name),
            CoreInstance::Library(index) => Item::Library(*index, name),
            CoreInstance::Items(items) => *items
                .get(name)
                .with_context(|| format!("{name} is missing"))?,
        })
    }

    fn note(&mut self, instance: Instance<'a>) -> Result<CoreInstance<'a>> {
        let (module, args) = match instance {
            Instance::Instantiate { module_index, args } => {
                (self.modules[module_index as usize], args)
            }
            Instance::FromExports(exports) => {
                let items = exports.iter().map(|export| {
                    let items = &self.items[ExportKind::from(export.kind) as usize];
                    (export.name, items[export.index as usize])
                });
                return Ok(CoreInstance::Items(items.collect()));
            }
        };
        let mut given = Vec::new();
        for import in imports(module)? {
            let arg = args.iter().find(|arg| arg.name == import.module);
            let item = self.export(arg.context("an import is not given")?.index, import.name)?;
            given.push((import, item));
        }
        let joins = self.merged.is_none()
            && match self.libraries.is_empty() {
                true => is_main(module),
                false => given
                    .iter()
                    .any(|(_, item)| matches!(item, Item::Library(..))),
            };
        if joins && !has(module, |part| matches!(part, Payload::StartSection { .. })) {
            self.libraries.push((module, given));
            return Ok(CoreInstance::Library(self.libraries.len() - 1));
        }
        let named = given
            .iter()
            .map(|(import, item)| (import.module, import.name.into(), kind_of(import), *item));
        Ok(CoreInstance::Written(
            self.instantiate(module, named.collect())?,
        ))
    }

    /// Writes a module and an instance of it, and returns the instance's index.
    fn instantiate(
        &mut self,
        module: &[u8],
        given: Vec<(&str, String, ExportKind, Item)>,
    ) -> Result<u32> {
        let mut args = std::collections::BTreeMap::<_, std::collections::BTreeMap<_, _>>::new();
        for (module, name, kind, item) in given {
            let index = self.write(kind, item)?;
            args.entry(module).or_default().insert(name, (kind, index));
        }
        let id = encode::ComponentSectionId::CoreModule.into();
        self.out.section(&RawSection { id, data: module });
        let mut section = encode::InstanceSection::new();
        let args = Vec::from_iter(args.into_iter().map(|(module, items)| {
            section.export_items(
                items
                    .into_iter()
                    .map(|(name, (kind, index))| (name, kind, index)),
            );
            (
                module,
                ModuleArg::Instance(next(&mut self.written_instances)),
            )
        }));
        self.out
            .section(section.instantiate(next(&mut self.written_modules), args));
        Ok(next(&mut self.written_instances))
    }

    /// An item's index in the output.
    fn write(&mut self, kind: ExportKind, item: Item) -> Result<u32> {
        let (instance, name) = match item {
            Item::Written(index) => return Ok(index),
            Item::Export(instance, name) => (instance, name.into()),
            Item::Library(library, name) => (self.merged()?, export_name(library, name)),
        };
        let alias = self.aliases.entry((instance, name));
        Ok(*alias.or_insert_with_key(|(_, name)| {
            let alias = encode::Alias::CoreInstanceExport {
                instance,
                kind,
                name,
            };
            self.out
                .section(encode::ComponentAliasSection::new().alias(alias));
            next(&mut self.written_items[kind as usize])
        }))
    }

    /// The instance of all the libraries.
    fn merged(&mut self) -> Result<u32> {
        if let Some(instance) = self.merged {
            return Ok(instance);
        }
        let (mut parts, mut outside) = (Vec::new(), Vec::new());
        for (module, given) in std::mem::take(&mut self.libraries) {
            let provider = |(import, item)| match item {
                Item::Library(library, name) => Provider::Export(library, name),
                other => {
                    outside.push(("", outside.len().to_string(), kind_of(&import), other));
                    Provider::Outside
                }
            };
            parts.push((module, given.into_iter().map(provider).collect()));
        }
        let instance = self.instantiate(&merge::merge(&parts)?, outside)?;
        Ok(*self.merged.insert(instance))
    }

    fn written(&mut self, kind: ExportKind, index: u32) -> Step {
        let item = self.items[kind as usize][index as usize];
        self.write(kind, item).map_err(reencode::Error::UserError)
    }
}

type Step = Result<u32, reencode::Error<anyhow::Error>>;

impl Reencode for Linker<'_> {
    type Error = anyhow::Error;

    fn function_index(&mut self, index: u32) -> Step {
        self.written(ExportKind::Func, index)
    }

    fn memory_index(&mut self, index: u32) -> Step {
        self.written(ExportKind::Memory, index)
    }

    fn table_index(&mut self, index: u32) -> Step {
        self.written(ExportKind::Table, index)
    }
}

impl ReencodeComponent for Linker<'_> {}

fn plain(error: reencode::Error<anyhow::Error>) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}

fn next(count: &mut u32) -> u32 {
    std::mem::replace(count, *count + 1)
}

/// Whether a module has the memory and the table that libraries share.
fn is_main(module: &[u8]) -> bool {
    has(module, |part| matches!(part, Payload::MemorySection(_)))
        && has(module, |part| matches!(part, Payload::TableSection(_)))
}

fn has(module: &[u8], is_wanted: fn(Payload) -> bool) -> bool {
    Parser::new(0).parse_all(module).flatten().any(is_wanted)
}

fn imports(module: &[u8]) -> Result<Vec<Import<'_>>> {
    for payload in Parser::new(0).parse_all(module) {
        if let Payload::ImportSection(section) = payload? {
            return Ok(section.into_imports().collect::<Result<_, _>>()?);
        }
    }
    Ok(Vec::new())
}

fn kind_of(import: &Import) -> ExportKind {
    match import.ty {
        TypeRef::Func(_) | TypeRef::FuncExact(_) => ExportKind::Func,
        TypeRef::Table(_) => ExportKind::Table,
        TypeRef::Memory(_) => ExportKind::Memory,
        TypeRef::Global(_) => ExportKind::Global,
        TypeRef::Tag(_) => ExportKind::Tag,
    }
}
