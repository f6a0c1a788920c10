//! The engine's settings, and the reason for each.

use std::num::NonZero;

use anyhow::Result;
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

/// The most instances alive at once, over all plugins.
pub(crate) const INSTANCES: u32 = 128;
/// Enough for the function tables of the largest language runtimes.
pub(crate) const TABLE_ELEMENTS: usize = 100_000;
/// A component of dynamically linked libraries, as Python's is, has dozens of core instances.
pub(crate) const CORE_INSTANCES: usize = 128;
/// The most memories in one component, and likewise tables.
pub(crate) const MEMORIES: usize = 8;
/// As many as fit on a guest's stack. Wasmtime reserves room for them all, or reports none.
const FRAMES: usize = 1 << 15;

/// Starts with pooled instances, or without where the address space is too small for the pool.
pub(crate) fn start(with_stacks: bool) -> Result<Engine> {
    Engine::new(config(with_stacks).allocation_strategy(pool())).or_else(|error| {
        tracing::warn!("instances cannot be pooled, so calls will be slower: {error:#}");
        // Reserving 4 GiB for each memory saves bounds checks, but is what just failed.
        let mut config = config(with_stacks);
        config
            .memory_reservation(0)
            .memory_reservation_for_growth(16 << 20);
        Ok(Engine::new(config.memory_guard_size(64 << 10))?)
    })
}

fn config(with_stacks: bool) -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        // A snapshot up to this size is mapped into each instance, however sparse, and not copied.
        .memory_guaranteed_dense_image_size(256 << 20)
        // Only an author is shown a place in the stack, and these tables are a third of compiled code.
        .wasm_backtrace_max_frames(NonZero::new(FRAMES).filter(|_| with_stacks))
        .generate_address_map(with_stacks);
    config
}

fn pool() -> PoolingAllocationConfig {
    // Restoring dirty pages by copying is far cheaper than faulting them in again, but
    // without PAGEMAP_SCAN (Linux 6.7) to tell which they are, all that is kept is copied.
    let resident = match PoolingAllocationConfig::is_pagemap_scan_available() {
        true => 1 << 20,
        false => 16 << 10,
    };
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(INSTANCES)
        .total_stacks(INSTANCES)
        .total_core_instances(INSTANCES * CORE_INSTANCES as u32)
        // Most components have one memory and two tables. Each memory reserves 4 GiB of addresses.
        .total_memories(INSTANCES * 2)
        .total_tables(INSTANCES * 4)
        .max_memories_per_module(MEMORIES as u32)
        .max_tables_per_module(MEMORIES as u32)
        .table_elements(TABLE_ELEMENTS)
        // These two are checks and reserve nothing.
        .max_core_instance_size(16 << 20)
        .max_component_instance_size(64 << 20)
        .pagemap_scan(Enabled::Auto)
        .linear_memory_keep_resident(resident)
        .table_keep_resident(16 << 10);
    pool
}
