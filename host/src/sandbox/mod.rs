//! Runs components under limits. It knows nothing of HTTP or Kubernetes.
//!
//! There are three lifetimes. The [`Sandbox`] lasts as long as the process. A [`Guest`]
//! is a component that has been configured and snapshotted, and lasts until its plugin
//! is replaced. An instance is a fresh copy of that snapshot, and lasts for one call.

mod abi;
mod cache;
mod context;
mod detach;
mod engine;
mod fault;
mod guest;
mod heap;
mod lifted;
mod memory;
mod output;
mod prepare;
pub mod records;
mod schedule;
mod snapshot;

use std::path::PathBuf;
use std::sync::Arc;

pub use abi::Reply;
use anyhow::{Context as _, Result};
use bytes::Bytes;
pub use fault::Fault;
pub use guest::Guest;
use tokio::sync::Semaphore;
pub use wasmada_core::call::Question;
pub use wasmada_core::limits::Limits;

/// How to set up a [`Sandbox`].
#[derive(Clone, Debug)]
pub struct Options {
    /// Where compiled code is kept between runs, if anywhere.
    pub cache_dir: Option<PathBuf>,
    /// The bytes to which that folder is held.
    pub cache_size: u64,
    /// The bytes that all running calls may have together.
    pub guest_memory: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cache_dir: None,
            cache_size: 1 << 30,
            guest_memory: 1 << 30,
        }
    }
}

/// The engine, and all that guests share.
pub struct Sandbox {
    engine: wasmtime::Engine,
    linker: wasmtime::component::Linker<context::Context>,
    cache: cache::Cache,
    scheduler: schedule::Scheduler,
    memory: Arc<memory::Budget>,
    loading: Arc<Semaphore>,
}

impl Sandbox {
    /// Starts an engine and its threads.
    pub fn new(options: Options) -> Result<Arc<Self>> {
        heap::bound();
        let engine = engine::start()?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Arc::new(Self {
            linker: context::linker(&engine)?,
            cache: cache::Cache::new(&engine, options.cache_dir, options.cache_size),
            scheduler: schedule::Scheduler::start(&engine, cores)?,
            memory: Arc::new(memory::Budget::new(options.guest_memory)),
            // More than the cores, so that a guest that is stuck in `configure` stalls no other.
            loading: Arc::new(Semaphore::new(cores.min(8) + 2)),
            engine,
        }))
    }

    /// Compiles, configures and snapshots a component. `name` labels its log lines.
    pub async fn load(
        self: &Arc<Self>,
        name: &str,
        wasm: Bytes,
        config: String,
        limits: Limits,
    ) -> Result<Arc<Guest>> {
        let turn = self.loading.clone().acquire_owned().await?;
        let (sandbox, name) = (self.clone(), name.to_owned());
        let guest = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            prepare::guest(&sandbox, &name, &wasm, config, limits)
        });
        let guest = guest.await.context("the module could not be processed");

        let sandbox = Arc::downgrade(self);
        tokio::spawn(async move {
            tokio::time::sleep(cache::LINGER).await;
            if let Some(sandbox) = sandbox.upgrade() {
                sandbox.cache.forget_unused();
                heap::trim();
            }
        });
        Ok(Arc::new(guest??))
    }
}
