//! The 2-D FFT of a frame, in stages that threads share and that stay in cache.
//!
//! A picture is held transposed, as columns. The first stage transforms a band of its columns and lays them down as
//! tiles; the second gathers a band of rows from the tiles and transforms those. So rows come out in their own order,
//! and the inverse takes the same steps backwards. No stage scales its result.

use std::sync::Arc;

use rayon::prelude::*;
use rustfft::{Fft, FftPlanner};

use crate::vector::{CHUNK, Complex, zeros};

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
        }
    }

    /// Does `work` on each band of `frame` in parallel, and adds up what it returns.
    pub(super) fn each_band(&self, frame: &mut [Complex], work: BandWork) -> f64 {
        let entries = self.band * self.length;
        let for_transform = self
            .forward
            .get_inplace_scratch_len()
            .max(self.inverse.get_inplace_scratch_len());
        let scratch = || Scratch {
            band: zeros(entries),
            transform: zeros(for_transform),
        };

        let bands = frame.par_chunks_mut(entries).enumerate();
        let sums: Vec<f64> = bands
            .map_init(scratch, |scratch, (index, band)| work(index * entries, band, scratch))
            .collect();
        sums.iter().sum()
    }

    pub(super) fn transform(&self, lines: &mut [Complex], scratch: &mut [Complex]) {
        self.forward.process_with_scratch(lines, scratch);
    }

    pub(super) fn transform_back(&self, lines: &mut [Complex], scratch: &mut [Complex]) {
        self.inverse.process_with_scratch(lines, scratch);
    }

    /// Writes a band of these lines as tiles, which is transposed.
    pub(super) fn lay_down(&self, lines: &[Complex], tiles: &mut [Complex]) {
        transpose(lines, self.length, tiles);
    }

    /// Fills `lines`, the band that starts at the entry `first`, from the tiles that the lines `across` laid down.
    pub(super) fn gather(&self, across: &Self, tiles: &[Complex], first: usize, lines: &mut [Complex]) {
        let first_line = first / self.length;
        for (index, laid) in tiles.chunks(across.band * self.count).enumerate() {
            let width = laid.len() / self.count;
            let pieces = laid[first_line * width..].chunks_exact(width);
            for (line, piece) in lines.chunks_exact_mut(self.length).zip(pieces) {
                line[index * across.band..][..width].copy_from_slice(piece);
            }
        }
    }
}

/// Writes the transpose of a matrix whose rows have `width` entries.
pub(super) fn transpose<T: Copy>(matrix: &[T], width: usize, transposed: &mut [T]) {
    /// Rows that are read together. More would evict each other from the cache when `width` is a power of two.
    const TOGETHER: usize = 4;

    let height = matrix.len() / width;
    for (group, rows) in matrix.chunks(TOGETHER * width).enumerate() {
        let columns = transposed.chunks_exact_mut(height).enumerate();
        if rows.len() == TOGETHER * width {
            let rows: [&[T]; TOGETHER] = std::array::from_fn(|row| &rows[row * width..][..width]);
            for (column, slots) in columns {
                slots[group * TOGETHER..][..TOGETHER].copy_from_slice(&rows.map(|row| row[column]));
            }
        } else {
            for (column, slots) in columns {
                let entries = rows[column..].iter().step_by(width);
                slots[group * TOGETHER..]
                    .iter_mut()
                    .zip(entries)
                    .for_each(|(slot, entry)| *slot = *entry);
            }
        }
    }
}
