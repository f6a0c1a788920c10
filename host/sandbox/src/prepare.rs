//! From a component's bytes to a [`Guest`]: configure an instance, and keep its state.
//! All of this blocks its thread.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use bytes::Bytes;
use tokio::runtime::Handle;
use wasmada_core::limits::Limits;
use wasmtime::Store;
use wasmtime::component::Instance;

use crate::context::{Context, Shared};
use crate::fault::Fault;
use crate::guest::{Demand, Guest, Start};
use crate::images::Blank;
use crate::output::Log;
use crate::records::Offer;
use crate::runtime::Runtime;

/// Configuring is done once and may do far more than a call, such as starting a runtime.
const LEAST_TIME_TO_CONFIGURE: Duration = Duration::from_secs(5);
/// How often to try, a tenth of a second apart, while calls take up the whole host.
const ATTEMPTS: u32 = 50;

pub(crate) fn guest(
    runtime: &Arc<Runtime>,
    name: &str,
    wasm: Bytes,
    config: String,
    limits: Limits,
) -> Result<Guest> {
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

    let blank = runtime.images.blank(wasm)?;
    let imports = blank.imports.clone();
    let (mut store, instance, offers) = steps.configure(&blank, &config)?;
    let state = (blank.accessors.as_ref())
        .map_err(|why| anyhow!("{why:#}"))
        .and_then(|accessors| steps.run(accessors.read(&mut store, instance))?);
    let start = match state {
        Ok(state) => {
            let start = Start::From(runtime.images.snapshot(&blank, state)?);
            drop(store);
            // Proves that it starts within this plugin's limits.
            steps.instantiate(async |store| start.instance(store, None).await)?;
            start
        }
        Err(why) => {
            let why = format!("{why:#}");
            tracing::warn!(
                plugin = name,
                why,
                "no snapshot, so each call will configure anew"
            );
            Start::Anew(blank, config)
        }
    };
    Ok(Guest {
        offers,
        imports,
        attachment: Default::default(),
        queue: runtime.scheduler.queue(),
        runtime: runtime.clone(),
        timeout: limits.timeout,
        time_to_configure: steps.time,
        shared,
        start,
        demand: Demand::new(),
    })
}

struct Steps<'a> {
    runtime: &'a Runtime,
    shared: &'a Arc<Shared>,
    time: Duration,
}

impl Steps<'_> {
    fn configure(
        &self,
        blank: &Blank,
        config: &str,
    ) -> Result<(Store<Context>, Instance, Vec<Offer>)> {
        let (mut store, instance) =
            self.instantiate(async |store| blank.template.instantiate_async(store).await)?;
        blank.exports.check_configure(&mut store, &instance)?;
        let offers = self.run(blank.exports.configure(&mut store, &instance, config));
        let offers = match offers.and_then(|offers| offers.map_err(|e| store.data().fault(&e))) {
            Ok(offers) => offers,
            Err(Fault::Refused(why)) => bail!("the plugin refused its config: {why}"),
            Err(fault) => bail!("configuring the plugin failed: {fault}"),
        };
        for hook in offers.iter().flat_map(|offer| &offer.hooks) {
            blank.exports.check(&mut store, &instance, *hook)?;
        }
        Ok((store, instance, offers))
    }

    fn instantiate(
        &self,
        start: impl AsyncFn(&mut Store<Context>) -> wasmtime::Result<Instance>,
    ) -> Result<(Store<Context>, Instance)> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let mut store = Context::store(&self.runtime.engine, self.shared);
            let started = self.run(start(&mut store));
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
