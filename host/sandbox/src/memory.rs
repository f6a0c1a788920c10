//! Bounds memory three ways: for a call, for a plugin's calls, and for all calls.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use wasmtime::ResourceLimiter;

use crate::engine;
use crate::fault::Fault;

/// What a call has without drawing on a budget. Ordinary calls stay within it, so they
/// are answered even while others have used the budget up.
const ALLOWANCE: usize = 4 << 20;

/// Bytes that calls share.
pub(crate) struct Budget {
    size: usize,
    used: AtomicUsize,
    within: Option<Arc<Budget>>,
}

impl Budget {
    pub(crate) fn new(size: usize) -> Self {
        Self {
            size,
            used: AtomicUsize::new(0),
            within: None,
        }
    }

    /// A budget for one plugin, which leaves at least half for the others.
    pub(crate) fn share(self: &Arc<Self>) -> Self {
        Self {
            within: Some(self.clone()),
            ..Self::new(self.size / 2)
        }
    }

    /// Takes `more` for a call that has `held`, even if that overdraws. A call that has a
    /// budget to itself may overdraw it: one that is allowed more could never run otherwise.
    fn take(&self, held: usize, more: usize) -> bool {
        let before = self.used.fetch_add(more, Relaxed);
        let outer = self
            .within
            .as_ref()
            .is_none_or(|outer| outer.take(held, more));
        outer && (before == held || before + more <= self.size)
    }

    fn give_back(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
        self.within.iter().for_each(|outer| outer.give_back(bytes));
    }
}

/// One call's account. It sums over memories, which wasmtime's own limits do not.
pub(crate) struct Meter {
    pub limit: usize,
    budget: Arc<Budget>,
    size: usize,
    drawn: usize,
    others: usize,
}

impl Meter {
    pub(crate) fn new(limit: usize, budget: Arc<Budget>) -> Self {
        Self {
            limit,
            budget,
            size: 0,
            drawn: 0,
            others: 0,
        }
    }

    /// Leaves this account only what another of the same call has not used.
    pub(crate) fn share(&mut self, other: &Self) {
        self.others = other.size;
    }
}

impl ResourceLimiter for Meter {
    // An error ends the call with its cause. A refusal would leave the guest to crash without one.
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let size = self.size.saturating_add(desired - current);
        if size.saturating_add(self.others) > self.limit {
            return Err(Fault::Memory(self.limit).into());
        }
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.size = size;
        let (held, more) = (self.drawn, size.saturating_sub(ALLOWANCE) - self.drawn);
        self.drawn += more;
        if more > 0 && !self.budget.take(held, more) {
            return Err(Fault::Overloaded("other calls hold the host's memory for plugins").into());
        }
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, to: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(to <= engine::TABLE_ELEMENTS)
    }

    fn instances(&self) -> usize {
        engine::CORE_INSTANCES
    }

    fn memories(&self) -> usize {
        engine::MEMORIES
    }

    fn tables(&self) -> usize {
        engine::MEMORIES
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if self.drawn > 0 {
            self.budget.give_back(self.drawn);
        }
    }
}
