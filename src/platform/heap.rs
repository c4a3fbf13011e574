//! How the process gets its memory.

/// Has all later threads allocate from one heap. The GNU C library otherwise gives each its own, and each of those keeps
/// the memory of an index that its thread once built. It must be called before any other thread starts.
pub fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes two numbers, and only sets an option of the allocator under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}
