//! A growing list of rows, which reserves memory as it grows and never moves a row.

use std::ops::Range;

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

/// How the rows of a segment lie in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// One after another, so that memory is taken a row at a time.
    ByVector,
    /// Panel after panel. Panels can then be short, so that those of a thousand rows fit the cache together.
    ByPanel,
}

impl Layout {
    /// What a sweep takes of each row at a time. Of separate rows it takes a page: shorter runs stream more slowly.
    pub(super) fn panel_bytes(self) -> usize {
        match self {
            Self::ByVector => 4096,
            Self::ByPanel => 512,
        }
    }
}

/// Rows of one segment.
#[derive(Clone, Copy)]
pub(super) struct Block<'a, T> {
    entries: &'a [T],
    pub(super) count: usize,
    row_stride: usize,
    /// The distance between panels, over their length.
    panel_stretch: usize,
}

impl<'a, T: Real> Block<'a, T> {
    /// The `entries` of each row, which are those of one panel.
    #[inline(always)]
    pub(super) fn panel(self, entries: Range<usize>) -> Rows<'a, T> {
        let from_panel = &self.entries[entries.start * self.panel_stretch..];
        Rows::new(from_panel, self.count, entries.len(), self.row_stride)
    }
}

struct Segment<T> {
    buffer: Buffer<T>,
    /// The number, in the whole list, of its first row.
    first: usize,
    rows: usize,
}

/// Room for rows of one length.
pub(super) struct Segments<T> {
    length: usize,
    layout: Layout,
    segments: Vec<Segment<T>>,
}

impl<T: Real> Segments<T> {
    pub(super) fn new(length: usize, layout: Layout) -> Self {
        Self {
            length,
            layout,
            segments: Vec::new(),
        }
    }

    fn panel_length(&self) -> usize {
        self.layout.panel_bytes() / size_of::<T>()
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
        let room = match self.layout {
            Layout::ByVector => self.length,
            Layout::ByPanel => self.length.next_multiple_of(self.panel_length()),
        };
        let buffer = Buffer::new(rows, room)?;
        self.segments.push(Segment { buffer, first, rows });
        Ok(())
    }

    /// Writes `values` divided by `divisor` into a row that has room.
    pub(super) fn write(&mut self, row: usize, values: &[f64], divisor: f64) {
        let panel_length = self.panel_length();
        let Some(segment) = self.segments.iter_mut().rfind(|segment| segment.first <= row) else {
            return;
        };
        let (place, entries) = (row - segment.first, segment.buffer.entries_mut());

        match self.layout {
            Layout::ByVector => {
                let entries = &mut entries[place * stride::<T>(self.length)..];
                let pieces = values.par_chunks(PIECE).zip(entries.par_chunks_mut(PIECE));
                pieces.for_each(|(values, entries)| narrow_into(values, divisor, entries));
            }
            Layout::ByPanel => {
                let panels = entries.par_chunks_mut(segment.rows * panel_length);
                let pieces = values.par_chunks(panel_length).zip(panels);
                pieces
                    .with_min_len(PIECE / panel_length)
                    .for_each(|(values, panel)| narrow_into(values, divisor, &mut panel[place * panel_length..]));
            }
        }
    }

    /// The first `count` rows, segment by segment. `U` must be `T`.
    pub(super) fn blocks<U: Real>(&self, count: usize) -> Vec<Block<'_, U>> {
        let in_use = self.segments.iter().take_while(|segment| segment.first < count);
        in_use
            .map(|segment| {
                let (row_stride, panel_stretch) = match self.layout {
                    Layout::ByVector => (stride::<U>(self.length), 1),
                    Layout::ByPanel => (self.panel_length(), segment.rows),
                };
                Block {
                    entries: bytemuck::cast_slice(segment.buffer.entries()),
                    count: segment.rows.min(count - segment.first),
                    row_stride,
                    panel_stretch,
                }
            })
            .collect()
    }
}
