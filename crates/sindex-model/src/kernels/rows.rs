//! A view of rows in memory.

use std::ops::Range;

use crate::real::Real;

/// Rows of equal length at equal distances. The constructor checks that all lie inside the slice.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a, T> {
    entries: &'a [T],
    count: usize,
    length: usize,
    stride: usize,
}

impl<'a, T: Real> Rows<'a, T> {
    #[inline(always)]
    pub(crate) fn new(entries: &'a [T], count: usize, length: usize, stride: usize) -> Self {
        assert!(count == 0 || (count - 1) * stride + length <= entries.len());
        Self {
            entries,
            count,
            length,
            stride,
        }
    }

    #[inline(always)]
    pub(crate) fn single(entries: &'a [T]) -> Self {
        Self::new(entries, 1, entries.len(), entries.len())
    }

    pub(crate) fn count(self) -> usize {
        self.count
    }

    pub(crate) fn stride(self) -> usize {
        self.stride
    }

    pub(crate) fn length(self) -> usize {
        self.length
    }

    #[inline(always)]
    pub(crate) fn row(self, index: usize) -> &'a [T] {
        &self.entries[index * self.stride..][..self.length]
    }

    #[inline(always)]
    pub(crate) fn rows(self, range: Range<usize>) -> Self {
        Self::new(
            &self.entries[range.start * self.stride..],
            range.len(),
            self.length,
            self.stride,
        )
    }

    #[inline(always)]
    pub(crate) fn columns(self, range: Range<usize>) -> Self {
        Self::new(&self.entries[range.start..], self.count, range.len(), self.stride)
    }

    /// Where the first row starts. Row r has `length` readable entries from r·`stride` on.
    #[inline(always)]
    pub(super) fn start(self) -> *const T {
        self.entries.as_ptr()
    }
}
