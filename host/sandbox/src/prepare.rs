//! From a component's bytes to a [`Guest`]: compile, configure, snapshot, compile again.
//! All of this blocks its thread.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail};
use tokio::runtime::Handle;
use wasmada_core::limits::Limits;
use wasmparser::Parser;
use wasmtime::component::{Instance, Linker};
use wasmtime::{Module, Store};

use crate::abi::Exports;
use crate::context::{Context, Shared};
use crate::detach;
use crate::fault::Fault;
use crate::guest::{Guest, Image};
use crate::output::Log;
use crate::records::Offer;
use crate::runtime::Runtime;
use crate::snapshot::Instrumented;

/// Configuring is done once and may do far more than a call, such as starting a runtime.
const LEAST_TIME_TO_CONFIGURE: Duration = Duration::from_secs(5);
/// How often to try, a tenth of a second apart, while calls take up the whole host.
const ATTEMPTS: u32 = 50;

pub(crate) fn guest(
    runtime: &Arc<Runtime>,
    name: &str,
    wasm: &[u8],
    config: String,
    limits: Limits,
) -> Result<Guest> {
    if Parser::is_core_wasm(wasm) {
        bail!("the file is a core WebAssembly module, not a component; `wasmada build` makes one");
    } else if !Parser::is_component(wasm) {
        bail!("the file is not WebAssembly");
    }
    let shared = Arc::new(Shared {
        log: Log::new(name),
        memory_limit: limits.memory,
        budget: Arc::new(runtime.memory.share()),
    });
    let steps = Steps {
        runtime,
        shared: &shared,
        time: limits.timeout.max(LEAST_TIME_TO_CONFIGURE),
    };

    let instrumented = Instrumented::new(wasm);
    let first = instrumented.as_ref().map_or(wasm, Instrumented::wasm);
    let mut image = steps.image(first, &runtime.linker)?;
    let ty = image.template.component().component_type();
    let imports = ty
        .imports(&runtime.engine)
        .map(|(name, _)| name.to_owned())
        .collect();
    let (mut store, instance, offers) = steps.configure(&image, &config)?;

    let snapshot =
        instrumented.and_then(|ready| steps.run(ready.snapshot(&mut store, instance))?);
    drop(store);
    match snapshot {
        Ok(snapshot) => image = steps.restore(&snapshot)?,
        Err(why) => {
            let why = format!("{why:#}");
            tracing::warn!(
                plugin = name,
                why,
                "no snapshot, so each call will configure anew"
            );
            image.config = Some(config);
        }
    }
    Ok(Guest {
        offers,
        imports,
        attachment: Default::default(),
        queue: runtime.scheduler.queue(),
        runtime: runtime.clone(),
        timeout: limits.timeout,
        time_to_configure: steps.time,
        shared,
        image,
    })
}

struct Steps<'a> {
    runtime: &'a Runtime,
    shared: &'a Arc<Shared>,
    time: Duration,
}

impl Steps<'_> {
    fn image(&self, wasm: &[u8], linker: &Linker<Context>) -> Result<Image> {
        let code = self
            .runtime
            .cache
            .compile(wasm)
            .context("the module does not compile")?;
        let exports = Exports::find(&code.component)?;
        let template = (linker.instantiate_pre(&code.component)).map_err(|error| {
            anyhow!("the module needs what this host does not provide: {error:#}")
        })?;
        Ok(Image {
            template,
            exports,
            config: None,
            _code: code,
        })
    }

    fn configure(
        &self,
        image: &Image,
        config: &str,
    ) -> Result<(Store<Context>, Instance, Vec<Offer>)> {
        let (mut store, instance) = self.instantiate(image)?;
        image.exports.check_configure(&mut store, &instance)?;
        let offers = self.run(image.exports.configure(&mut store, &instance, config));
        let offers = match offers.and_then(|offers| offers.map_err(|e| store.data().fault(&e))) {
            Ok(offers) => offers,
            Err(Fault::Refused(why)) => bail!("the plugin refused its config: {why}"),
            Err(fault) => bail!("configuring the plugin failed: {fault}"),
        };
        for hook in offers.iter().flat_map(|offer| &offer.hooks) {
            image.exports.check(&mut store, &instance, *hook)?;
        }
        Ok((store, instance, offers))
    }

    /// Links a snapshot's code to its memory, and proves that the two start.
    fn restore(&self, snapshot: &[u8]) -> Result<Image> {
        let parts = detach::split(snapshot).context("the snapshot cannot be taken apart")?;
        let memory = Module::from_binary(&self.runtime.engine, &parts.memory)?;
        let mut linker = self.runtime.linker.clone();
        linker.root().module(detach::IMPORT, &memory)?;
        let image = self.image(&parts.code, &linker)?;
        self.instantiate(&image)?;
        Ok(image)
    }

    fn instantiate(&self, image: &Image) -> Result<(Store<Context>, Instance)> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let mut store = Context::store(&self.runtime.engine, self.shared);
            let started = self.run(image.template.instantiate_async(&mut store));
            match started.and_then(|started| started.map_err(|e| store.data().fault(&e))) {
                Ok(instance) => return Ok((store, instance)),
                Err(Fault::Overloaded(_)) if attempts.next().is_some() => drop(store),
                Err(fault) => bail!("starting the plugin failed: {fault}"),
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    fn run<T>(&self, step: impl Future<Output = T>) -> Result<T, Fault> {
        let _ticking = self.runtime.scheduler.ticking();
        let step = async { tokio::time::timeout(self.time, step).await };
        Handle::current()
            .block_on(step)
            .map_err(|_| Fault::Timeout(self.time))
    }
}
