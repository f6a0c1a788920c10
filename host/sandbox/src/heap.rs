//! Has glibc give freed memory back. Left alone it keeps the most that the process ever
//! used, which is while compiling or reading large requests: ten times what serving needs.

pub(crate) use allocator::{bound, trim};

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "two functions of the C library")]
mod allocator {
    use std::ffi::c_int;

    const M_TRIM_THRESHOLD: c_int = -1;
    const M_MMAP_THRESHOLD: c_int = -3;

    // SAFETY: these are glibc's signatures, and both accept any arguments on any thread.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        safe fn malloc_trim(pad: usize) -> c_int;
    }

    /// Fixes the sizes above which memory goes straight back, which otherwise rise to 32 and 64 MiB.
    pub(crate) fn bound() {
        mallopt(M_MMAP_THRESHOLD, 2 << 20);
        mallopt(M_TRIM_THRESHOLD, 4 << 20);
    }

    /// Returns the free pages in the midst of the heap.
    pub(crate) fn trim() {
        malloc_trim(0);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod allocator {
    pub fn bound() {}
    pub fn trim() {}
}
