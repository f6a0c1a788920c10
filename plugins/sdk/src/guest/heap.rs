//! An allocator for instances that live for one call.
//!
//! Such a call pays for each page that it dirties, which the host must restore, and far
//! more for growing memory, which takes a process-wide lock. So this allocator hands
//! out one contiguous run, from room that was grown before the snapshot. It keeps no
//! headers, so that room is all zeros and adds nothing to the snapshot.

#![expect(unsafe_code, reason = "an allocator")]

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32;
use std::cell::Cell;
use std::ptr;

const PAGE: usize = 64 << 10;
/// Enough for a call on an object of about 200 KB.
const ROOM: usize = 1 << 20;
/// The size of the smallest block, and the alignment of all.
const GRAIN: usize = 16;
const CLASSES: usize = 128;

#[global_allocator]
static HEAP: Heap = Heap {
    next: Cell::new(0),
    end: Cell::new(0),
    free: [const { Cell::new(0) }; CLASSES],
};

struct Heap {
    next: Cell<usize>,
    end: Cell<usize>,
    /// For each size class, the first freed block. Each block holds the address of the next.
    free: [Cell<usize>; CLASSES],
}

// SAFETY: a component has one thread.
unsafe impl Sync for Heap {}

/// Grows the heap, and forgets the freed blocks, which lie scattered over many pages.
pub(super) fn prepare_for_calls() {
    HEAP.free.iter().for_each(|first| first.set(0));
    HEAP.reserve(ROOM);
}

/// The class of a size, and the size of its blocks. There are four classes to a doubling.
#[inline]
fn class_of(size: usize) -> (usize, usize) {
    let last_grain = (size - 1) / GRAIN;
    let shift = (last_grain | 4).ilog2() as usize - 2;
    let steps = last_grain >> shift;
    (4 * shift + steps, ((steps + 1) << shift) * GRAIN)
}

impl Heap {
    /// Makes sure that `size` bytes follow `next`, which may move.
    #[inline]
    fn reserve(&self, size: usize) -> bool {
        size <= self.end.get() - self.next.get() || self.grow(size)
    }

    #[cold]
    fn grow(&self, size: usize) -> bool {
        let pages = size.max(ROOM / 4).div_ceil(PAGE);
        let start = wasm32::memory_grow(0, pages).checked_mul(PAGE);
        let Some((start, end)) = start.and_then(|at| Some((at, at.checked_add(pages * PAGE)?)))
        else {
            return false;
        };
        if start != self.end.replace(end) {
            self.next.set(start);
        }
        true
    }
}

// SAFETY: a block comes from memory grown for this heap or from its class's free list,
// so it is large enough and overlaps no other. All are aligned to `GRAIN`; a stricter
// alignment is met by skipping ahead.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (class, size) = class_of(layout.size());
        let reused = self.free[class].get();
        if reused != 0 && layout.align() <= GRAIN {
            // SAFETY: `dealloc` wrote the link into this block.
            self.free[class].set(unsafe { *(reused as *const usize) });
            return reused as *mut u8;
        }
        if !self.reserve(size + layout.align()) {
            return ptr::null_mut();
        }
        let block = (self.next.get() + layout.align() - 1) & !(layout.align() - 1);
        self.next.set(block + size);
        block as *mut u8
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let first = &self.free[class_of(layout.size()).0];
        // SAFETY: the block is the heap's again, and is large and aligned enough for an address.
        unsafe { *block.cast::<usize>() = first.replace(block as usize) };
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        let (old, new) = (class_of(layout.size()).1, class_of(new_size).1);
        let is_last = || block as usize + old == self.next.get();
        if new == old {
            return block;
        }
        if is_last() && self.reserve(new.saturating_sub(old)) && is_last() {
            self.next.set(block as usize + new);
            return block;
        }
        // SAFETY: the caller vouches for the block and both sizes, and `moved` is another block.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
            if !moved.is_null() {
                ptr::copy_nonoverlapping(block, moved, layout.size().min(new_size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
