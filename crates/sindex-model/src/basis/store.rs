//! Vectors of one length, in either precision.

use super::segments::{Block, Layout, Segments};
use crate::real::Real;
use crate::{ModelError, Precision};

/// Up to `capacity` vectors. Memory is reserved as they are pushed.
pub(crate) struct Store {
    length: usize,
    count: usize,
    capacity: usize,
    layout: Layout,
    entries: Entries,
}

enum Entries {
    F64(Segments<f64>),
    F32(Segments<f32>),
}

impl Store {
    pub(crate) fn new(length: usize, capacity: usize, precision: Precision, layout: Layout) -> Self {
        let entries = match precision {
            Precision::F64 => Entries::F64(Segments::new(length, layout)),
            Precision::F32 => Entries::F32(Segments::new(length, layout)),
        };
        Self {
            length,
            count: 0,
            capacity,
            layout,
            entries,
        }
    }

    pub(crate) fn length(&self) -> usize {
        self.length
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn precision(&self) -> Precision {
        match self.entries {
            Entries::F64(_) => Precision::F64,
            Entries::F32(_) => Precision::F32,
        }
    }

    /// The entries of each vector that a sweep takes at a time.
    pub(super) fn panel_length(&self) -> usize {
        self.layout.panel_bytes() / self.precision().bytes()
    }

    /// The panels of a vector. A product with it is rounded in each, and those errors average out.
    pub(crate) fn panels(&self) -> usize {
        self.length.div_ceil(self.panel_length())
    }

    /// Forgets every vector, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.count = 0;
    }

    /// Reserves the memory of one more vector, so that pushing it cannot fail.
    pub(crate) fn make_room(&mut self) -> Result<(), ModelError> {
        let capacity = self.capacity;
        if self.count == capacity {
            return Err(ModelError::Exhausted { capacity });
        }
        match &mut self.entries {
            Entries::F64(segments) => segments.make_room(self.count, capacity),
            Entries::F32(segments) => segments.make_room(self.count, capacity),
        }
    }

    /// Appends `vector` divided by `divisor`.
    pub(crate) fn push(&mut self, vector: &[f64], divisor: f64) -> Result<(), ModelError> {
        ModelError::check_length("the vector", vector.len(), self.length)?;
        self.make_room()?;
        match &mut self.entries {
            Entries::F64(segments) => segments.write(self.count, vector, divisor),
            Entries::F32(segments) => segments.write(self.count, vector, divisor),
        }
        self.count += 1;
        Ok(())
    }

    /// The vectors, which must be stored as `T`, in runs that lie together in memory.
    pub(super) fn blocks<T: Real>(&self) -> Vec<Block<'_, T>> {
        match &self.entries {
            Entries::F64(segments) => segments.blocks(self.count),
            Entries::F32(segments) => segments.blocks(self.count),
        }
    }
}
