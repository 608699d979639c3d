//! Memory laid out for the kernels.

use std::marker::PhantomData;

use memmap2::MmapMut;

use crate::ModelError;
use crate::real::Real;

const LINE: usize = 64;

/// The distance between rows of `length` entries: an odd number of cache lines, so that rows share no cache set.
pub(crate) fn stride<T>(length: usize) -> usize {
    let per_line = LINE / size_of::<T>();
    (length.div_ceil(per_line) | 1).saturating_mul(per_line)
}

/// Zeroed rows that take memory only once they are written.
pub(crate) struct Buffer<T>(MmapMut, PhantomData<T>);

impl<T: Real> Buffer<T> {
    pub(crate) fn new(rows: usize, columns: usize) -> Result<Self, ModelError> {
        let bytes = stride::<T>(columns)
            .checked_mul(rows.max(1))
            .and_then(|count| count.checked_mul(size_of::<T>()));
        let map = bytes.and_then(|bytes| MmapMut::map_anon(bytes).ok());
        let map = map.ok_or(ModelError::OutOfMemory { rows, columns })?;
        // Only a hint: large pages spare most page faults and TLB misses.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(map, PhantomData))
    }

    pub(crate) fn entries(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    pub(crate) fn entries_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Reusable working space that starts on a cache line.
#[derive(Default)]
pub(crate) struct Scratch<T>(Vec<T>);

impl<T: Real> Scratch<T> {
    /// `length` entries, holding what the last use left.
    #[inline(always)]
    pub(crate) fn take(&mut self, length: usize) -> &mut [T] {
        let needed = length + LINE / size_of::<T>();
        if self.0.len() < needed {
            self.0 = vec![T::default(); needed];
        }
        let start = self.0.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
        &mut self.0[start..start + length]
    }
}
