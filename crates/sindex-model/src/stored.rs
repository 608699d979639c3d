//! Products with a stored matrix.
//!
//! Rows are cut into chunks, one task each, and chunks into blocks that stay in cache between Xv and Xᵀw. Both cuts
//! depend on the shape alone and chunks are summed in order, so threads never change a bit.

use std::ops::Range;

use pulp::Simd;
use rayon::prelude::*;

use crate::buffer::{Scratch, stride};
use crate::design::{EachAlone, group_count, vector_count};
use crate::kernels::{Ahead, Rows, combine, dots, with_simd};
use crate::real::{Real, add_widened, narrow_into, unit, widen_into};
use crate::{Design, GroupMap, Matrix, ModelError, Precision, RowMap};

/// A block and the next, with the vectors and their shares of Xᵀw, fit a second cache level of 512 KB or more.
const BLOCK_BYTES: usize = 192 << 10;
const MAX_CHUNKS: usize = 64;
/// The largest weight, in units, that leaves single precision room for its sums.
const MOST_UNITS: f64 = 1e12;

impl Matrix<'_> {
    /// Products with this matrix. Each design has its own working space, so threads can share the matrix.
    pub fn design(&self) -> Box<dyn Design + '_> {
        self.design_in(self.precision())
    }

    /// The same in the given precision.
    pub fn design_in(&self, precision: Precision) -> Box<dyn Design + '_> {
        match precision {
            Precision::F64 => Box::new(Stored::new(
                self.f64_rows().map_or(Source::Copied(self), Source::InPlace),
            )),
            Precision::F32 => Box::new(Stored::new(
                self.f32_rows().map_or(Source::Copied(self), Source::InPlace),
            )),
        }
    }
}

/// Where the kernels get their rows.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a, T> {
    InPlace(Rows<'a, T>),
    /// A block at a time, from a matrix in another order or precision.
    Copied(&'a Matrix<'a>),
}

impl<T: Real> Source<'_, T> {
    fn shape(self) -> (usize, usize) {
        match self {
            Self::InPlace(rows) => (rows.count(), rows.length()),
            Self::Copied(x) => (x.n(), x.d()),
        }
    }
}

pub(crate) struct Stored<'a, T> {
    x: Source<'a, T>,
    block_rows: usize,
    chunks: Vec<Chunk<T>>,
    vectors: Scratch<T>,
    backwards: bool,
}

#[derive(Default)]
struct Chunk<T> {
    rows: Range<usize>,
    block: Scratch<T>,
    wide: Vec<f64>,
    /// This chunk's share of Xᵀw, for each vector in multiples of its entry in `units`.
    share: Scratch<T>,
    units: Vec<f64>,
    sums: Vec<f64>,
}

/// One sweep over X: z = Xv if `v` is given (else 0), `map` on z, then Xᵀ of that if `pull_back`.
#[derive(Clone, Copy)]
struct Sweep<'a, T> {
    x: Source<'a, T>,
    block_rows: usize,
    count: usize,
    v: Option<(Rows<'a, T>, &'a [f64])>,
    map: &'a dyn GroupMap,
    pull_back: bool,
}

impl<'a, T: Real> Stored<'a, T> {
    pub(crate) fn new(x: Source<'a, T>) -> Self {
        let (n, d) = x.shape();
        let block_rows = (BLOCK_BYTES / (d * size_of::<T>()) / 6 * 6).clamp(12, 192);
        let least_rows = ((1 << 17) / d).max(384);
        let count = (n / least_rows).clamp(1, MAX_CHUNKS);
        let chunk_rows = n.div_ceil(if count > 1 { count & !1 } else { 1 }).next_multiple_of(6);
        let chunk = |first: usize| Chunk {
            rows: first..n.min(first + chunk_rows),
            ..Chunk::default()
        };
        let chunks = (0..n).step_by(chunk_rows).map(chunk).collect();
        Self {
            x,
            block_rows,
            chunks,
            vectors: Scratch::default(),
            backwards: false,
        }
    }

    /// Those of the last sweep.
    fn collect_sums(&self, sums: &mut [f64]) {
        for (place, sum) in sums.iter_mut().enumerate() {
            *sum = self.chunks.iter().map(|chunk| chunk.sums[place]).sum();
        }
    }

    fn sweep(&mut self, count: usize, v: Option<&[f64]>, map: &dyn GroupMap, g: Option<&mut [f64]>) {
        if count == 0 {
            return;
        }

        let (d, stride) = (self.d(), stride::<T>(self.d()));
        let mut units = Vec::with_capacity(count);
        let narrowed = self.vectors.take(count * stride);
        with_simd!(|_simd| {
            for (v, narrowed) in v.unwrap_or_default().chunks(d).zip(narrowed.chunks_mut(stride)) {
                units.push(unit::<T>(v));
                narrow_into(v, units[units.len() - 1], narrowed);
            }
        });
        let v = v.map(|_| (Rows::new(narrowed, count, d, stride), &units[..]));
        let sweep = Sweep {
            x: self.x,
            block_rows: self.block_rows,
            count,
            v,
            map,
            pull_back: g.is_some(),
        };
        let run = |chunk: &mut Chunk<T>| with_simd!(|simd| chunk.run(simd, sweep));
        // Turning round each time starts on the rows that the last sweep left in cache.
        self.backwards = !self.backwards;
        let backwards = self.backwards;
        let share = self.chunks.len().div_ceil(rayon::current_num_threads());
        match &mut self.chunks[..] {
            [only] => run(only),
            chunks => chunks.par_chunks_mut(share).for_each(|chunks| {
                let mut order: Vec<&mut Chunk<T>> = chunks.iter_mut().collect();
                if backwards {
                    order.reverse();
                }
                order.into_par_iter().for_each(run);
            }),
        }
        if let Some(g) = g {
            g.fill(0.0);
            with_simd!(|_simd| {
                for chunk in &mut self.chunks {
                    let shares = chunk.share.take(count * stride).chunks(stride);
                    for ((g, share), &unit) in g.chunks_mut(d).zip(shares).zip(&chunk.units) {
                        add_widened(share, unit, g);
                    }
                }
            });
        }
    }
}

impl<T: Real> Chunk<T> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, sweep: Sweep<T>) {
        let Sweep {
            x,
            block_rows,
            count,
            v,
            map,
            pull_back,
        } = sweep;
        let (d, stride) = (x.shape().1, stride::<T>(x.shape().1));
        // A lone product is one plain stream, which the processor prefetches best by itself.
        let needs_prefetch = count > 1 || (pull_back && v.is_some());
        let block = self.block.take(count * block_rows);
        let share = self.share.take(if pull_back { count * stride } else { 0 });
        share.fill(T::default());
        let (width, sum_count) = (map.width(), map.sum_count());
        self.wide.resize(width * block_rows, 0.0);
        for (totals, length) in [(&mut self.units, count), (&mut self.sums, count / width * sum_count)] {
            totals.clear();
            totals.resize(length, 0.0);
        }
        // Not kept, so that the next chunk finds the same memory, and in cache.
        let mut copy = Scratch::default();
        for first in self.rows.clone().step_by(block_rows) {
            let range = first..self.rows.end.min(first + block_rows);
            let [ahead_of_dots, ahead_of_combine] = match x {
                Source::InPlace(x) if needs_prefetch && range.end < x.count() => {
                    Ahead::halves(x.rows(range.end..x.count().min(range.end + block_rows)))
                }
                _ => [Ahead::NOTHING; 2],
            };
            let rows = match x {
                Source::InPlace(x) => x.rows(range),
                Source::Copied(x) => {
                    let copy = copy.take(range.len() * stride);
                    x.copy_rows(range.clone(), copy, stride);
                    Rows::new(copy, range.len(), d, stride)
                }
            };
            let wide = &mut self.wide[..width * rows.count()];
            if let Some((v, _)) = v {
                dots(simd, rows, v, block, block_rows, ahead_of_dots);
            }
            for (group, blocks) in block.chunks_mut(width * block_rows).enumerate() {
                let vectors = group * width..(group + 1) * width;
                if let Some((_, units)) = v {
                    let columns = blocks.chunks(block_rows).zip(wide.chunks_mut(rows.count()));
                    for (vector, (block, wide)) in vectors.clone().zip(columns) {
                        widen_into(block, units[vector], wide);
                    }
                }
                map.apply(group, first, wide, &mut self.sums[group * sum_count..][..sum_count]);
                if pull_back {
                    let columns = blocks.chunks_mut(block_rows).zip(wide.chunks(rows.count()));
                    for (vector, (block, wide)) in vectors.zip(columns) {
                        let current = &mut self.units[vector];
                        make_room(unit::<T>(wide), current, &mut share[vector * stride..][..stride]);
                        narrow_into(wide, *current, block);
                    }
                }
            }
            if pull_back {
                let weights = Rows::new(block, count, rows.count(), block_rows);
                combine(simd, rows, weights, share, stride, ahead_of_combine);
            }
        }
    }
}

/// The first weights set the `current` unit of a share; it moves only if later ones come near overflow.
#[inline(always)]
fn make_room<T: Real>(needed: f64, current: &mut f64, share: &mut [T]) {
    if needed > *current * MOST_UNITS {
        if *current > 0.0 {
            for entry in share {
                *entry = T::narrow(entry.widen() * (*current / needed));
            }
        }
        *current = needed;
    }
}

impl<T: Real> Design for Stored<'_, T> {
    fn n(&self) -> usize {
        self.x.shape().0
    }

    fn d(&self) -> usize {
        self.x.shape().1
    }

    fn precision(&self) -> Precision {
        T::PRECISION
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        let n = self.n();
        let count = vector_count(v, self.d(), z, n)?;
        let z = std::sync::Mutex::new(z);
        let keep = |vector: usize, first: usize, block: &mut [f64]| {
            let mut z = z.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            z[vector * n + first..][..block.len()].copy_from_slice(block);
            0.0
        };
        self.sweep(count, Some(v), &EachAlone(&keep), None);
        Ok(())
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        let n = self.n();
        let count = vector_count(w, n, g, self.d())?;
        let fetch = |vector: usize, first: usize, block: &mut [f64]| {
            block.copy_from_slice(&w[vector * n + first..][..block.len()]);
            0.0
        };
        self.sweep(count, None, &EachAlone(&fetch), Some(g));
        Ok(())
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        self.pass_groups(v, &EachAlone(f), g, sums)
    }

    fn pass_groups(&mut self, v: &[f64], f: &dyn GroupMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let groups = group_count(self.d(), v, f, g, sums)?;
        self.sweep(groups * f.width(), Some(v), f, Some(g));
        self.collect_sums(sums);
        Ok(())
    }

    fn scan_groups(&mut self, v: &[f64], f: &dyn GroupMap, sums: &mut [f64]) -> Result<(), ModelError> {
        let groups = group_count(self.d(), v, f, v, sums)?;
        self.sweep(groups * f.width(), Some(v), f, None);
        self.collect_sums(sums);
        Ok(())
    }
}
