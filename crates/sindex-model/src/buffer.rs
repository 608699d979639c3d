//! Memory laid out for the kernels.

use memmap2::MmapMut;

use crate::ModelError;
use crate::real::Real;

const LINE: usize = 64;
/// Below this, a mapping of its own costs a buffer more system calls than it saves.
const LEAST_MAPPED_BYTES: usize = 1 << 20;

/// The distance between rows of `length` entries: an odd number of cache lines, so that rows share no cache set.
pub(crate) fn stride<T>(length: usize) -> usize {
    let per_line = LINE / size_of::<T>();
    (length.div_ceil(per_line) | 1).saturating_mul(per_line)
}

/// Zeroed rows that start on a cache line. Large ones take memory only once they are written.
pub(crate) enum Buffer<T> {
    Small { entries: Vec<T>, start: usize },
    Mapped(MmapMut),
}

impl<T: Real> Buffer<T> {
    pub(crate) fn new(rows: usize, columns: usize) -> Result<Self, ModelError> {
        let refusal = || ModelError::OutOfMemory { rows, columns };
        let count = stride::<T>(columns).checked_mul(rows.max(1)).ok_or_else(refusal)?;
        let bytes = count.checked_mul(size_of::<T>()).ok_or_else(refusal)?;

        if bytes < LEAST_MAPPED_BYTES {
            let mut entries = vec![T::default(); count + LINE / size_of::<T>()];
            let start = start_of_line(&entries);
            entries.truncate(start + count);
            return Ok(Self::Small { entries, start });
        }

        let map = MmapMut::map_anon(bytes).map_err(|_| refusal())?;
        // Only a hint: large pages spare most page faults and TLB misses.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Mapped(map))
    }

    pub(crate) fn entries(&self) -> &[T] {
        match self {
            Self::Small { entries, start } => &entries[*start..],
            Self::Mapped(map) => bytemuck::cast_slice(map),
        }
    }

    pub(crate) fn entries_mut(&mut self) -> &mut [T] {
        match self {
            Self::Small { entries, start } => &mut entries[*start..],
            Self::Mapped(map) => bytemuck::cast_slice_mut(map),
        }
    }
}

/// The first index that lies on a cache line's boundary.
#[inline(always)]
fn start_of_line<T>(entries: &[T]) -> usize {
    entries.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>()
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
        let start = start_of_line(&self.0);
        &mut self.0[start..start + length]
    }
}
