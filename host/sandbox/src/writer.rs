//! Lets the host reach an instance's memory, to which a component gives it no access.
//!
//! The bytes of an argument are copied to wherever the callee's allocator says. So the code gets
//! one more export, `func(bytes: list<u8>, next: u32)`, whose allocator says what the last call
//! gave as `next`. Another, `func() -> list<u8>`, returns all of the memory. They run none of the
//! guest's code, and the guest cannot reach them.

use anyhow::{Context as _, Result};
use wasm_encoder::{
    self as encode, CanonicalOption, ComponentSection, ComponentValType, ExportKind,
    PrimitiveValType, ValType::I32,
};
use wasmparser::types::Types;
use wasmparser::{Parser, ValidPayload, Validator, WasmFeatures};
use wasmtime::Store;
use wasmtime::component::{Component, ComponentExportIndex, Instance, WasmList};

use crate::detach;
use crate::pages::Pages;

const WRITE: &str = "wasmada-snapshot-write";
const VIEW: &str = "wasmada-snapshot-view";

/// Where compiled code has those exports.
pub(crate) struct Writer {
    write: ComponentExportIndex,
    view: ComponentExportIndex,
}

impl Writer {
    pub(crate) fn find(component: &Component) -> Result<Self> {
        let find =
            |name| (component.get_export_index(None, name)).context("the code has no writer");
        Ok(Self {
            write: find(WRITE)?,
            view: find(VIEW)?,
        })
    }

    pub(crate) async fn write<T: Send>(
        &self,
        store: &mut Store<T>,
        instance: &Instance,
        pages: &Pages,
    ) -> wasmtime::Result<()> {
        let write = instance.get_typed_func::<(&[u8], u32), ()>(&mut *store, self.write)?;
        let mut bytes: &[u8] = &[];
        for (at, run) in pages.runs() {
            write
                .call_async(&mut *store, (bytes, at.try_into()?))
                .await?;
            bytes = run;
        }
        write.call_async(store, (bytes, 0)).await
    }

    /// Gives the pages of an instance that has done its work back to the system. The pool would keep
    /// each that was ever dirtied, and restore it after every later call in the same slot.
    pub(crate) async fn shed<T: Send>(
        &self,
        store: &mut Store<T>,
        instance: Instance,
    ) -> wasmtime::Result<()> {
        let view = instance.get_typed_func::<(), (WasmList<u8>,)>(&mut *store, self.view)?;
        store.set_hostcall_fuel(usize::MAX);
        let (memory,) = view.call_async(&mut *store, ()).await?;
        let memory = std::ptr::from_ref(memory.as_le_slice(&*store)).cast_mut();
        // SAFETY: this is one private mapping of the store's, which nothing else borrows. Its pages
        // revert to the image or to zeros, which is just how wasmtime resets those that it does not keep.
        #[cfg(target_os = "linux")]
        #[expect(unsafe_code, reason = "madvise")]
        unsafe {
            use rustix::mm::{Advice, madvise};
            madvise(memory.cast(), memory.len(), Advice::LinuxDontNeed)?;
        }
        Ok(())
    }
}

/// Adds the exports, for the first memory, to code that has been [detached](detach).
pub(crate) fn add_to(code: &mut Vec<u8>) -> Result<()> {
    let types = types_of(code)?;
    let has = types.as_ref();
    let (instance, function) = (has.core_instance_count(), has.function_count());
    let list = has.component_type_count();

    let mut instances = encode::InstanceSection::new();
    let memories = encode::ModuleArg::Instance(detach::INSTANCE);
    instances.instantiate(has.module_count(), [(detach::IMPORT, memories)]);
    let mut aliases = encode::ComponentAliasSection::new();
    for (instance, kind, name) in [
        (instance, ExportKind::Func, "allocate"),
        (instance, ExportKind::Func, "write"),
        (instance, ExportKind::Func, "view"),
        (detach::INSTANCE, ExportKind::Memory, "0"),
    ] {
        aliases.alias(encode::Alias::CoreInstanceExport {
            instance,
            kind,
            name,
        });
    }
    let mut types = encode::ComponentTypeSection::new();
    types.defined_type().list(PrimitiveValType::U8);
    let params = [
        ("bytes", ComponentValType::Type(list)),
        ("next", PrimitiveValType::U32.into()),
    ];
    types.function().params(params).result(None);
    let whole = Some(ComponentValType::Type(list));
    types
        .function()
        .params::<_, ComponentValType>([])
        .result(whole);
    let mut lifts = encode::CanonicalFunctionSection::new();
    let options = [
        CanonicalOption::Memory(has.memory_count()),
        CanonicalOption::Realloc(function),
    ];
    lifts.lift(function + 1, list + 1, options);
    lifts.lift(function + 2, list + 2, options);
    let mut exports = encode::ComponentExportSection::new();
    for (name, lifted) in [WRITE, VIEW]
        .into_iter()
        .zip(has.component_function_count()..)
    {
        exports.export(name, encode::ComponentExportKind::Func, lifted, None);
    }

    encode::ModuleSection(&module()).append_to_component(code);
    instances.append_to_component(code);
    aliases.append_to_component(code);
    types.append_to_component(code);
    lifts.append_to_component(code);
    exports.append_to_component(code);
    Ok(())
}

/// What a component has in each index space, found without reading its functions.
fn types_of(component: &[u8]) -> Result<Types> {
    let (mut validator, mut last) = (Validator::new_with_features(WasmFeatures::all()), None);
    for payload in Parser::new(0).parse_all(component) {
        if let ValidPayload::End(types) = validator.payload(&payload?)? {
            last = Some(types);
        }
    }
    last.context("the component has no end")
}

/// `write` keeps its last argument in a global, and `allocate` returns that. `view` puts the
/// address and length of its list at address 0.
fn module() -> encode::Module {
    let mut types = encode::TypeSection::new();
    types.ty().function([I32; 4], [I32]);
    types.ty().function([I32; 3], []);
    types.ty().function([], [I32]);
    let memory = encode::MemoryType {
        minimum: 0,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    };
    let next = encode::GlobalType {
        val_type: I32,
        mutable: true,
        shared: false,
    };
    let [mut allocate, mut write, mut view] = [(); 3].map(|()| encode::Function::new([]));
    allocate.instructions().global_get(0).end();
    write.instructions().local_get(2).global_set(0).end();
    let at = |offset| encode::MemArg {
        offset,
        align: 2,
        memory_index: 0,
    };
    let mut code = view.instructions();
    code.i32_const(0).i32_const(0).i32_store(at(0));
    code.i32_const(0).memory_size(0).i32_const(16).i32_shl();
    code.i32_store(at(4)).i32_const(0).end();

    let mut module = encode::Module::new();
    module
        .section(&types)
        .section(encode::ImportSection::new().import(detach::IMPORT, "0", memory))
        .section(
            encode::FunctionSection::new()
                .function(0)
                .function(1)
                .function(2),
        )
        .section(encode::GlobalSection::new().global(next, &encode::ConstExpr::i32_const(0)))
        .section(
            encode::ExportSection::new()
                .export("allocate", ExportKind::Func, 0)
                .export("write", ExportKind::Func, 1)
                .export("view", ExportKind::Func, 2),
        )
        .section(
            encode::CodeSection::new()
                .function(&allocate)
                .function(&write)
                .function(&view),
        );
    module
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use wasmtime::component::Linker;
    use wasmtime::{Engine, Module};

    use super::*;

    const READER: &str = r#"(component
        (core module $main
            (memory (export "memory") 2)
            (func (export "read") (param i32) (result i32) local.get 0 i32.load8_u))
        (core instance $main (instantiate $main))
        (func (export "read") (param "at" u32) (result u8) (canon lift (core func $main "read"))))"#;

    #[tokio::test]
    async fn shed_pages_are_the_images_again() {
        let (mut code, memories) = detach::split(&wat::parse_str(READER).unwrap()).unwrap();
        add_to(&mut code).unwrap();
        let (engine, mut image) = (Engine::default(), vec![0; 2 << 16]);
        image[5000] = 7;
        let memories = Module::new(&engine, memories.holding(&[&image]).unwrap()).unwrap();
        let (code, mut linker) = (Component::new(&engine, code).unwrap(), Linker::new(&engine));
        linker.root().module(detach::IMPORT, &memories).unwrap();
        let (mut store, writer) = (Store::new(&engine, ()), Writer::find(&code).unwrap());
        let instance = linker.instantiate_async(&mut store, &code).await.unwrap();
        let read = instance.get_typed_func::<(u32,), (u8,)>(&mut store, "read");
        let (read, last) = (read.unwrap(), image.len() as u32 - 1);
        let samples = |store: &mut Store<()>| {
            [0, 5000, last].map(|at| read.call(&mut *store, (at,)).unwrap().0)
        };

        let ones = Pages::of(&vec![1; image.len()]);
        writer.write(&mut store, &instance, &ones).await.unwrap();
        assert_eq!(samples(&mut store), [1, 1, 1]);
        writer.shed(&mut store, instance).await.unwrap();
        assert_eq!(samples(&mut store), [0, 7, 0]);
    }
}
