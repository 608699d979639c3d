//! Prefetching, spread evenly over a kernel's work so that memory never rests.

use super::rows::Rows;
use crate::real::Real;

const LINE: usize = 64;

/// Rows that will be needed next. A kernel fetches about half as many bytes of them as its own rows hold, so two
/// kernels on one block fetch the two halves of the next.
#[derive(Clone, Copy)]
pub(crate) struct Ahead {
    next: usize,
    row_end: usize,
    row_bytes: usize,
    stride_bytes: usize,
    /// The bytes fetched for each line that the kernel reads.
    pace: usize,
}

impl Ahead {
    pub(crate) const NOTHING: Self = Self {
        next: 0,
        row_end: 0,
        row_bytes: 0,
        stride_bytes: 0,
        pace: 0,
    };

    /// The first half of `rows`.
    #[inline(always)]
    pub(crate) fn of<T: Real>(rows: Rows<T>) -> Self {
        let (next, row_bytes) = (rows.start().addr(), rows.length() * size_of::<T>());
        Self {
            next,
            row_end: next + row_bytes,
            row_bytes,
            stride_bytes: rows.stride() * size_of::<T>(),
            pace: LINE / 2,
        }
    }

    /// The two halves of `rows`.
    #[inline(always)]
    pub(crate) fn halves<T: Real>(rows: Rows<T>) -> [Self; 2] {
        [Self::of(rows), Self::of(rows.rows(rows.count() / 2..rows.count()))]
    }

    /// The same for a kernel that reads its `own` rows this many times.
    #[inline(always)]
    pub(super) fn beside<T: Real>(mut self, own: Rows<T>, readings: usize) -> Self {
        if self.pace == 0 {
            // A line that is in cache costs nothing to ask for, and one that is not mapped costs much.
            self.next = own.start().addr();
        }
        self.pace = self.pace.div_ceil(readings.max(1));
        self
    }

    /// Keeps pace with a kernel that has read `bytes`, which must be a constant for this to unroll.
    #[inline(always)]
    pub(super) fn follow(&mut self, bytes: usize) {
        if self.pace == 0 {
            return;
        }
        self.follow_straight(bytes);
        if self.next >= self.row_end {
            self.next += self.stride_bytes.saturating_sub(self.row_bytes);
            self.row_end += self.stride_bytes;
        }
    }

    /// The same without regard to the gaps between rows, which are small in a stored matrix. A tile that fills every
    /// register needs this: with a branch in its loop, the compiler moves one of its sums to memory.
    #[inline(always)]
    pub(super) fn follow_straight(&mut self, bytes: usize) {
        let requests = bytes.div_ceil(2 * LINE);
        let step = bytes / requests * self.pace / LINE;
        for request in 0..requests {
            prefetch(self.next + request * step);
        }
        self.next += requests * step;
    }
}

/// Asks for the line at `address`, which need not be valid, to be brought to the second cache level.
#[inline(always)]
fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::without_provenance(address));
    }
    let _ = address;
}
