//! Giving memory back after a burst of work. Left alone, glibc keeps nearly all that the process ever used.

use std::time::Duration;

/// Blocks above this size get their own mapping, and free space above it at the end of a heap is returned.
/// Setting it also stops glibc from raising it, as far as 64 MiB, after each large block.
const LARGE_BYTES: libc::c_int = 1 << 20;
const TRIM_EVERY: Duration = Duration::from_secs(5);

#[expect(unsafe_code, reason = "the allocator has no safe interface")]
pub async fn keep_returning() {
    // SAFETY: neither function takes a pointer, and both lock the heaps that they change.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES);
        libc::mallopt(libc::M_TRIM_THRESHOLD, LARGE_BYTES);
    }
    loop {
        tokio::time::sleep(TRIM_EVERY).await;
        // SAFETY: as above.
        unsafe { libc::malloc_trim(0) };
    }
}
