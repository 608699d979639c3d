//! What the limits leave for work, and refusing what does not fit.

use sindex_io::{Fault, IoError};

use super::limits::{self, Limit, Source};
use crate::error::{DataError, OutOfMemory};

/// Kept back for what no estimate counts: buffers, fonts, a plot, and gaps in the heap.
const SPARE_BYTES: u64 = 32 << 20;
/// The share of the free memory that a suggested size may take.
const HEADROOM: f64 = 0.9;

/// The addresses that glibc's allocator reserves for each thread. To align them it briefly takes twice as many.
const ARENA_BYTES: u64 = 64 << 20;
/// Threads may reserve one in this many of the bytes that are free.
const THREAD_SHARE_DIVISOR: u64 = 4;
/// A thread that multiplies dense matrices reserves this many times the level-3 caches, to pack both factors in.
const PACKED_FACTORS: u64 = 2;

/// The bytes that this process may still take, within the machine's memory, its cgroups, `ulimit -v` and `ulimit -d`.
pub fn available_memory() -> u64 {
    FreeMemory::now().bytes()
}

/// The memory that is free at one moment, with the limit that binds.
#[derive(Debug, Clone, Copy)]
pub struct FreeMemory {
    /// Where the system tells of none, its allocator is the only check.
    tightest: Option<Limit>,
}

impl FreeMemory {
    /// What is free now.
    pub fn now() -> Self {
        Self::beside_reservations(|| 0)
    }

    /// What is free for work in which every thread of the pool may factor or diagonalise a matrix.
    pub fn for_dense_algebra() -> Self {
        let threads = rayon::current_num_threads() as u64;
        Self::beside_reservations(|| threads * PACKED_FACTORS * limits::level_3_cache_bytes())
    }

    fn beside_reservations(reserved_bytes: impl Fn() -> u64) -> Self {
        let mut limits = limits::on_use();
        for mut limit in limits::on_reservations() {
            limit.free = limit.free.saturating_sub(reserved_bytes());
            limits.push(limit);
        }
        let tightest = limits.into_iter().min_by_key(|limit| limit.free);
        Self { tightest }
    }

    /// The bytes that work may take.
    pub fn bytes(&self) -> u64 {
        self.tightest
            .map_or(u64::MAX, |limit| limit.free.saturating_sub(SPARE_BYTES))
    }

    /// The limit that binds, in words.
    pub fn limit(&self) -> String {
        self.tightest.map_or("memory".into(), |limit| limit.to_string())
    }

    /// Refuses work of `needed` bytes if it does not fit.
    pub fn check(&self, needed: f64, remedy: impl FnOnce() -> String) -> Result<(), OutOfMemory> {
        if needed <= self.bytes() as f64 {
            return Ok(());
        }
        Err(self.refusal(needed, &remedy()))
    }

    fn refusal(&self, needed: f64, remedy: &str) -> OutOfMemory {
        let mut remedy = format!("the limit is {}; {remedy}", self.limit());
        if self.tightest.is_some_and(|limit| limit.counts_reservations()) && rayon::current_num_threads() > 1 {
            remedy += "; fewer threads would leave more";
        }
        OutOfMemory {
            needed,
            available: self.bytes() as f64,
            remedy,
        }
    }

    /// The largest size below `size` that fits with some room to spare, to within a twentieth.
    pub fn size_that_fits(&self, size: usize, bytes_at: impl Fn(usize) -> f64) -> Option<usize> {
        let smaller = |&size: &usize| Some(size - size.div_ceil(20)).filter(|&size| size > 0);
        std::iter::successors(smaller(&size), smaller).find(|&size| bytes_at(size) <= HEADROOM * self.bytes() as f64)
    }
}

/// A reader knows the bytes that it may take, but not which limit set them.
pub(crate) fn reading_error(error: IoError) -> DataError {
    let Fault::TooLarge { name, needed, .. } = &error.fault else {
        return DataError::Read(error);
    };
    let free = FreeMemory::now();
    if free.tightest.is_none_or(|limit| limit.source == Source::Machine) {
        return DataError::Read(error);
    }

    let remedy = format!(
        "`{name}` in {} takes at least that, and {} numbers would fit, or twice as many as float32; use fewer rows",
        error.path.display(),
        free.bytes() / size_of::<f64>() as u64,
    );
    free.refusal(*needed as f64, &remedy).into()
}

/// How many new threads with stacks of this size `ulimit -v` and `ulimit -d` have room for; `None` without either.
pub fn most_threads(stack_bytes: u64) -> Result<Option<usize>, OutOfMemory> {
    let mut counts = Vec::new();
    for limit in limits::on_reservations() {
        let arena_bytes = if limit.source == Source::AddressSpace {
            ARENA_BYTES
        } else {
            0
        };

        let for_first_thread = stack_bytes + 2 * arena_bytes;
        let free = FreeMemory { tightest: Some(limit) };
        if for_first_thread > free.bytes() {
            return Err(OutOfMemory {
                needed: for_first_thread as f64,
                available: free.bytes() as f64,
                remedy: format!("the limit is {limit}, which has no room for one thread; raise it"),
            });
        }
        counts.push((limit.free / THREAD_SHARE_DIVISOR / (stack_bytes + arena_bytes)).max(1) as usize);
    }
    Ok(counts.into_iter().min())
}
