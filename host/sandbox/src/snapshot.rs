//! Reads the state of a configured instance, and writes its globals into the code, with Wizer.

use anyhow::{Context as _, Result, bail, ensure};
use futures::executor::block_on;
use wasmtime::Store;
use wasmtime::component::types::{ComponentItem, Type};
use wasmtime::component::{Component, ComponentExportIndex, Instance, Lift, WasmList};
use wasmtime_wizer::{ComponentInstanceState, Wizer};

use crate::context::Context;

/// The interface that Wizer adds.
const ACCESS: &str = "wasmtime:wizer/access";

/// Adds exports to a component, through which its state can be read. Fails for one with state
/// that a snapshot cannot hold, such as a table that it changes.
pub(crate) fn instrument(wasm: &[u8]) -> Result<Vec<u8>> {
    Ok(Wizer::new().instrument_component(wasm)?.1)
}

/// Those exports: one for each mutable global and each memory, in the order of their modules.
pub(crate) struct Accessors(Vec<(String, ComponentExportIndex, Type)>);

/// The bits of each mutable global, by the name of its accessor.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Globals(Vec<(String, u64)>);

/// All that tells one instance of a module from another.
pub(crate) struct State<'a> {
    pub globals: Globals,
    pub memories: Vec<&'a [u8]>,
}

impl Accessors {
    pub(crate) fn find(component: &Component) -> Result<Self> {
        let Some((ComponentItem::ComponentInstance(ty), access)) =
            component.get_export(None, ACCESS)
        else {
            bail!("{ACCESS} is not exported");
        };
        let accessor = |name: &str| match component.get_export(Some(&access), name)? {
            (ComponentItem::ComponentFunc(ty), index) => {
                Some((name.to_owned(), index, ty.results().next()?))
            }
            _ => None,
        };
        let all = ty.exports(component.engine());
        let all: Option<_> = all.map(|(name, _)| accessor(name)).collect();
        all.map(Self).context("an accessor is not a function")
    }

    /// The instance is of no use afterwards.
    pub(crate) async fn read<'a>(
        &self,
        store: &'a mut Store<Context>,
        instance: Instance,
    ) -> Result<State<'a>> {
        ensure!(
            !store.data().holds_handles(),
            "it left a WASI handle open while being configured, as printing does"
        );
        // Reading a memory adds a page to it, and hands all of it to the host.
        store.data_mut().meter.limit = usize::MAX;
        store.set_hostcall_fuel(usize::MAX);
        let (mut globals, mut memories) = (Globals::default(), Vec::<WasmList<u8>>::new());
        for (name, index, ty) in &self.0 {
            let bits = match ty {
                Type::S32 => get::<i32>(store, instance, index).await? as u64,
                Type::S64 => get::<i64>(store, instance, index).await? as u64,
                Type::Float32 => get::<f32>(store, instance, index).await?.to_bits().into(),
                Type::Float64 => get::<f64>(store, instance, index).await?.to_bits(),
                _ => {
                    memories.push(get(store, instance, index).await?);
                    continue;
                }
            };
            globals.0.push((name.clone(), bits));
        }
        let store = &*store;
        let memories = memories.iter().map(|it| it.as_le_slice(store)).collect();
        Ok(State { globals, memories })
    }
}

async fn get<T: Lift + 'static>(
    store: &mut Store<Context>,
    instance: Instance,
    accessor: &ComponentExportIndex,
) -> Result<T> {
    let function = instance.get_typed_func::<(), (T,)>(&mut *store, accessor)?;
    Ok(function.call_async(store, ()).await?.0)
}

impl Globals {
    /// The component as it is once it has started, with these globals and with empty memories.
    pub(crate) fn write_into(&self, wasm: &[u8]) -> Result<Vec<u8>> {
        let wizer = Wizer::new();
        let (layout, _) = wizer.instrument_component(wasm)?;
        Ok(block_on(wizer.snapshot_component(&layout, &mut &*self))?)
    }

    fn bits(&self, accessor: &str) -> u64 {
        let found = self.0.iter().find(|(name, _)| name == accessor);
        found.expect("every accessor was read").1
    }
}

impl ComponentInstanceState for &Globals {
    async fn call_func_ret_list_u8(&mut self, _: &str, _: &str, with: impl FnOnce(&[u8]) + Send) {
        with(&[]);
    }

    async fn call_func_ret_s32(&mut self, _: &str, name: &str) -> i32 {
        self.bits(name) as i32
    }

    async fn call_func_ret_s64(&mut self, _: &str, name: &str) -> i64 {
        self.bits(name) as i64
    }

    async fn call_func_ret_f32(&mut self, _: &str, name: &str) -> u32 {
        self.bits(name) as u32
    }

    async fn call_func_ret_f64(&mut self, _: &str, name: &str) -> u64 {
        self.bits(name)
    }
}
