//! How long to wait before trying again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};

/// Pauses that double with each failure in a row. Each is lengthened at random by up to as much
/// again, so that replicas which failed together do not return together.
#[derive(Clone, Copy, Debug)]
pub struct Pace(ExponentialBuilder);

impl Pace {
    pub const fn new(first: Duration, longest: Duration) -> Self {
        let pauses = ExponentialBuilder::new().without_max_times().with_jitter();
        Self(pauses.with_min_delay(first).with_max_delay(longest))
    }

    /// The pause after a failure that `earlier` others came before.
    pub fn after(self, earlier: usize) -> Duration {
        // No pause goes on doubling for longer than this.
        let pause = self.0.build().nth(earlier.min(32));
        pause.expect("the pauses have no end")
    }
}
