//! A growing set of long vectors B = [b₁ … b_k], with the products Bc and Bᵀv.
//!
//! The vectors are swept in panels that stay in cache between the two products. Sums across panels are in double
//! precision and in a fixed order.

use pulp::Simd;
use rayon::prelude::*;

use crate::buffer::{Buffer, Scratch, stride};
use crate::kernels::{Rows, combine, dots, with_simd};
use crate::real::{Real, add_widened, narrow_into, unit, widen_into};
use crate::vector::{axpy, norm};
use crate::{ModelError, Precision, RowMap};

const PANEL_BYTES: usize = 4096;
const MAX_TASKS: usize = 64;
/// Entries read, below which a second thread costs more than it saves.
const PARALLEL_WORK: usize = 1 << 16;

/// Up to `capacity` vectors of one length. Memory is taken as they are pushed.
pub struct Basis {
    length: usize,
    count: usize,
    capacity: usize,
    entries: Entries,
}

enum Entries {
    F64(Buffer<f64>),
    F32(Buffer<f32>),
}

/// Given a panel's first index, its part of Bc and its part of the side vector, leaves what Bᵀ is applied to.
type Visit<'a> = &'a (dyn Fn(usize, &mut [f64], &mut [f64]) -> f64 + Sync);

impl Basis {
    /// An empty basis.
    pub fn new(length: usize, capacity: usize, precision: Precision) -> Result<Self, ModelError> {
        crate::matrix::check_shape(1, length)?;
        let entries = match precision {
            Precision::F64 => Entries::F64(Buffer::new(capacity, length)?),
            Precision::F32 => Entries::F32(Buffer::new(capacity, length)?),
        };
        Ok(Self { length, count: 0, capacity, entries })
    }

    /// The number of vectors held.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether no more vectors fit.
    pub fn is_full(&self) -> bool {
        self.count == self.capacity
    }

    /// Forgets every vector, and keeps the memory.
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Appends a vector.
    pub fn push(&mut self, vector: &[f64]) -> Result<(), ModelError> {
        ModelError::check_length("the vector", vector.len(), self.length)?;
        if self.is_full() {
            return Err(ModelError::Exhausted { capacity: self.capacity });
        }
        let (length, count) = (self.length, self.count);
        match &mut self.entries {
            Entries::F64(buffer) => {
                narrow_into(vector, 1.0, &mut buffer.entries_mut()[count * stride::<f64>(length)..])
            }
            Entries::F32(buffer) => {
                narrow_into(vector, 1.0, &mut buffer.entries_mut()[count * stride::<f32>(length)..])
            }
        }
        self.count += 1;
        Ok(())
    }

    /// Bᵀv.
    pub fn coordinates(&self, v: &[f64]) -> Result<Vec<f64>, ModelError> {
        ModelError::check_length("the vector", v.len(), self.length)?;
        let fetch = |first: usize, z: &mut [f64], _: &mut [f64]| {
            z.copy_from_slice(&v[first..][..z.len()]);
            0.0
        };
        Ok(self.sweep(&[], &mut [], &fetch, true).0)
    }

    /// v += Bc, over the first `c.len()` vectors.
    pub fn add_to(&self, c: &[f64], v: &mut [f64]) -> Result<(), ModelError> {
        self.check(c, v)?;
        let add = |_: usize, z: &mut [f64], v: &mut [f64]| {
            axpy(1.0, z, v);
            0.0
        };
        self.sweep(c, v, &add, false);
        Ok(())
    }

    /// Bᵀw for w = f(Bc), and the sum of what `f` returns. Also adds w to `total`.
    pub fn pass(&self, c: &[f64], f: &dyn RowMap, total: &mut [f64]) -> Result<(Vec<f64>, f64), ModelError> {
        self.check(c, total)?;
        let weigh = |first: usize, z: &mut [f64], total: &mut [f64]| {
            let sum = f.apply(0, first, z);
            axpy(1.0, z, total);
            sum
        };
        Ok(self.sweep(c, total, &weigh, true))
    }

    /// For an orthonormal basis: removes from `v` its part in the span, and returns that part's coordinates.
    pub fn orthogonalize(&self, v: &mut [f64]) -> Result<Vec<f64>, ModelError> {
        let subtract = |_: usize, z: &mut [f64], v: &mut [f64]| {
            axpy(-1.0, z, v);
            z.copy_from_slice(v);
            0.0
        };
        let mut coordinates = self.coordinates(v)?;
        let (left_over, _) = self.sweep(&coordinates, v, &subtract, true);
        // Cancellation leaves rounding errors in the span; a second round removes them.
        if norm(&left_over) > 8.0 * self.precision().epsilon() * norm(v) {
            self.sweep(&left_over, v, &subtract, false);
            axpy(1.0, &left_over, &mut coordinates);
        }
        Ok(coordinates)
    }

    fn precision(&self) -> Precision {
        match self.entries {
            Entries::F64(_) => Precision::F64,
            Entries::F32(_) => Precision::F32,
        }
    }

    fn check(&self, c: &[f64], v: &[f64]) -> Result<(), ModelError> {
        ModelError::check_length("the list of coordinates", c.len(), c.len().min(self.count))?;
        ModelError::check_length("the vector", v.len(), self.length)
    }

    fn sweep(&self, c: &[f64], side: &mut [f64], visit: Visit, pull_back: bool) -> (Vec<f64>, f64) {
        let (length, count) = (self.length, self.count);
        match &self.entries {
            Entries::F64(buffer) => {
                sweep(Rows::new(buffer.entries(), count, length, stride::<f64>(length)), c, side, visit, pull_back)
            }
            Entries::F32(buffer) => {
                sweep(Rows::new(buffer.entries(), count, length, stride::<f32>(length)), c, side, visit, pull_back)
            }
        }
    }
}

struct Sweep<'a, T> {
    vectors: Rows<'a, T>,
    c: &'a [T],
    c_unit: f64,
    visit: Visit<'a>,
    pull_back: bool,
}

fn sweep<T: Real>(vectors: Rows<T>, c: &[f64], side: &mut [f64], visit: Visit, pull_back: bool) -> (Vec<f64>, f64) {
    let (length, c_unit) = (vectors.length(), unit::<T>(c));
    let mut narrowed = vec![T::default(); c.len()];
    narrow_into(c, c_unit, &mut narrowed);
    let sweep = Sweep { vectors, c: &narrowed, c_unit, visit, pull_back };
    let task_length = length.div_ceil(MAX_TASKS).next_multiple_of(PANEL_BYTES / size_of::<T>());
    let mut sides = side.chunks_mut(task_length);
    let tasks: Vec<_> =
        (0..length).step_by(task_length).map(|first| (first, sides.next().unwrap_or_default())).collect();
    let run = |(first, side): (usize, &mut [f64])| {
        with_simd!(|simd| sweep.run(simd, first, length.min(first + task_length), side))
    };
    let shares: Vec<(Vec<f64>, f64)> = if tasks.len() > 1 && length * (vectors.count() + 8) >= PARALLEL_WORK {
        tasks.into_par_iter().map(run).collect()
    } else {
        tasks.into_iter().map(run).collect()
    };
    let mut total = (vec![0.0; vectors.count()], 0.0);
    for (share, sum) in shares {
        axpy(1.0, &share, &mut total.0);
        total.1 += sum;
    }
    total
}

impl<T: Real> Sweep<'_, T> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, start: usize, end: usize, side: &mut [f64]) -> (Vec<f64>, f64) {
        let (count, panel_length) = (self.vectors.count(), (PANEL_BYTES / size_of::<T>()).min(end - start));
        let mut scratch = Scratch::<T>::default();
        let (narrow, products) = scratch.take(panel_length + count).split_at_mut(panel_length);
        let (mut wide, mut share, mut sum) = (vec![0.0; panel_length], vec![0.0; count], 0.0);
        let mut sides = side.chunks_mut(panel_length);
        for first in (start..end).step_by(panel_length) {
            let panel = self.vectors.columns(first..end.min(first + panel_length));
            let (narrow, wide) = (&mut narrow[..panel.length()], &mut wide[..panel.length()]);
            narrow.fill(T::default());
            combine(simd, panel.rows(0..self.c.len()), Rows::single(self.c), narrow, 0, 0);
            widen_into(narrow, self.c_unit, wide);
            sum += (self.visit)(first, wide, sides.next().unwrap_or_default());
            if self.pull_back {
                let unit = unit::<T>(wide);
                narrow_into(wide, unit, narrow);
                dots(simd, panel, Rows::single(narrow), products, 0, 0);
                add_widened(products, unit, &mut share);
            }
        }
        (share, sum)
    }
}
