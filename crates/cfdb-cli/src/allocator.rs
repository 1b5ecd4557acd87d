//! Extraction makes millions of small allocations, on which the system's allocator is slow.

use libmimalloc_sys::mi_option_t;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay`, for which the bindings have no constant.
const PURGE_DELAY: mi_option_t = 15;

/// Returns freed memory after 10 ms instead of a second, so that one step does not pile up on the last.
pub fn tune() {
    set(PURGE_DELAY, 10);
}

/// Has the system map the start of the heap 2 MB at a time. Page faults are otherwise a quarter of a short
/// run. It raises the peak by up to 100 MB.
#[expect(unsafe_code, reason = "no safe call gives advice about the heap")]
#[cfg(target_os = "linux")]
pub fn use_huge_pages() {
    /// `mi_option_minimal_purge_size`, in KiB. To return less than a huge page would break it up.
    const MINIMAL_PURGE_SIZE: mi_option_t = 44;
    const HUGE_PAGE: usize = 2 << 20;
    const ADVISED_BYTES: usize = 192 << 20;

    set(MINIMAL_PURGE_SIZE, 2048);
    // So early, a large block lies at the start of the heap. A small one may share a page from before the heap was mapped.
    let mut early = std::hint::black_box(Vec::<u8>::with_capacity(HUGE_PAGE / 2));
    let start = early.as_mut_ptr().map_addr(|address| address & !(HUGE_PAGE - 1));
    // SAFETY: this advice changes no memory's content, and is refused for a range that is not mapped.
    unsafe { libc::madvise(start.cast(), ADVISED_BYTES, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
pub fn use_huge_pages() {}

#[expect(unsafe_code, reason = "mimalloc has no safe way to set an option")]
fn set(option: mi_option_t, value: std::ffi::c_long) {
    // SAFETY: this only stores a number, and no other thread has started yet.
    unsafe { libmimalloc_sys::mi_option_set(option, value) }
}
