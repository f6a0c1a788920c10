use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context as _, Result};
use bytes::Bytes;
use tokio::sync::Semaphore;
use wasmada_core::limits::Limits;

use crate::guest::Guest;
use crate::runtime::Runtime;
use crate::{heap, prepare, shelf};

/// How to set up a [`Sandbox`].
#[derive(Clone, Debug)]
pub struct SandboxOptions {
    /// Where compiled code is kept between runs, if anywhere.
    pub cache_dir: Option<PathBuf>,
    /// The bytes to which that folder is held.
    pub cache_size: u64,
    /// The bytes that all running calls may have together.
    pub guest_memory: usize,
}

impl Default for SandboxOptions {
    fn default() -> Self {
        Self {
            cache_dir: None,
            cache_size: 1 << 30,
            guest_memory: 1 << 30,
        }
    }
}

/// Loads guests.
pub struct Sandbox {
    runtime: Arc<Runtime>,
    loading: Arc<Semaphore>,
    /// How many loads have ended.
    loads: Arc<AtomicUsize>,
}

impl Sandbox {
    /// Starts an engine and its threads.
    pub fn new(options: SandboxOptions) -> Result<Arc<Self>> {
        Self::start(options, false)
    }

    /// The same, to try plugins out. A call that traps or passes a limit is made again, to find the
    /// line that its [`Fault::Trapped`](crate::Fault::Trapped) then names. Calls can be made
    /// [`afresh`](crate::afresh).
    pub fn for_authors(options: SandboxOptions) -> Result<Arc<Self>> {
        Self::start(options, true)
    }

    fn start(options: SandboxOptions, for_authors: bool) -> Result<Arc<Self>> {
        heap::bound();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Arc::new(Self {
            runtime: Arc::new(Runtime::start(
                options.cache_dir,
                options.cache_size,
                options.guest_memory,
                cores,
                for_authors,
            )?),
            // More than the cores, so that a guest that is stuck in `configure` stalls no other.
            loading: Arc::new(Semaphore::new(cores.min(8) + 2)),
            loads: Arc::default(),
        }))
    }

    /// Compiles, configures and snapshots a component. `name` labels its log lines.
    ///
    /// Guests of equal components share all that their configs leave alike, so a further one
    /// costs little more than its `configure`.
    pub async fn load(
        self: &Arc<Self>,
        name: &str,
        wasm: Bytes,
        config: String,
        limits: Limits,
    ) -> Result<Arc<Guest>> {
        let turn = self.loading.clone().acquire_owned().await?;
        let (runtime, name) = (self.runtime.clone(), name.to_owned());
        let span = tracing::Span::current();
        let guest = tokio::task::spawn_blocking(move || {
            let _held = (turn, span.enter());
            prepare::guest(&runtime, &name, wasm, config, limits)
        });
        let guest = guest.await.context("the module could not be processed");

        let (loads, load) = (self.loads.clone(), self.loads.fetch_add(1, Relaxed) + 1);
        let runtime = Arc::downgrade(&self.runtime);
        tokio::spawn(async move {
            tokio::time::sleep(shelf::LINGER).await;
            let forgot = (runtime.upgrade()).is_some_and(|runtime| runtime.images.forget_unused());
            // Trimming walks the whole heap, so of many loads only the last does it.
            if forgot || loads.load(Relaxed) == load {
                heap::trim();
            }
        });
        Ok(Arc::new(guest??))
    }

    /// Calls a function of `wasmada:library/kubernetes`. The inner error is the function's own.
    pub async fn consult(
        &self,
        name: String,
        texts: Vec<String>,
    ) -> Result<Result<String, String>> {
        let runtime = self.runtime.clone();
        tokio::task::spawn_blocking(move || prepare::consult(&runtime, &name, &texts)).await?
    }
}
