//! Weighted least squares on its principal axes, where every λ costs one product.
//!
//! With the weighted, centred columns U on those axes and their squared lengths v, the fit is H·t, for
//! H = U·diag(1/(v + λ))·Uᵀ and the intercept's part. Leaving out some rows turns their residuals r into (I − H)⁻¹r.

use sindex_model::vector::{axpy, dot, scale};

use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::operator::principal::Principal;
use crate::vector::{differences, entrywise, gathered, times};

/// A floor for the root of a weight, as a share of the largest. It is divided by.
const LEAST_ROOT: f64 = 1e-8;
/// Conjugate gradients for the rows of one unit end at this share of the first residual's square, or after so many steps.
const UNIT_TOLERANCE: f64 = 1e-8;
const MOST_UNIT_STEPS: usize = 50;

/// z + c = ⟨row, `slopes`⟩ + `level`.
pub(super) struct Line {
    pub(super) slopes: Vec<f64>,
    pub(super) level: f64,
}

impl Line {
    pub(super) fn halfway_to(&self, other: &Self) -> Self {
        let pairs = self.slopes.iter().zip(&other.slopes);
        Self {
            slopes: pairs.map(|(own, other)| own.midpoint(*other)).collect(),
            level: self.level.midpoint(other.level),
        }
    }
}

/// The root of each row's weight, and its target times that.
#[derive(Default)]
pub(super) struct Targets {
    roots: Vec<f64>,
    weighted: Vec<f64>,
}

impl Targets {
    /// The row is at `z`, and its weighted `miss` is what the target lies beyond.
    pub(super) fn push(&mut self, root: f64, z: f64, miss: f64) {
        self.roots.push(root);
        self.weighted.push(root * z + miss);
    }
}

pub(super) struct Quadratic {
    /// Of the weights; with an intercept, `level_axis` is these over their length, and otherwise 0.
    roots: Vec<f64>,
    level_axis: Vec<f64>,
    /// The weighted means of the columns and of the targets, or 0.
    centres: Vec<f64>,
    mean_target: f64,
    /// Weighted and centred.
    targets: Vec<f64>,
    principal: Principal,
    u: Dense,
    /// Uᵀt.
    projections: Vec<f64>,
}

impl Quadratic {
    pub(super) fn new(columns: &Dense, targets: Targets, has_intercept: bool) -> Result<Self, FitError> {
        let Targets {
            mut roots,
            mut weighted,
        } = targets;
        let least = LEAST_ROOT * roots.iter().copied().fold(f64::MIN_POSITIVE.sqrt(), f64::max);
        roots.iter_mut().for_each(|root| *root = root.max(least));

        let share = if has_intercept {
            dot(&roots, &roots).recip()
        } else {
            0.0
        };
        let centres = times(&columns.backward(&entrywise(&roots, &roots)), share);
        let mean_target = share * dot(&roots, &weighted);
        axpy(-mean_target, &roots, &mut weighted);

        let centred = Dense::from_fn(columns.n(), columns.d(), |index, row| {
            row.copy_from_slice(&differences(columns.row(index), &centres));
            scale(roots[index], row);
        })?;
        let principal = Principal::of(&centred)?;
        let u = centred.in_basis(&principal.axes.transposed()?);
        Ok(Self {
            projections: u.backward(&weighted),
            level_axis: times(&roots, share.sqrt()),
            targets: weighted,
            roots,
            centres,
            mean_target,
            principal,
            u,
        })
    }

    pub(super) fn rank(&self) -> usize {
        self.principal.values.len()
    }

    pub(super) fn largest_value(&self) -> f64 {
        self.principal.values.first().copied().unwrap_or(0.0)
    }

    pub(super) fn freedom(&self, strength: f64) -> f64 {
        dot(&self.principal.values, &self.gains(strength))
    }

    pub(super) fn solve(&self, strength: f64) -> Line {
        let slopes = self
            .principal
            .axes
            .forward(&entrywise(&self.projections, &self.gains(strength)));
        Line {
            level: self.mean_target - dot(&self.centres, &slopes),
            slopes,
        }
    }

    /// Each row's value under the fit without the rows of its unit.
    pub(super) fn left_out(&self, strength: f64, units: &[Vec<usize>]) -> Vec<f64> {
        let gains = self.gains(strength);
        let residuals = differences(&self.targets, &self.u.forward(&entrywise(&self.projections, &gains)));

        let mut values = vec![0.0; residuals.len()];
        for rows in units {
            let misses = self.misses_without(rows, gathered(&residuals, rows), &gains);
            for (&row, miss) in rows.iter().zip(misses) {
                values[row] = self.mean_target + (self.targets[row] - miss) / self.roots[row];
            }
        }
        values
    }

    /// (I − H)⁻¹·`residuals` on these `rows`, by conjugate gradients. One row takes one step.
    fn misses_without(&self, rows: &[usize], mut residuals: Vec<f64>, gains: &[f64]) -> Vec<f64> {
        let (mut misses, mut direction) = (vec![0.0; rows.len()], residuals.clone());
        let first = dot(&residuals, &residuals);

        for _ in 0..rows.len().min(MOST_UNIT_STEPS) {
            let (square, image) = (dot(&residuals, &residuals), self.unexplained(rows, &direction, gains));
            let curvature = dot(&direction, &image);
            if square <= UNIT_TOLERANCE * first || curvature <= 0.0 {
                break;
            }
            axpy(square / curvature, &direction, &mut misses);
            axpy(-square / curvature, &image, &mut residuals);
            scale(dot(&residuals, &residuals) / square, &mut direction);
            axpy(1.0, &residuals, &mut direction);
        }
        misses
    }

    /// (I − H)·`v` on these `rows`.
    fn unexplained(&self, rows: &[usize], v: &[f64], gains: &[f64]) -> Vec<f64> {
        let (mut along, mut level) = (vec![0.0; gains.len()], 0.0);
        for (&row, &entry) in rows.iter().zip(v) {
            axpy(entry, self.u.row(row), &mut along);
            level += entry * self.level_axis[row];
        }
        along.iter_mut().zip(gains).for_each(|(entry, gain)| *entry *= gain);

        let rest = |(&row, entry): (&usize, &f64)| entry - dot(self.u.row(row), &along) - level * self.level_axis[row];
        rows.iter().zip(v).map(rest).collect()
    }

    fn gains(&self, strength: f64) -> Vec<f64> {
        self.principal
            .values
            .iter()
            .map(|value| (value + strength).recip())
            .collect()
    }
}
