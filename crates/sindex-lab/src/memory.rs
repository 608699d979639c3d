//! Asking the system for its free memory.

/// The memory that this process may still take, in bytes, within its container's limit.
pub fn available_memory() -> u64 {
    // Where the system cannot tell, its allocator is the only check.
    let Ok(mut system) = sysinfo::System::new() else {
        return u64::MAX;
    };
    system.refresh_memory();
    // A container's use includes file cache, which is given back on demand.
    let limit = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(limit)
}
