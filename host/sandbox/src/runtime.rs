use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use wasmtime::Engine;
use wasmtime::component::Linker;

use crate::cache::Cache;
use crate::context::{self, Context};
use crate::engine;
use crate::memory::Budget;
use crate::schedule::Scheduler;

/// The engine, and all that guests share.
pub(crate) struct Runtime {
    pub engine: Engine,
    pub linker: Linker<Context>,
    pub cache: Cache,
    pub scheduler: Scheduler,
    pub memory: Arc<Budget>,
}

impl Runtime {
    pub(crate) fn start(
        cache_dir: Option<PathBuf>,
        cache_size: u64,
        guest_memory: usize,
        cores: usize,
    ) -> Result<Self> {
        let engine = engine::start()?;
        Ok(Self {
            linker: context::linker(&engine)?,
            cache: Cache::new(&engine, cache_dir, cache_size),
            scheduler: Scheduler::start(&engine, cores)?,
            memory: Arc::new(Budget::new(guest_memory)),
            engine,
        })
    }
}
