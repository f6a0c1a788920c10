//! Keeps slow calls out of the way of quick ones.
//!
//! Most calls take microseconds, less than a hand-over to another thread, so a call starts
//! on its caller's. If it is still running after a tick or two, or sleeps, it moves to the
//! slow lane: threads of their own, where plugins take turns a tick at a time. While a
//! plugin has a call there, its other calls start there, so that a plugin that spins costs
//! the callers' threads one turn and not one for each call.
//!
//! A call's time limit counts its own running and sleeping, and not its waiting for others. One
//! that would wait too long is turned away, and Karmada sends it again.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::task::Poll;
use std::thread::{self, Thread};
use std::time::Duration;

use anyhow::Result;
use futures::future::BoxFuture;
use rustix::time::{ClockId, clock_gettime};
use tokio::runtime::{self, Runtime};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout};
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;
use wasmtime::Engine;

use crate::fault::Fault;

const TICK: Duration = Duration::from_millis(1);
/// The first tick may come at once, so two give a call at least one whole tick.
pub(crate) const FIRST_TURN_TICKS: u64 = 2;
/// The ticker stops after this many ticks without a call. A tick costs about as much as waking
/// it, and more than some calls.
const IDLE_TICKS: u32 = 4;
/// The most calls that one plugin may have in flight.
const CALLS_IN_FLIGHT: usize = 16;
/// Of those, how many it may have whatever other plugins are doing.
const OWN_PLACES: usize = 2;
/// All plugins' further calls share these, so that slow plugins leave instances for the rest.
const SHARED_PLACES: usize = crate::engine::INSTANCES as usize / 2;
/// How long a call waits for a place.
const PATIENCE: Duration = Duration::from_millis(250);
/// Calls that have run for this long go on a few at a time, in their order. If all took turns,
/// all would end late, and under too much load none would end at all.
const LONG: Duration = Duration::from_millis(10);
/// How long such a call waits for those before it.
const PATIENCE_OF_LONG: Duration = Duration::from_secs(5);
/// The most that a call waits in all. Karmada gives up after 30 s.
const PATIENCE_IN_ALL: Duration = Duration::from_secs(20);

thread_local! {
    /// Whether the call that this thread last polled stopped for a tick, and not to sleep.
    static INTERRUPTED: Cell<bool> = const { Cell::new(false) };
}

pub(crate) struct Scheduler {
    slow_lane: Option<Runtime>,
    shared_places: Semaphore,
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
pub(crate) struct Queue {
    own_places: Semaphore,
    further_places: Semaphore,
    slow: AtomicUsize,
    turns: Arc<Turns>,
}

struct Turns {
    running: Semaphore,
    long: Semaphore,
}

/// The right to have an instance.
pub(crate) struct Place<'a> {
    _plugins: SemaphorePermit<'a>,
    _shared: Option<SemaphorePermit<'a>>,
}

/// Counts something for as long as it lives.
pub(crate) struct Counted<'a>(&'a AtomicUsize);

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
    pub(crate) fn start(engine: &Engine, cores: usize) -> Result<Self> {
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
            shared_places: Semaphore::new(SHARED_PLACES),
            // No plugin gets all of the lane's threads.
            turns: (cores - 1).max(1),
            activity,
            ticker: ticker.thread().clone(),
        })
    }

    pub(crate) fn queue(&self) -> Queue {
        Queue {
            own_places: Semaphore::new(OWN_PLACES),
            further_places: Semaphore::new(CALLS_IN_FLIGHT - OWN_PLACES),
            slow: AtomicUsize::new(0),
            turns: Arc::new(Turns {
                running: Semaphore::new(self.turns),
                // One more, so that a single call that spins holds up no other.
                long: Semaphore::new(self.turns + 1),
            }),
        }
    }

    /// Keeps ticks coming. Without them, nothing interrupts a guest.
    pub(crate) fn ticking(&self) -> Counted<'_> {
        let running = Counted::new(&self.activity.running);
        if self.activity.parked.load(SeqCst) {
            self.ticker.unpark();
        }
        running
    }

    /// Runs a task of the sandbox's own, which ends with it.
    pub(crate) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.lane().spawn(task);
    }

    fn lane(&self) -> &Runtime {
        self.slow_lane.as_ref().expect("it is there until the drop")
    }

    /// Waits briefly for room for one more of a plugin's calls.
    pub(crate) async fn admit<'a>(&'a self, queue: &'a Queue) -> Result<Place<'a>, Fault> {
        let own = |permit| Place {
            _plugins: permit,
            _shared: None,
        };
        if let Ok(permit) = queue.own_places.try_acquire() {
            return Ok(own(permit));
        }
        let further = async {
            Some(Place {
                _plugins: queue.further_places.acquire().await.ok()?,
                _shared: Some(self.shared_places.acquire().await.ok()?),
            })
        };
        tokio::select! {
            biased;
            Some(place) = further => Ok(place),
            Ok(permit) = queue.own_places.acquire() => Ok(own(permit)),
            () = async { tokio::time::sleep(PATIENCE).await } => {
                Err(Fault::Overloaded("the plugin has too many calls running"))
            }
        }
    }

    /// Runs a call that [pauses](pause) at each tick, and drops it once it has used up `limit`.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        queue: &Queue,
        limit: Duration,
        mut call: BoxFuture<'static, Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let _ticking = self.ticking();
        if queue.slow.load(Relaxed) == 0
            && let Poll::Ready(result) = futures::poll!(&mut call)
        {
            return result;
        }

        let _slow = Counted::new(&queue.slow);
        let turns = queue.turns.clone();
        let lane = self.lane();
        let task = lane.spawn(async move { in_turns(call, &turns, limit).await }.in_current_span());
        let failed = |error| Fault::Trapped(format!("the host failed to run it: {error}"));
        AbortOnDropHandle::new(task).await.map_err(failed)?
    }
}

/// What a guest does at a tick. Tokio's own yield lets timers and sockets have their turn; a
/// bare wake would not.
pub(crate) fn pause() -> impl Future<Output = ()> {
    INTERRUPTED.set(true);
    tokio::task::yield_now()
}

/// Polls a call only while it holds one of its plugin's turns, and keeps its account.
async fn in_turns<T>(
    mut call: BoxFuture<'static, Result<T, Fault>>,
    turns: &Turns,
    limit: Duration,
) -> Result<T, Fault> {
    const LATE: Fault = Fault::Overloaded("the call has waited too long for its turn");
    let started = Instant::now();
    let (mut ran, mut slept, mut long) = (Duration::ZERO, Duration::ZERO, None);
    loop {
        if ran >= LONG && long.is_none() {
            let admitted = timeout(PATIENCE_OF_LONG, turns.long.acquire()).await;
            long = Some(admitted.map_err(|_| LATE)?);
        }
        let turn = turns.running.acquire().await;
        INTERRUPTED.set(false);
        let before = thread_time();
        if let Poll::Ready(result) = futures::poll!(&mut call) {
            return result;
        }
        ran += thread_time() - before;
        drop(turn);

        let used = ran + slept;
        let left = limit.checked_sub(used).ok_or(Fault::Timeout(limit))?;
        if started.elapsed() > used + PATIENCE_IN_ALL {
            return Err(LATE);
        } else if INTERRUPTED.get() {
            futures::pending!();
        } else {
            long = None;
            let asleep = Instant::now();
            _ = timeout(left, async { futures::pending!() }).await;
            slept += asleep.elapsed();
        }
    }
}

/// How long this thread has run, which leaves out the time that the system gave to others.
fn thread_time() -> Duration {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.try_into().expect("it is not negative")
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
