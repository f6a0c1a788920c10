//! Makes a thing once for all the guests that need it.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

/// How long what no guest holds stays in memory, for the next plugin of the same module.
pub(crate) const LINGER: Duration = Duration::from_secs(2);

type Slot<V> = Arc<OnceLock<Result<V, String>>>;

pub(crate) struct Shelf<K, V>(Mutex<HashMap<K, (Slot<V>, Instant)>>);

/// A thing from a shelf. While it is held, it is not made again.
pub(crate) struct Held<V>(Slot<V>);

impl<K, V> Default for Shelf<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> Shelf<K, V> {
    /// Blocks until the thing is made, by this thread or another.
    pub(crate) fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Held<V>> {
        let slot = {
            let mut slots = self.0.lock().expect("no holder panics");
            let now = Instant::now();
            let (slot, used) = slots.entry(key).or_insert_with(|| (Slot::default(), now));
            *used = now;
            slot.clone()
        };
        match slot.get_or_init(|| make().map_err(|error| format!("{error:#}"))) {
            Ok(_) => Ok(Held(slot)),
            Err(message) => Err(anyhow!(message.clone())),
        }
    }

    /// Tells whether there was anything to forget.
    pub(crate) fn forget_unused(&self) -> bool {
        let mut slots = self.0.lock().expect("no holder panics");
        let before = slots.len();
        slots.retain(|_, (slot, used)| Arc::strong_count(slot) > 1 || used.elapsed() < LINGER);
        slots.len() < before
    }
}

impl<V> Clone for Held<V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<V> Deref for Held<V> {
    type Target = V;

    fn deref(&self) -> &V {
        let made = self.0.get().and_then(|made| made.as_ref().ok());
        made.expect("only what was made is held")
    }
}
