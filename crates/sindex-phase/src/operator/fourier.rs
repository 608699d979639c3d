//! The 2-D FFT of a frame, in stages that threads share and that stay in cache.
//!
//! A picture is held transposed, as columns. The first stage transforms a band of its columns and lays them down as
//! tiles; the second gathers a band of rows from the tiles and transforms those. So rows come out in their own order,
//! and the inverse takes the same steps backwards. No stage scales its result. A picture that is smaller than the frame
//! is padded with zeros, and its missing columns are never transformed.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustfft::{Fft, FftPlanner};

use crate::vector::{CHUNK, Complex, vectorized, zeros};

/// The fewest lines in a band: a tile's side then fills several cache lines.
const LEAST_BAND: usize = 16;

/// The lines of a frame along one axis.
pub(super) struct Lines {
    count: usize,
    length: usize,
    /// The lines of one task.
    band: usize,
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
    /// Each thread's working space, which stays in its cache from one band to the next.
    scratch: Vec<Mutex<Option<Scratch>>>,
}

/// A task's working space.
pub(super) struct Scratch {
    pub(super) band: Vec<Complex>,
    pub(super) transform: Vec<Complex>,
}

/// The first entry of a band, its part of the output, and working space. It returns a number to be summed.
type BandWork<'a> = &'a (dyn Fn(usize, &mut [Complex], &mut Scratch) -> f64 + Sync);

impl Lines {
    pub(super) fn new(count: usize, length: usize) -> Self {
        let mut planner = FftPlanner::new();
        Self {
            count,
            length,
            band: (CHUNK / length).max(LEAST_BAND).min(count),
            forward: planner.plan_fft_forward(length),
            inverse: planner.plan_fft_inverse(length),
            scratch: (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect(),
        }
    }

    /// The entries of all lines.
    pub(super) fn entries(&self) -> usize {
        self.count * self.length
    }

    /// Does `work` on each band of `frame` in parallel, and adds up what it returns. Its lines may be cut short.
    pub(super) fn each_band(&self, frame: &mut [Complex], work: BandWork) -> f64 {
        let entries = self.band * (frame.len() / self.count);
        let on_band = |(index, band): (usize, &mut [Complex])| {
            let thread = rayon::current_thread_index().unwrap_or(0) % self.scratch.len();
            let mut scratch = self.scratch[thread].lock().unwrap_or_else(PoisonError::into_inner);
            work(index * entries, band, scratch.get_or_insert_with(|| self.new_scratch()))
        };

        let sums: Vec<f64> = frame.par_chunks_mut(entries).enumerate().map(on_band).collect();
        sums.iter().sum()
    }

    fn new_scratch(&self) -> Scratch {
        let lengths = [&self.forward, &self.inverse].map(|fft| fft.get_inplace_scratch_len());
        Scratch {
            band: zeros(self.band * self.length),
            transform: zeros(lengths[0].max(lengths[1])),
        }
    }

    pub(super) fn transform(&self, lines: &mut [Complex], scratch: &mut [Complex]) {
        self.forward.process_with_scratch(lines, scratch);
    }

    pub(super) fn transform_back(&self, lines: &mut [Complex], scratch: &mut [Complex]) {
        self.inverse.process_with_scratch(lines, scratch);
    }

    /// Writes a band of these lines as tiles, which is transposed.
    pub(super) fn lay_down(&self, lines: &[Complex], tiles: &mut [Complex]) {
        vectorized(
            #[inline(always)]
            || transpose(lines, self.length, tiles),
        );
    }

    /// Fills `lines`, the band that starts at the entry `first`, from the tiles that the lines `across` laid down.
    pub(super) fn gather(&self, across: &Self, tiles: &[Complex], first: usize, lines: &mut [Complex]) {
        let first_line = first / self.length;
        vectorized(
            #[inline(always)]
            || {
                for (index, laid) in tiles.chunks(across.band * across.length).enumerate() {
                    let width = laid.len() / across.length;
                    let pieces = laid[first_line * width..].chunks_exact(width);
                    for (line, piece) in lines.chunks_exact_mut(self.length).zip(pieces) {
                        copy(piece, &mut line[index * across.band..][..width]);
                    }
                }
                for line in lines.chunks_exact_mut(self.length) {
                    line[across.count..].fill(Complex::ZERO);
                }
            },
        );
    }
}

/// A copy of the usual length is a few instructions, where any other is a call.
#[inline(always)]
fn copy(piece: &[Complex], slots: &mut [Complex]) {
    match (piece.as_array::<LEAST_BAND>(), slots.as_mut_array::<LEAST_BAND>()) {
        (Some(piece), Some(slots)) => *slots = *piece,
        _ => slots.copy_from_slice(piece),
    }
}

/// Writes the transpose of a matrix whose rows have `width` entries.
#[inline(always)]
pub(super) fn transpose<T: Copy>(matrix: &[T], width: usize, transposed: &mut [T]) {
    /// The entries of a cache line. Each is read once, and the result is written from its start to its end.
    const TOGETHER: usize = 4;

    let height = matrix.len() / width;
    for (group, columns) in transposed.chunks_mut(TOGETHER * height).enumerate() {
        let rows = matrix
            .chunks_exact(width)
            .map(|row| &row[group * TOGETHER..])
            .enumerate();
        if columns.len() == TOGETHER * height {
            for (row, entries) in rows {
                for (column, &entry) in entries[..TOGETHER].iter().enumerate() {
                    columns[column * height + row] = entry;
                }
            }
        } else {
            for (row, entries) in rows {
                columns[row..]
                    .iter_mut()
                    .step_by(height)
                    .zip(entries)
                    .for_each(|(slot, entry)| *slot = *entry);
            }
        }
    }
}
