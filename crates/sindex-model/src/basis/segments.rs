//! A growing list of rows, which reserves memory as it grows and never moves a row.

use rayon::prelude::*;

use crate::ModelError;
use crate::buffer::{Buffer, stride};
use crate::kernels::Rows;
use crate::long::PIECE;
use crate::real::{Real, narrow_into};

/// Below this size a segment would gain little from large pages, but short rows come only so many at a time.
const LEAST_BYTES: usize = 16 << 20;
const SHORT_ROWS: usize = 96;
/// The rows in a segment are a multiple of this, which the kernels' tiles divide.
const ROW_MULTIPLE: usize = 12;
/// A new segment adds one row for this many that are reserved already.
const GROWTH_DIVISOR: usize = 8;

struct Segment<T> {
    buffer: Buffer<T>,
    /// The number, in the whole list, of its first row.
    first: usize,
    rows: usize,
}

/// Room for rows of one length.
pub(super) struct Segments<T> {
    length: usize,
    segments: Vec<Segment<T>>,
}

impl<T: Real> Segments<T> {
    pub(super) fn new(length: usize) -> Self {
        Self {
            length,
            segments: Vec::new(),
        }
    }

    fn reserved(&self) -> usize {
        self.segments.last().map_or(0, |last| last.first + last.rows)
    }

    /// Makes sure that row number `row` has room, reserving no more than `most_rows` in all.
    pub(super) fn make_room(&mut self, row: usize, most_rows: usize) -> Result<(), ModelError> {
        let first = self.reserved();
        if row < first {
            return Ok(());
        }

        let row_bytes = stride::<T>(self.length).saturating_mul(size_of::<T>());
        let wanted = LEAST_BYTES
            .div_ceil(row_bytes)
            .min(SHORT_ROWS)
            .max(first / GROWTH_DIVISOR);
        let rows = wanted.next_multiple_of(ROW_MULTIPLE).min(most_rows - first);
        let buffer = Buffer::new(rows, self.length)?;
        self.segments.push(Segment { buffer, first, rows });
        Ok(())
    }

    /// Writes `values` divided by `divisor` into a row that has room.
    pub(super) fn write(&mut self, row: usize, values: &[f64], divisor: f64) {
        let stride = stride::<T>(self.length);
        if let Some(segment) = self.segments.iter_mut().rfind(|segment| segment.first <= row) {
            let entries = &mut segment.buffer.entries_mut()[(row - segment.first) * stride..];
            let pieces = values.par_chunks(PIECE).zip(entries.par_chunks_mut(PIECE));
            pieces.for_each(|(values, entries)| narrow_into(values, divisor, entries));
        }
    }

    /// The first `count` rows, segment by segment. `U` must be `T`.
    pub(super) fn rows<U: Real>(&self, count: usize) -> Vec<Rows<'_, U>> {
        let in_use = self.segments.iter().take_while(|segment| segment.first < count);
        in_use
            .map(|segment| {
                let entries = bytemuck::cast_slice(segment.buffer.entries());
                let rows = segment.rows.min(count - segment.first);
                Rows::new(entries, rows, self.length, stride::<U>(self.length))
            })
            .collect()
    }
}
