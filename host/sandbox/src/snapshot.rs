//! Captures a configured instance as a new component, with Wizer.

use anyhow::{Result, ensure};
use wasmtime::Store;
use wasmtime::component::{Instance, Lift, WasmList};
use wasmtime_wizer::{ComponentContext, ComponentInstanceState, Wizer};

use crate::context::Context;

/// A component with extra exports through which its state can be read.
pub(crate) struct Instrumented<'a> {
    layout: ComponentContext<'a>,
    wasm: Vec<u8>,
}

impl<'a> Instrumented<'a> {
    /// Fails for a component with state that a snapshot cannot hold, such as a table that it changes.
    pub(crate) fn new(wasm: &'a [u8]) -> Result<Self> {
        let (layout, wasm) = Wizer::new().instrument_component(wasm)?;
        Ok(Self { layout, wasm })
    }

    pub(crate) fn wasm(&self) -> &[u8] {
        &self.wasm
    }

    /// A component that starts as `instance` now is.
    pub(crate) async fn snapshot(
        self,
        store: &mut Store<Context>,
        instance: Instance,
    ) -> Result<Vec<u8>> {
        ensure!(
            !store.data().holds_handles(),
            "it left a WASI handle open while being configured, as printing does"
        );
        // Reading a memory adds a page to it, and hands all of it to the host.
        store.data_mut().meter.limit = usize::MAX;
        store.set_hostcall_fuel(usize::MAX);
        let mut reader = Reader {
            store,
            instance,
            failure: None,
        };
        let wasm = Wizer::new()
            .snapshot_component(&self.layout, &mut reader)
            .await?;
        reader.failure.map_or(Ok(wasm), |error| Err(error.into()))
    }
}

/// Wizer's reads cannot fail, so this answers with zeros and remembers the failure.
struct Reader<'a> {
    store: &'a mut Store<Context>,
    instance: Instance,
    failure: Option<wasmtime::Error>,
}

impl Reader<'_> {
    async fn read<T: Lift + 'static>(&mut self, interface: &str, name: &str) -> Option<T> {
        let (store, instance) = (&mut *self.store, self.instance);
        let value = async {
            let interface = instance.get_export_index(&mut *store, None, interface);
            let index = instance.get_export_index(&mut *store, interface.as_ref(), name);
            let index = index.ok_or_else(|| wasmtime::format_err!("{name} is not exported"))?;
            let function = instance.get_typed_func::<(), (T,)>(&mut *store, index)?;
            Ok(function.call_async(&mut *store, ()).await?.0)
        };
        value.await.map_err(|error| self.failure = Some(error)).ok()
    }
}

impl ComponentInstanceState for Reader<'_> {
    async fn call_func_ret_list_u8(
        &mut self,
        interface: &str,
        name: &str,
        contents: impl FnOnce(&[u8]) + Send,
    ) {
        match self.read::<WasmList<u8>>(interface, name).await {
            Some(memory) => contents(memory.as_le_slice(&*self.store)),
            None => contents(&[]),
        }
    }

    async fn call_func_ret_s32(&mut self, interface: &str, name: &str) -> i32 {
        self.read(interface, name).await.unwrap_or_default()
    }

    async fn call_func_ret_s64(&mut self, interface: &str, name: &str) -> i64 {
        self.read(interface, name).await.unwrap_or_default()
    }

    async fn call_func_ret_f32(&mut self, interface: &str, name: &str) -> u32 {
        self.read(interface, name).await.map_or(0, f32::to_bits)
    }

    async fn call_func_ret_f64(&mut self, interface: &str, name: &str) -> u64 {
        self.read(interface, name).await.map_or(0, f64::to_bits)
    }
}
