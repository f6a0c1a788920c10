use std::time::Duration;

use wasmada_values::{Notation, Quantity};
use wasmtime::{PoolConcurrencyLimitError, Trap};

/// Why a call into a guest gave no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// The guest returned an error.
    #[error("{0}")]
    Refused(String),
    /// The guest panicked or broke a rule of WebAssembly.
    #[error("{0}")]
    Trapped(String),
    #[error("it passed its time limit of {} (spec.limits.timeout)", humantime::format_duration(*.0))]
    Timeout(Duration),
    #[error("it passed its memory limit of {} (spec.limits.memory)", as_quantity(*.0))]
    Memory(usize),
    /// The host is too busy, through no fault of this call.
    #[error("{0}; try again")]
    Overloaded(&'static str),
}

impl Fault {
    /// Explains an error from wasmtime, with the start of what the guest wrote to standard error.
    pub(crate) fn of(error: &wasmtime::Error, stderr: &str) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        if error.is::<PoolConcurrencyLimitError>() {
            return Self::Overloaded("the host is running as many calls as it can");
        }
        let cause = match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow) => "it overflowed its stack".to_owned(),
            Some(trap) => format!("it crashed: {trap}"),
            // The type of this error is private to wasmtime.
            None if error
                .root_cause()
                .to_string()
                .contains("fuel allocated for hostcalls") =>
            {
                "it handed the host more than 32 MiB at once".to_owned()
            }
            None => format!("it crashed: {}", error.root_cause()),
        };
        Self::Trapped(match stderr.lines().find(|line| !line.trim().is_empty()) {
            Some(line) => format!("{cause}, after writing: {}", crate::output::cut(line)),
            None => cause,
        })
    }
}

fn as_quantity(bytes: usize) -> Quantity {
    Quantity::from(bytes as i64).with_notation(Notation::Binary)
}
