//! The rows whose labels pin z down: those that are neither saturated nor zero.

use sindex_model::Stream;
use sindex_model::vector::{axpy, dot};

use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::operator::gram::Gram;
use crate::operator::inverse::Inverse;
use crate::operator::jacobian::Jacobian;
use crate::operator::products::Products;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::vector::{entrywise, mean, rms, sorted};

/// The most corrections of a projection. Each gains as many digits as the inverse holds.
const MOST_REFINEMENTS: usize = 8;
/// A projection is done after a correction of this squared length, which leaves an error of about its square.
const REFINEMENT_TOLERANCE: f64 = 1e-11;
/// X looks sparse if this share of the entries are zero in so many rows.
const SPARSE_SHARE: f64 = 0.6;
const FIRST_ROWS: usize = 16;
/// The rows of a sample: enough to check the signs of some hundred groups, and some for each column.
const LEAST_SAMPLE: usize = 2000;
const SAMPLE_PER_COLUMN: usize = 4;

pub(super) struct InformativeRows<'a> {
    pub(super) problem: &'a Problem<'a>,
    /// How many rows are left out for being saturated.
    pub(super) saturated: usize,
    /// 1 for an informative row, and 0 for any other.
    mask: Vec<f64>,
    /// The inverse of their Gram matrix, unless that is the problem's own.
    own_inverse: Option<Inverse>,
}

impl<'a> InformativeRows<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, fit: &Candidate) -> Result<Self, FitError> {
        let x = &problem.x.scaled;
        let saturation = problem.response.saturation(&fit.z, fit.extras);

        let mut mask = Vec::with_capacity(x.n());
        let mut saturated = 0;
        for (is_saturated, &scale) in saturation.into_iter().zip(x.row_scales()) {
            let is_nonzero = scale > 0.0;
            mask.push(f64::from(is_nonzero && !is_saturated));
            saturated += usize::from(is_nonzero && is_saturated);
        }

        let mut own_inverse = None;
        if saturated > 0 {
            let gram = Gram::new(&Jacobian::of_rows(x, mask.clone()), problem.progress)?;
            own_inverse = Some(gram.inverse()?);
        }
        Ok(Self {
            problem,
            saturated,
            mask,
            own_inverse,
        })
    }

    /// Their numbers among all rows, in increasing order.
    pub(super) fn indices(&self) -> impl Iterator<Item = usize> {
        (0..self.mask.len()).filter(|&row| self.mask[row] > 0.0)
    }

    pub(super) fn count(&self) -> usize {
        self.indices().count()
    }

    pub(super) fn rank(&self) -> usize {
        self.inverse().rank()
    }

    /// The inverse of their Gram matrix.
    pub(super) fn inverse(&self) -> &Inverse {
        self.own_inverse.as_ref().unwrap_or(self.problem.x.inverse())
    }

    /// Writes the scaled row `index`, or zeros if it is not informative.
    pub(super) fn read_row(&self, index: usize, row: &mut [f64]) {
        self.problem.x.scaled.read_row(index, self.mask[index], row);
    }

    /// Some at random, if there are many. What proves θ unique on those does so on all, without a copy of them.
    pub(super) fn sample(&self) -> Option<Vec<usize>> {
        let size = LEAST_SAMPLE.max(SAMPLE_PER_COLUMN * self.problem.x.d());
        let mut rows: Vec<usize> = self.indices().collect();
        (rows.len() > size).then(|| {
            Stream::new("sampled rows", &[]).shuffle(&mut rows);
            rows[..size].to_vec()
        })
    }

    /// A copy of some of the scaled rows.
    pub(super) fn dense(&self, indices: &[usize]) -> Result<Dense, FitError> {
        Dense::from_fn(indices.len(), self.problem.x.d(), |place, row| {
            self.read_row(indices[place], row)
        })
    }

    /// Whether the first rows have more zeros than a 0/1 mask would.
    pub(super) fn look_sparse(&self) -> bool {
        let mut row = vec![0.0; self.problem.x.d()];
        let mut share_of_zeros = |index: usize| {
            self.read_row(index, &mut row);
            row.iter().filter(|&&entry| entry == 0.0).count() as f64 / row.len() as f64
        };
        let shares: Vec<f64> = self.indices().take(FIRST_ROWS).map(&mut share_of_zeros).collect();
        mean(&shares) > SPARSE_SHARE
    }

    /// How many different sizes `values` has on these rows. Sizes within `tolerance` of their root mean square from
    /// each other count as one.
    pub(super) fn distinct_sizes(&self, values: &[f64], tolerance: f64) -> usize {
        let sizes: Vec<f64> = self.indices().map(|row| values[row].abs()).collect();
        let least_gap = tolerance * rms(&sizes);

        let mut sizes = sorted(sizes);
        sizes.dedup_by(|larger, smaller| *larger - *smaller <= least_gap);
        sizes.len()
    }

    /// H·v, where the hat matrix H projects on the range of these rows.
    pub(super) fn project(&self, v: &[f64]) -> Result<Vec<f64>, FitError> {
        Ok(entrywise(
            &self.problem.x.design().forward(&self.regress(v)?)?,
            &self.mask,
        ))
    }

    /// The scaled θ whose z is nearest to `v` on these rows.
    pub(super) fn regress(&self, v: &[f64]) -> Result<Vec<f64>, FitError> {
        self.problem.progress.check()?;
        let mut design = self.problem.x.design();
        let mut theta = self.inverse().solve(&design.backward(&entrywise(v, &self.mask))?);

        for _ in 0..MOST_REFINEMENTS {
            let unexplained = design.gradient(&theta, |row, z| self.mask[row] * (v[row] - z))?;
            let correction = self.inverse().solve(&unexplained);
            axpy(1.0, &correction, &mut theta);

            let squared_change = dot(&unexplained, &correction);
            if squared_change < REFINEMENT_TOLERANCE * dot(v, v).min(1.0) {
                break;
            }
        }
        Ok(theta)
    }
}
