//! Extraction makes millions of small allocations, on which the system's allocator is slow.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay`, for which the bindings have no constant.
const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;

/// Returns freed memory after 10 ms instead of a second. The engine allocates for itself, and would
/// otherwise load on top of all that the extractor has just let go.
#[expect(unsafe_code, reason = "mimalloc has no safe way to set an option")]
pub fn tune() {
    // SAFETY: this only stores a number, and no other thread has started yet.
    unsafe { libmimalloc_sys::mi_option_set(PURGE_DELAY, 10) }
}
