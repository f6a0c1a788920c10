use tokio::time::Instant;

/// The soonest that something will be due without any watch saying so.
pub(super) struct Alarm(pub Instant);

impl Alarm {
    /// The next pass will be no later than this.
    pub(crate) fn set(&mut self, time: Instant) {
        self.0 = self.0.min(time);
    }

    /// Whether a time has come. If not, the next pass will be no later.
    pub(crate) fn reached(&mut self, time: Instant) -> bool {
        let reached = time <= Instant::now();
        if !reached {
            self.set(time);
        }
        reached
    }
}
