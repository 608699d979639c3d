//! One reading of some bases, which serves both Bc and Bᵀz.
//!
//! A panel stays in cache between the two products, while the next is fetched. Sums across panels are in double
//! precision and in a fixed order.

use std::ops::Range;

use pulp::Simd;
use rayon::prelude::*;

use super::segments::Block;
use super::store::Store;
use crate::Precision;
use crate::buffer::Scratch;
use crate::kernels::{Ahead, Rows, combine, dots, with_simd};
use crate::real::{Real, add_widened, narrow_into, unit, widen_into};
use crate::vector::axpy;

const MAX_TASKS: usize = 64;
const LEAST_TASK_PANELS: usize = 4;
/// Entries read, below which a second thread costs more than it saves.
const PARALLEL_WORK: usize = 1 << 17;
/// What visiting an entry costs, counted in vectors read.
const VISIT_WORK: usize = 16;

/// Given a panel's first index, its part of Bc and its part of the side vector, leaves what Bᵀ is applied to.
pub(crate) type Visit<'a> = &'a (dyn Fn(usize, &mut [f64], &mut [f64]) -> f64 + Sync);

/// For bases of equal length and precision: z = Σ Bc, `visit` on z, then each Bᵀz if `pull_back`.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) parts: &'a [(&'a Store, &'a [f64])],
    pub(crate) visit: Visit<'a>,
    pub(crate) pull_back: bool,
    /// Vectors of ordinary size to which the first Bᵀ is applied as well.
    pub(crate) probes: &'a [&'a [f64]],
}

/// The products of all parts, one after another, and the sum of what `visit` returned.
pub(crate) struct Swept {
    pub(crate) products: Vec<f64>,
    /// For each probe.
    pub(crate) probed: Vec<Vec<f64>>,
    pub(crate) sum: f64,
}

impl Request<'_> {
    /// `side` is handed to `visit` panel by panel, and may be empty.
    pub(crate) fn sweep(self, side: &mut [f64]) -> Swept {
        match self.parts[0].0.precision() {
            Precision::F64 => Sweep::<f64>::new(self).in_tasks(side),
            Precision::F32 => Sweep::<f32>::new(self).in_tasks(side),
        }
    }
}

impl Store {
    /// Bᵀv, for a `v` of the right length.
    pub(crate) fn products(&self, v: &[f64]) -> Vec<f64> {
        let fetch = |first: usize, z: &mut [f64], _: &mut [f64]| {
            z.copy_from_slice(&v[first..][..z.len()]);
            0.0
        };
        let request = Request {
            parts: &[(self, &[])],
            visit: &fetch,
            pull_back: true,
            probes: &[],
        };
        request.sweep(&mut []).products
    }
}

/// Vectors that lie together, with their coordinates in multiples of the sweep's unit.
struct Part<'a, T> {
    vectors: Block<'a, T>,
    coordinates: Vec<T>,
    is_probed: bool,
}

struct Sweep<'a, T> {
    request: Request<'a>,
    parts: Vec<Part<'a, T>>,
    unit: f64,
    count: usize,
    probed_count: usize,
    length: usize,
    panel_length: usize,
}

impl<'a, T: Real> Sweep<'a, T> {
    fn new(request: Request<'a>) -> Self {
        let unit = request.parts.iter().map(|(_, c)| unit::<T>(c)).fold(0.0, f64::max);

        let mut parts = Vec::new();
        for (index, (store, c)) in request.parts.iter().enumerate() {
            let mut narrowed = c.iter().map(|c| T::narrow(c / unit));
            parts.extend(store.blocks().into_iter().map(|vectors| Part {
                vectors,
                coordinates: narrowed.by_ref().take(vectors.count).collect(),
                is_probed: index == 0,
            }));
        }

        let (first, _) = request.parts[0];
        Self {
            request,
            parts,
            unit,
            count: request.parts.iter().map(|(store, _)| store.count()).sum(),
            probed_count: first.count(),
            length: first.length(),
            panel_length: first.panel_length(),
        }
    }

    #[inline(always)]
    fn entries(&self, panel: usize) -> Range<usize> {
        panel * self.panel_length..self.length.min((panel + 1) * self.panel_length)
    }

    fn nothing_yet(&self) -> Swept {
        Swept {
            products: vec![0.0; self.count],
            probed: vec![vec![0.0; self.probed_count]; self.request.probes.len()],
            sum: 0.0,
        }
    }

    fn in_tasks(&self, side: &mut [f64]) -> Swept {
        let panels = self.length.div_ceil(self.panel_length);
        let task_panels = panels.div_ceil(MAX_TASKS).max(LEAST_TASK_PANELS);
        let mut sides = side.chunks_mut(task_panels * self.panel_length);
        let task = |first: usize| (first..panels.min(first + task_panels), sides.next().unwrap_or_default());
        let tasks: Vec<_> = (0..panels).step_by(task_panels).map(task).collect();

        let run = |(panels, side): (Range<usize>, &mut [f64])| with_simd!(|simd| self.run(simd, panels, side));
        let shares: Vec<Swept> = if tasks.len() > 1 && self.length * (self.count + VISIT_WORK) >= PARALLEL_WORK {
            tasks.into_par_iter().map(run).collect()
        } else {
            tasks.into_iter().map(run).collect()
        };

        let mut total = self.nothing_yet();
        for share in shares {
            axpy(1.0, &share.products, &mut total.products);
            for (share, total) in share.probed.iter().zip(&mut total.probed) {
                axpy(1.0, share, total);
            }
            total.sum += share.sum;
        }
        total
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, panels: Range<usize>, side: &mut [f64]) -> Swept {
        let width = self.panel_length;
        let mut scratch = Scratch::<T>::default();
        // Each holds z's part, and then those of the probes.
        let targets = 1 + self.request.probes.len();
        let (narrow, products) = scratch
            .take(targets * (width + self.count))
            .split_at_mut(targets * width);
        let mut wide = vec![0.0; width];
        let mut sides = side.chunks_mut(width);
        let mut swept = self.nothing_yet();

        for panel in panels {
            let entries = self.entries(panel);
            let wide = &mut wide[..entries.len()];

            self.combine_panel(simd, panel, &mut narrow[..wide.len()]);
            widen_into(narrow, self.unit, wide);
            swept.sum += (self.request.visit)(entries.start, wide, sides.next().unwrap_or_default());
            if !self.request.pull_back {
                continue;
            }

            let unit = unit::<T>(wide);
            narrow_into(wide, unit, narrow);
            for (probe, narrow) in self.request.probes.iter().zip(narrow.chunks_mut(width).skip(1)) {
                narrow_into(&probe[entries.clone()], 1.0, narrow);
            }
            self.pull_back_panel(simd, panel, Rows::new(narrow, targets, wide.len(), width), products);
            add_widened(products, unit, &mut swept.products);
            for (index, probed) in swept.probed.iter_mut().enumerate() {
                add_widened(&products[(1 + index) * self.count..], 1.0, probed);
            }
        }
        swept
    }

    #[inline(always)]
    fn combine_panel<S: Simd>(&self, simd: S, panel: usize, z: &mut [T]) {
        z.fill(T::default());
        for part in self.parts.iter().filter(|part| !part.coordinates.is_empty()) {
            let vectors = part.vectors.panel(self.entries(panel)).rows(0..part.coordinates.len());
            let [ahead, _] = self.ahead(part, panel);
            combine(simd, vectors, Rows::single(&part.coordinates), z, 0, ahead);
        }
    }

    #[inline(always)]
    fn pull_back_panel<S: Simd>(&self, simd: S, panel: usize, z_and_probes: Rows<T>, products: &mut [T]) {
        // Backwards, since the vectors that were read last are the likeliest to be still near.
        let mut first = self.count;
        for part in self.parts.iter().rev() {
            let targets = if part.is_probed {
                z_and_probes
            } else {
                z_and_probes.rows(0..1)
            };
            let vectors = part.vectors.panel(self.entries(panel));
            let [_, ahead] = self.ahead(part, panel);
            first -= vectors.count();
            dots(simd, vectors, targets, &mut products[first..], self.count, ahead);
        }
    }

    /// What each of the two products fetches of the next panel.
    #[inline(always)]
    fn ahead(&self, part: &Part<T>, panel: usize) -> [Ahead; 2] {
        // A lone product leaves memory no pause, and the processor prefetches it best by itself.
        let is_read_twice = self.request.pull_back && !part.coordinates.is_empty();
        let next = self.entries(panel + 1);
        if !is_read_twice || next.is_empty() {
            return [Ahead::NOTHING; 2];
        }
        Ahead::halves(part.vectors.panel(next))
    }
}
