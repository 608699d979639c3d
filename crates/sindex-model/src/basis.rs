//! A growing set of long vectors B = [b₁ … b_k], with the products Bc and Bᵀv.
//!
//! The vectors are swept in panels that stay in cache between the two products. Sums across panels are in double
//! precision and in a fixed order.

use pulp::Simd;
use rayon::prelude::*;

use crate::buffer::Scratch;
use crate::kernels::{Rows, combine, dots, with_simd};
use crate::real::{Real, add_widened, narrow_into, unit, widen_into};
use crate::segments::Segments;
use crate::vector::{axpy, norm};
use crate::{ModelError, Precision, RowMap};

const PANEL_BYTES: usize = 4096;
const MAX_TASKS: usize = 64;
/// Entries read, below which a second thread costs more than it saves.
const PARALLEL_WORK: usize = 1 << 16;

/// Up to `capacity` vectors of one length. Memory is reserved as they are pushed.
pub struct Basis {
    length: usize,
    count: usize,
    capacity: usize,
    entries: Entries,
}

impl std::fmt::Debug for Basis {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Basis")
            .field("length", &self.length)
            .field("count", &self.count)
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}

enum Entries {
    F64(Segments<f64>),
    F32(Segments<f32>),
}

/// Given a panel's first index, its part of Bc and its part of the side vector, leaves what Bᵀ is applied to.
type Visit<'a> = &'a (dyn Fn(usize, &mut [f64], &mut [f64]) -> f64 + Sync);

impl Basis {
    /// An empty basis.
    pub fn new(length: usize, capacity: usize, precision: Precision) -> Result<Self, ModelError> {
        crate::matrix::check_shape(1, length)?;
        let entries = match precision {
            Precision::F64 => Entries::F64(Segments::new(length)),
            Precision::F32 => Entries::F32(Segments::new(length)),
        };
        Ok(Self {
            length,
            count: 0,
            capacity,
            entries,
        })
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
        self.make_room()?;
        match &mut self.entries {
            Entries::F64(segments) => segments.write(self.count, vector),
            Entries::F32(segments) => segments.write(self.count, vector),
        }
        self.count += 1;
        Ok(())
    }

    /// Reserves the memory of one more vector, so that pushing it cannot fail.
    pub(crate) fn make_room(&mut self) -> Result<(), ModelError> {
        if self.is_full() {
            return Err(ModelError::Exhausted {
                capacity: self.capacity,
            });
        }
        match &mut self.entries {
            Entries::F64(segments) => segments.make_room(self.count, self.capacity),
            Entries::F32(segments) => segments.make_room(self.count, self.capacity),
        }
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

    /// The same as two products, so that `f` is called once, with all of Bc.
    pub fn pass_whole(&self, c: &[f64], f: &dyn RowMap, total: &mut [f64]) -> Result<(Vec<f64>, f64), ModelError> {
        self.check(c, total)?;
        let mut weights = vec![0.0; self.length];
        self.add_to(c, &mut weights)?;
        let sum = f.apply(0, 0, &mut weights);
        axpy(1.0, &weights, total);
        Ok((self.coordinates(&weights)?, sum))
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
        let swept = sweep(
            Request {
                parts: &[(self, c)],
                visit,
                pull_back,
                probe: &[],
            },
            side,
        );
        (swept.products, swept.sum)
    }

    /// The vectors, which must be stored as `T`, in runs that lie together in memory.
    fn rows<T: Real>(&self) -> Vec<Rows<'_, T>> {
        match &self.entries {
            Entries::F64(segments) => segments.rows(self.count),
            Entries::F32(segments) => segments.rows(self.count),
        }
    }
}

/// One reading of some bases of equal length and precision: z = Σ Bc, `visit` on z, then each Bᵀz if `pull_back`.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) parts: &'a [(&'a Basis, &'a [f64])],
    pub(crate) visit: Visit<'a>,
    pub(crate) pull_back: bool,
    /// If not empty, a vector of ordinary size to which each Bᵀ is applied as well.
    pub(crate) probe: &'a [f64],
}

/// The products of all parts, one after another, and the sum of what `visit` returned.
pub(crate) struct Swept {
    pub(crate) products: Vec<f64>,
    pub(crate) probed: Vec<f64>,
    pub(crate) sum: f64,
}

impl Swept {
    fn zero(count: usize) -> Self {
        Self {
            products: vec![0.0; count],
            probed: vec![0.0; count],
            sum: 0.0,
        }
    }
}

pub(crate) fn sweep(request: Request, side: &mut [f64]) -> Swept {
    match request.parts[0].0.precision() {
        Precision::F64 => Sweep::<f64>::new(request).in_tasks(side),
        Precision::F32 => Sweep::<f32>::new(request).in_tasks(side),
    }
}

struct Sweep<'a, T> {
    request: Request<'a>,
    /// Each run of vectors, with its coordinates in multiples of `unit`.
    parts: Vec<(Rows<'a, T>, Vec<T>)>,
    unit: f64,
    count: usize,
    length: usize,
}

impl<'a, T: Real> Sweep<'a, T> {
    fn new(request: Request<'a>) -> Self {
        let unit = request.parts.iter().map(|(_, c)| unit::<T>(c)).fold(0.0, f64::max);
        let mut parts = Vec::new();
        for (basis, c) in request.parts {
            let mut narrowed = c.iter().map(|c| T::narrow(c / unit));
            for rows in basis.rows() {
                parts.push((rows, narrowed.by_ref().take(rows.count()).collect()));
            }
        }
        Self {
            request,
            parts,
            unit,
            count: request.parts.iter().map(|(basis, _)| basis.count).sum(),
            length: request.parts[0].0.length,
        }
    }

    /// Panels of many long vectors outgrow the second cache level anyway, and then longer runs stream faster.
    fn panel_length(&self) -> usize {
        let is_large = self.count > 96 && self.length >= 1 << 16;
        PANEL_BYTES / size_of::<T>() * if is_large { 4 } else { 1 }
    }

    fn in_tasks(&self, side: &mut [f64]) -> Swept {
        let length = self.length;
        let task_length = length.div_ceil(MAX_TASKS).next_multiple_of(self.panel_length());
        let mut sides = side.chunks_mut(task_length);
        let tasks: Vec<_> = (0..length)
            .step_by(task_length)
            .map(|first| (first, sides.next().unwrap_or_default()))
            .collect();
        let run = |(first, side): (usize, &mut [f64])| {
            with_simd!(|simd| self.run(simd, first, length.min(first + task_length), side))
        };
        let shares: Vec<Swept> = if tasks.len() > 1 && length * (self.count + 8) >= PARALLEL_WORK {
            tasks.into_par_iter().map(run).collect()
        } else {
            tasks.into_iter().map(run).collect()
        };
        let mut total = Swept::zero(self.count);
        for share in shares {
            axpy(1.0, &share.products, &mut total.products);
            axpy(1.0, &share.probed, &mut total.probed);
            total.sum += share.sum;
        }
        total
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, start: usize, end: usize, side: &mut [f64]) -> Swept {
        let (
            Request {
                visit,
                pull_back,
                probe,
                ..
            },
            count,
        ) = (self.request, self.count);
        let (panel_length, mut scratch) = (self.panel_length(), Scratch::<T>::default());
        let (narrow, products) = scratch.take(2 * (panel_length + count)).split_at_mut(2 * panel_length);
        let (mut wide, mut swept, mut sides) = (
            vec![0.0; panel_length.min(end - start)],
            Swept::zero(count),
            side.chunks_mut(panel_length),
        );
        for first in (start..end).step_by(panel_length) {
            let panel = first..end.min(first + panel_length);
            let wide = &mut wide[..panel.len()];
            narrow[..panel.len()].fill(T::default());
            for (rows, c) in self.parts.iter().filter(|(_, c)| !c.is_empty()) {
                combine(
                    simd,
                    rows.columns(panel.clone()).rows(0..c.len()),
                    Rows::single(c),
                    narrow,
                    0,
                    0,
                );
            }
            widen_into(narrow, self.unit, wide);
            swept.sum += visit(first, wide, sides.next().unwrap_or_default());
            if pull_back {
                let (unit, mut done) = (unit::<T>(wide), 0);
                narrow_into(wide, unit, narrow);
                narrow_into(
                    probe.get(panel.clone()).unwrap_or_default(),
                    1.0,
                    &mut narrow[panel_length..],
                );
                let vectors = Rows::new(narrow, if probe.is_empty() { 1 } else { 2 }, panel.len(), panel_length);
                for (rows, _) in &self.parts {
                    dots(
                        simd,
                        rows.columns(panel.clone()),
                        vectors,
                        &mut products[done..],
                        count,
                        0,
                    );
                    done += rows.count();
                }
                add_widened(products, unit, &mut swept.products);
                add_widened(&products[count..], 1.0, &mut swept.probed);
            }
        }
        swept
    }
}
