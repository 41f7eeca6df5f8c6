//! Checks in advance whether an allocation can succeed, because polars and `vec!` abort the
//! process when one fails.

use std::sync::LazyLock;

/// Allocations below this size are assumed to succeed.
const MIN_CHECKED_BYTES: usize = 8 << 20;

/// The smaller of the cgroup memory limit and the physical memory, in bytes.
///
/// A trial allocation cannot detect these limits: the kernel overcommits, and kills the process
/// later, when the pages are used.
static MEMORY_LIMIT: LazyLock<usize> = LazyLock::new(|| {
    let cgroup_paths = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let read_limit = |path| std::fs::read_to_string(path).ok()?.trim().parse().ok();
    let cgroup_limits = cgroup_paths.into_iter().filter_map(read_limit);
    cgroup_limits.chain(query_physical_memory()).min().unwrap_or(usize::MAX)
});

#[cfg(unix)]
fn query_physical_memory() -> Option<usize> {
    // SAFETY: `sysconf` has no side effects, and returns −1 for an unsupported `name`.
    let read_sysconf = |name| usize::try_from(unsafe { libc::sysconf(name) }).ok();
    read_sysconf(libc::_SC_PHYS_PAGES)?.checked_mul(read_sysconf(libc::_SC_PAGESIZE)?)
}

/// Windows does not overcommit, so the trial allocation is sufficient.
#[cfg(not(unix))]
fn query_physical_memory() -> Option<usize> {
    None
}

/// Returns whether an allocation of `byte_count` bytes is within the memory limits.
pub fn can_allocate(byte_count: usize) -> bool {
    if byte_count < MIN_CHECKED_BYTES {
        return true;
    }
    // The trial allocation detects a limit on the address space. Its pages are never accessed.
    let mut trial_buffer = Vec::<u8>::new();
    let is_within_limits =
        byte_count <= *MEMORY_LIMIT && trial_buffer.try_reserve_exact(byte_count).is_ok();
    std::hint::black_box(trial_buffer);
    is_within_limits
}
