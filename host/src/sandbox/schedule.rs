//! Keeps slow calls out of the way of quick ones.
//!
//! Most calls take microseconds, less than a hand-over to another thread, so a call starts
//! on its caller's. If it is still running after a tick or two, or sleeps, it moves to the
//! slow lane: threads of their own, where plugins take turns a tick at a time. While a
//! plugin has a call there, its other calls start there, so that a plugin that spins costs
//! the callers' threads one turn and not one for each call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::task::Poll;
use std::thread::{self, Thread};
use std::time::Duration;

use anyhow::Result;
use futures::future::BoxFuture;
use tokio::runtime::{self, Runtime};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::task::AbortOnDropHandle;
use wasmtime::Engine;

use super::Fault;

const TICK: Duration = Duration::from_millis(1);
/// The first tick may come at once, so two give a call at least one whole tick.
pub(super) const FIRST_TURN_TICKS: u64 = 2;
/// The ticker stops after this many ticks without a call, so that an idle host is idle.
const IDLE_TICKS: u32 = 100;
/// The most calls that one plugin may have running.
const CALLS_IN_FLIGHT: usize = 16;
/// How long a further call waits for one of those to end.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) struct Scheduler {
    slow_lane: Option<Runtime>,
    turns: usize,
    activity: Arc<Activity>,
    ticker: Thread,
}

#[derive(Default)]
struct Activity {
    running: AtomicUsize,
    parked: AtomicBool,
    stopped: AtomicBool,
}

/// One plugin's place in the schedule.
pub(super) struct Queue {
    in_flight: Semaphore,
    slow: AtomicUsize,
    turns: Arc<Semaphore>,
}

/// Counts something for as long as it lives.
pub(super) struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    fn new(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, SeqCst);
        Self(count)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Scheduler {
    pub fn start(engine: &Engine, cores: usize) -> Result<Self> {
        let activity = Arc::new(Activity::default());
        let (engine, watched) = (engine.clone(), activity.clone());
        let ticker = thread::Builder::new().name("ticker".into());
        let ticker = ticker.spawn(move || tick(&engine, &watched))?;
        let slow_lane = runtime::Builder::new_multi_thread()
            .thread_name("slow-lane")
            .worker_threads(cores.max(2))
            // Each poll may take a whole tick, and deadlines must be looked at between them.
            .event_interval(1)
            .global_queue_interval(2)
            .enable_time()
            .build()?;
        Ok(Self {
            slow_lane: Some(slow_lane),
            // No plugin gets all of the lane's threads.
            turns: (cores - 1).max(1),
            activity,
            ticker: ticker.thread().clone(),
        })
    }

    pub fn queue(&self) -> Queue {
        Queue {
            in_flight: Semaphore::new(CALLS_IN_FLIGHT),
            slow: AtomicUsize::new(0),
            turns: Arc::new(Semaphore::new(self.turns)),
        }
    }

    /// Keeps ticks coming. Without them, nothing interrupts a guest.
    pub fn ticking(&self) -> Counted<'_> {
        let running = Counted::new(&self.activity.running);
        if self.activity.parked.load(SeqCst) {
            self.ticker.unpark();
        }
        running
    }

    /// Runs a call that yields at each tick, and drops it if it outlasts `limit`.
    pub async fn run<T: Send + 'static>(
        &self,
        queue: &Queue,
        limit: Duration,
        mut call: BoxFuture<'static, Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let _place = match queue.in_flight.try_acquire() {
            Ok(place) => place,
            Err(_) => match timeout(PATIENCE, queue.in_flight.acquire()).await {
                Ok(Ok(place)) => place,
                _ => return Err(Fault::Overloaded("the plugin has too many calls running")),
            },
        };
        let _ticking = self.ticking();
        let deadline = Instant::now() + limit;
        if queue.slow.load(Relaxed) == 0
            && let Poll::Ready(result) = futures::poll!(&mut call)
        {
            return result;
        }

        let _slow = Counted::new(&queue.slow);
        let turns = queue.turns.clone();
        let lane = self.slow_lane.as_ref().expect("it is there until the drop");
        let task = lane.spawn(async move { timeout_at(deadline, in_turns(call, &turns)).await });
        match AbortOnDropHandle::new(task).await {
            Ok(Ok(result)) => result,
            Ok(Err(_)) => Err(Fault::Timeout(limit)),
            Err(error) => Err(Fault::Trapped(format!(
                "the host failed to run it: {error}"
            ))),
        }
    }
}

/// Polls a call only while it holds one of its plugin's turns.
async fn in_turns<T>(mut call: BoxFuture<'static, T>, turns: &Semaphore) -> T {
    loop {
        let turn = turns.acquire().await;
        if let Poll::Ready(result) = futures::poll!(&mut call) {
            return result;
        }
        drop(turn);
        futures::pending!();
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.activity.stopped.store(true, SeqCst);
        self.ticker.unpark();
        // A runtime may not be waited for inside another, which is where this often runs.
        if let Some(lane) = self.slow_lane.take() {
            lane.shutdown_background();
        }
    }
}

fn tick(engine: &Engine, activity: &Activity) {
    let idle = || activity.running.load(SeqCst) == 0;
    let mut idle_ticks = 0;
    while !activity.stopped.load(SeqCst) {
        thread::sleep(TICK);
        engine.increment_epoch();
        idle_ticks = if idle() { idle_ticks + 1 } else { 0 };
        if idle_ticks == IDLE_TICKS {
            // A call that starts now either is seen below or sees `parked`.
            activity.parked.store(true, SeqCst);
            if idle() {
                thread::park();
            }
            activity.parked.store(false, SeqCst);
            idle_ticks = 0;
        }
    }
}
