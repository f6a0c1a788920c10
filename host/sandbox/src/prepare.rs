//! From a component's bytes to a [`Guest`]: configure an instance, and keep its state.
//! All of this blocks its thread.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use bytes::Bytes;
use tokio::runtime::Handle;
use wasmada_core::limits::Limits;
use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

use crate::context::{Context, Manner, Shared};
use crate::fault::Fault;
use crate::guest::{Demand, Guest, Rehearsal, Start};
use crate::images::Blank;
use crate::library;
use crate::output::Log;
use crate::records::Offer;
use crate::runtime::Runtime;
use crate::trail::Map;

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
    let blank = runtime.images.blank(wasm.clone())?;
    let imports = blank.imports.clone();
    let needs_library = imports.iter().any(|name| library::is_import(name));
    let library = needs_library.then(|| library(runtime)).transpose()?;
    let mut steps = Steps::new(runtime, name, limits, library);
    let rehearsal = runtime.for_authors.then(|| Rehearsal {
        anew: Start::Anew(blank.clone(), config.clone()),
        map: Map::of(&wasm, &imports),
    });
    steps.map = rehearsal.as_ref().and_then(|own| own.map.clone());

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
        queue: runtime.scheduler.queue(),
        runtime: runtime.clone(),
        timeout: limits.timeout,
        time_to_configure: steps.time,
        shared: steps.shared,
        start,
        demand: Demand::new(),
        calls: 0.into(),
        rehearsal,
    })
}

/// The library's snapshot, which is made when the first plugin needs it.
pub(crate) fn library(runtime: &Runtime) -> Result<InstancePre<Context>> {
    let mut known = runtime.library.lock().expect("no holder panics");
    if let Some(library) = &*known {
        return Ok(library.clone());
    }
    let steps = Steps::new(runtime, "library", Limits::default(), None);
    let blank = runtime.images.blank(Bytes::from_static(library::WASM))?;
    let (mut store, instance, _) = steps.configure(&blank, "{}")?;
    let accessors = blank.accessors.as_ref().map_err(|why| anyhow!("{why:#}"))?;
    let state = steps.run(accessors.read(&mut store, instance))??;
    Ok(known.insert(runtime.images.alone(&blank, state)?).clone())
}

/// Calls a function of the library for a program that is not a guest.
pub(crate) fn consult(runtime: &Runtime, name: &str, texts: &[String]) -> Result<library::Answer> {
    let (steps, library) = (
        Steps::new(runtime, name, Limits::default(), None),
        library(runtime)?,
    );
    let (mut store, at) =
        steps.instantiate(async |store| library.instantiate_async(store).await)?;
    let answer = steps.run(async {
        match texts {
            [a] => library::call(&mut store, at, name, (a,)).await,
            [a, b] => library::call(&mut store, at, name, (a, b)).await,
            [a, b, c] => library::call(&mut store, at, name, (a, b, c)).await,
            _ => wasmtime::bail!("no function takes {} arguments", texts.len()),
        }
    });
    Ok(answer??)
}

struct Steps<'a> {
    runtime: &'a Runtime,
    shared: Arc<Shared>,
    time: Duration,
    map: Option<Map>,
}

impl<'a> Steps<'a> {
    fn new(
        runtime: &'a Runtime,
        name: &str,
        limits: Limits,
        library: Option<InstancePre<Context>>,
    ) -> Self {
        let shared = Shared {
            log: Log::new(name),
            memory_limit: limits.memory,
            budget: Arc::new(runtime.memory.share()),
            library,
        };
        Self {
            runtime,
            shared: Arc::new(shared),
            time: limits.timeout.max(LEAST_TIME_TO_CONFIGURE),
            map: None,
        }
    }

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
            Err(fault) => {
                drop(store);
                bail!(
                    "configuring the plugin failed: {}",
                    self.placed(fault, blank, config)
                )
            }
        };
        for hook in offers.iter().flat_map(|offer| &offer.hooks) {
            blank.exports.check(&mut store, &instance, *hook)?;
        }
        Ok((store, instance, offers))
    }

    /// For an author, configures again to find where the fault happens.
    fn placed(&self, fault: Fault, blank: &Blank, config: &str) -> Fault {
        let Some(trail) = self.map.as_ref().and_then(|map| map.trail(&fault)) else {
            return fault;
        };
        let manner = Manner::Traced(trail.clone());
        let mut store = Context::store(&self.runtime.engine, &self.shared, manner);
        let again = self.run(async {
            let instance = blank.template.instantiate_async(&mut store).await?;
            blank.exports.configure(&mut store, &instance, config).await
        });
        match again.and_then(|offers| offers.map_err(|e| store.data().fault(&e))) {
            Ok(_) => fault,
            Err(_) => trail.explain(fault),
        }
    }

    fn instantiate(
        &self,
        start: impl AsyncFn(&mut Store<Context>) -> wasmtime::Result<Instance>,
    ) -> Result<(Store<Context>, Instance)> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let mut store = Context::store(&self.runtime.engine, &self.shared, Manner::Usual);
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
