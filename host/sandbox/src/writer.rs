//! Lets the host write to an instance's memory, to which a component gives it no access.
//!
//! The bytes of an argument are copied to wherever the callee's allocator says. So the code gets
//! one more export, `func(bytes: list<u8>, next: u32)`, whose allocator says what the last call
//! gave as `next`. It runs none of the guest's code, and the guest cannot reach it.

use anyhow::{Context as _, Result};
use wasm_encoder::{
    self as encode, CanonicalOption, ComponentSection, ComponentValType, ExportKind,
    PrimitiveValType, ValType::I32,
};
use wasmparser::types::Types;
use wasmparser::{Parser, ValidPayload, Validator, WasmFeatures};
use wasmtime::Store;
use wasmtime::component::{Component, ComponentExportIndex, Instance};

use crate::context::Context;
use crate::detach;
use crate::pages::Pages;

const EXPORT: &str = "wasmada-snapshot-write";

/// Where compiled code has that export.
pub(crate) struct Writer(ComponentExportIndex);

impl Writer {
    pub(crate) fn find(component: &Component) -> Result<Self> {
        let index = component.get_export_index(None, EXPORT);
        index.map(Self).context("the code has no writer")
    }

    pub(crate) async fn write(
        &self,
        store: &mut Store<Context>,
        instance: &Instance,
        pages: &Pages,
    ) -> wasmtime::Result<()> {
        let write = instance.get_typed_func::<(&[u8], u32), ()>(&mut *store, self.0)?;
        let mut bytes: &[u8] = &[];
        for (at, run) in pages.runs() {
            write
                .call_async(&mut *store, (bytes, at.try_into()?))
                .await?;
            bytes = run;
        }
        write.call_async(store, (bytes, 0)).await
    }
}

/// Adds the export, for the first memory, to code that has been [detached](detach).
pub(crate) fn add_to(code: &mut Vec<u8>) -> Result<()> {
    let types = types_of(code)?;
    let has = types.as_ref();
    let (instance, function) = (has.core_instance_count(), has.function_count());
    let list = has.component_type_count();

    let mut instances = encode::InstanceSection::new();
    instances.instantiate::<_, &str>(has.module_count(), []);
    let mut aliases = encode::ComponentAliasSection::new();
    for (instance, kind, name) in [
        (instance, ExportKind::Func, "allocate"),
        (instance, ExportKind::Func, "write"),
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
    let mut lifts = encode::CanonicalFunctionSection::new();
    let options = [
        CanonicalOption::Memory(has.memory_count()),
        CanonicalOption::Realloc(function),
    ];
    lifts.lift(function + 1, list + 1, options);
    let (mut exports, lifted) = (
        encode::ComponentExportSection::new(),
        has.component_function_count(),
    );
    exports.export(EXPORT, encode::ComponentExportKind::Func, lifted, None);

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

/// `write` keeps its last argument in a global, and `allocate` returns that.
fn module() -> encode::Module {
    let mut types = encode::TypeSection::new();
    types.ty().function([I32; 4], [I32]);
    types.ty().function([I32; 3], []);
    let next = encode::GlobalType {
        val_type: I32,
        mutable: true,
        shared: false,
    };
    let (mut allocate, mut write) = (encode::Function::new([]), encode::Function::new([]));
    allocate.instructions().global_get(0).end();
    write.instructions().local_get(2).global_set(0).end();

    let mut module = encode::Module::new();
    module
        .section(&types)
        .section(encode::FunctionSection::new().function(0).function(1))
        .section(encode::GlobalSection::new().global(next, &encode::ConstExpr::i32_const(0)))
        .section(
            encode::ExportSection::new()
                .export("allocate", ExportKind::Func, 0)
                .export("write", ExportKind::Func, 1),
        )
        .section(
            encode::CodeSection::new()
                .function(&allocate)
                .function(&write),
        );
    module
}
