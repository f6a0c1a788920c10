use std::time::Duration;

/// What one call may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Time spent running or asleep, but not waiting for a turn.
    pub timeout: Duration,
    /// Bytes, summed over the component's memories.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(1),
            memory: 128 << 20,
        }
    }
}
