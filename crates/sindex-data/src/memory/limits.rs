//! Asking the system for its limits on memory.

use std::collections::HashMap;
use std::fs;

use sysinfo::System;

use super::cgroup;

/// What sets a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Machine,
    /// The process's cgroup or one above it, as a container or Slurm's `--mem` sets.
    Cgroup,
    /// `ulimit -v`, which counts all that is reserved.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    AddressSpace,
    /// `ulimit -d`, which counts what is reserved and can be written to.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    DataSize,
}

/// A limit, in bytes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Limit {
    pub(super) source: Source,
    pub(super) total: u64,
    pub(super) free: u64,
}

impl Limit {
    /// Whether memory counts as soon as it is reserved, and not only once it is used.
    pub(super) fn counts_reservations(&self) -> bool {
        matches!(self.source, Source::AddressSpace | Source::DataSize)
    }
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = match self.source {
            Source::Machine => "this machine's memory",
            Source::Cgroup => "the cgroup of a container or of Slurm's --mem",
            Source::AddressSpace => "`ulimit -v`",
            Source::DataSize => "`ulimit -d`",
        };
        write!(f, "{name} ({:.3} GB)", self.total as f64 / 1e9)
    }
}

/// The limits on memory that is in use. There are none where the system cannot tell.
pub(super) fn on_use() -> Vec<Limit> {
    let Ok(mut system) = System::new() else {
        return Vec::new();
    };
    system.refresh_memory();
    let machine = Limit {
        source: Source::Machine,
        total: system.total_memory(),
        free: system.available_memory(),
    };

    let cgroups = cgroup::of_this_process().into_iter().map(|group| Limit {
        source: Source::Cgroup,
        total: group.limit,
        free: group.limit.saturating_sub(group.held),
    });
    let binding = cgroups.filter(|cgroup| cgroup.total < machine.total);
    binding.chain([machine]).collect()
}

/// The limits on memory that is reserved. Without any, this costs two system calls.
#[cfg(target_os = "linux")]
pub(super) fn on_reservations() -> Vec<Limit> {
    use rlimit::Resource;

    let limit = |source, resource: Resource, field| {
        let total = resource.get_soft().ok().filter(|&total| total != rlimit::INFINITY)?;
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let used = status.lines().find_map(|line| kibibytes(line.strip_prefix(field)?));
        let free = total.saturating_sub(used.unwrap_or(0));
        Some(Limit { source, total, free })
    };
    let address_space = limit(Source::AddressSpace, Resource::AS, "VmSize:");
    let data_size = limit(Source::DataSize, Resource::DATA, "VmData:");
    address_space.into_iter().chain(data_size).collect()
}

#[cfg(not(target_os = "linux"))]
pub(super) fn on_reservations() -> Vec<Limit> {
    Vec::new()
}

/// The bytes of all level-3 caches together, or 0 where the system cannot tell.
pub(super) fn level_3_cache_bytes() -> u64 {
    let cache_of = |cpu: fs::DirEntry| {
        let read = |name| fs::read_to_string(cpu.path().join("cache/index3").join(name)).ok();
        Some((read("shared_cpu_list")?, kibibytes(&read("size")?)?))
    };
    let cpus = fs::read_dir("/sys/devices/system/cpu").into_iter().flatten().flatten();
    let by_sharing_cpus: HashMap<String, u64> = cpus.filter_map(cache_of).collect();
    by_sharing_cpus.values().sum()
}

/// The bytes in a size as Linux writes it: `512 kB` or `512K`.
fn kibibytes(text: &str) -> Option<u64> {
    let count: u64 = text.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
    count.checked_mul(1024)
}
