//! Regression under a monotone link with the penalty λ‖θ‖², for θ in standard units.
//!
//! λ falls step by step, and the fit follows it by Newton's method. Each λ is scored by the deviance of rows that were
//! left out, one unit at a time. For least squares that score is exact, and otherwise it is one Newton step from the fit.

mod quadratic;

use sindex_model::vector::{axpy, dot};

use crate::error::FitError;
use crate::observation::family::{Family, Likelihood};
use crate::observation::response::{Extras, Response};
use crate::operator::dense::Dense;
use crate::operator::moments::Moments;
use crate::operator::principal::Principal;
use crate::progress::Progress;
use crate::samples::pooled::Pooled;
use crate::vector::{LEAST_SCALE, differences, minus};
use quadratic::{Line, Quadratic, Targets};

/// λ starts at this multiple of the largest eigenvalue, where the fit is all but a constant.
const STRONGEST: f64 = 100.0;
/// For least squares a λ costs one product, so there are four in each of so many decades.
const FINE_PATH: Path = Path {
    ratio: 0.562_341_325,
    steps: 4 * 12,
    patience: usize::MAX,
};
/// Otherwise there are two, until three in a row have been no better.
const COARSE_PATH: Path = Path {
    ratio: 0.316_227_766,
    steps: 2 * 9,
    patience: 3,
};
const MOST_NEWTON_STEPS: usize = 12;
const MOST_HALVINGS: usize = 12;
/// Newton's method ends at a step that gains less than this share of the penalised deviance.
const NEGLIGIBLE_GAIN: f64 = 1e-4;
/// The constant of the first fit is sought within this of 0.
const CONSTANT_REACH: f64 = 1e100;

struct Path {
    ratio: f64,
    steps: usize,
    patience: usize,
}

/// A penalised fit.
pub(crate) struct Ridge {
    /// For X as it was given.
    pub(crate) theta: Vec<f64>,
    pub(crate) intercept: f64,
    /// The length of θ in standard units.
    pub(crate) length: f64,
    pub(crate) shrinkage: Shrinkage,
    /// Of the columns, without any intercept.
    pub(crate) rank: usize,
    /// Each row's z + c under the fit without its unit, and the deviance of those.
    pub(crate) unseen: Vec<f64>,
    pub(crate) unseen_deviance: f64,
}

/// How far a ridge holds θ back.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Shrinkage {
    /// λ, which is added to the deviance times ‖θ‖² in standard units.
    pub(crate) strength: f64,
    /// The directions of θ that are left to the rows, counted in parts.
    pub(crate) freedom: f64,
}

pub(crate) struct Regression<'a> {
    samples: Pooled<'a>,
    response: &'a Response,
    family: Family,
    has_intercept: bool,
    moments: Moments,
    /// X in standard units, and if it is wide on its principal `axes`.
    columns: Dense,
    axes: Option<Dense>,
}

impl<'a> Regression<'a> {
    pub(crate) fn new(
        samples: Pooled<'a>,
        response: &'a Response,
        family: Family,
        has_intercept: bool,
    ) -> Result<Self, FitError> {
        let x = samples.x;
        let moments = Moments::of(x, &samples.weights_or_ones())?;
        let moments = if has_intercept { moments } else { moments.about_zero() };
        let mut columns = Dense::from_fn(x.n(), x.d(), |index, row| moments.read_standardised(x, index, row))?;

        let axes = (x.n() < x.d())
            .then(|| Principal::of(&columns))
            .transpose()?
            .map(|found| found.axes);
        if let Some(axes) = &axes {
            columns = columns.in_basis(&axes.transposed()?);
        }
        Ok(Self {
            samples,
            response,
            family,
            has_intercept,
            moments,
            columns,
            axes,
        })
    }

    /// The fit of the best λ.
    pub(crate) fn best(&self, progress: &Progress) -> Result<Ridge, FitError> {
        let path = if self.is_least_squares() {
            FINE_PATH
        } else {
            COARSE_PATH
        };
        let units = rows_by_unit(self.samples);
        let mut line = self.constant();
        let mut quadratic = self.quadratic_at(&line)?;
        let mut strength = STRONGEST * quadratic.largest_value().max(LEAST_SCALE);

        let mut scored = |strength: f64| {
            progress.check()?;
            self.converge(&mut line, &mut quadratic, strength)?;
            let unseen = quadratic.left_out(strength, &units);
            let ((theta, intercept), freedom) = (self.as_given(&line), quadratic.freedom(strength));
            Ok::<_, FitError>(Ridge {
                theta,
                intercept,
                length: dot(&line.slopes, &line.slopes).sqrt(),
                shrinkage: Shrinkage { strength, freedom },
                rank: quadratic.rank(),
                unseen_deviance: self.deviance(&unseen),
                unseen,
            })
        };

        let (mut best, mut misses) = (scored(strength)?, 0);
        for _ in 0..path.steps {
            strength *= path.ratio;
            let next = scored(strength)?;
            // While the fit is all but a constant, the score says nothing of weaker penalties.
            misses += usize::from(next.shrinkage.freedom > 1.0);
            if next.unseen_deviance < best.unseen_deviance {
                (best, misses) = (next, 0);
            } else if misses >= path.patience {
                break;
            }
        }
        progress.finish_start();
        Ok(best)
    }

    fn is_least_squares(&self) -> bool {
        self.response.is_straight && self.family == Family::Gaussian
    }

    fn constant(&self) -> Line {
        let level = || self.response.z_at(self.samples.mean_label(), CONSTANT_REACH);
        Line {
            slopes: vec![0.0; self.columns.d()],
            level: if self.has_intercept && !self.is_least_squares() {
                level()
            } else {
                0.0
            },
        }
    }

    /// Moves `line` to the optimum. `quadratic` is the model near it, before and after.
    fn converge(&self, line: &mut Line, quadratic: &mut Quadratic, strength: f64) -> Result<(), FitError> {
        if self.is_least_squares() {
            *line = quadratic.solve(strength);
            return Ok(());
        }
        let cost = |line: &Line| self.deviance(&self.values_of(line)) + strength * dot(&line.slopes, &line.slopes);

        for _ in 0..MOST_NEWTON_STEPS {
            let (before, full) = (cost(line), quadratic.solve(strength));
            let steps = std::iter::successors(Some(full), |far| Some(line.halfway_to(far)));
            let costed = steps.take(MOST_HALVINGS).map(|step| (cost(&step), step));
            let Some((after, better)) = costed.into_iter().find(|(after, _)| *after <= before) else {
                break;
            };
            *line = better;
            if before - after <= NEGLIGIBLE_GAIN * after {
                break;
            }
            *quadratic = self.quadratic_at(line)?;
        }
        Ok(())
    }

    fn quadratic_at(&self, line: &Line) -> Result<Quadratic, FitError> {
        let z = self.values_of(line);
        let (means, slopes) = (
            self.response.labels(&z, Extras::NONE),
            self.response.slopes(&z, Extras::NONE),
        );

        let (likelihood, mut targets) = (self.likelihood(), Targets::default());
        for row in 0..z.len() {
            let root = (self.samples.weight_of(row) / likelihood.variance(means[row])).sqrt();
            let miss = root * (self.samples.labels[row] - means[row]) * slopes[row].signum();
            targets.push(root * slopes[row].abs(), z[row], miss);
        }
        Quadratic::new(&self.columns, targets, self.has_intercept)
    }

    fn values_of(&self, line: &Line) -> Vec<f64> {
        minus(&self.columns.forward(&line.slopes), -line.level)
    }

    fn likelihood(&self) -> Likelihood {
        Likelihood::new(self.family, self.samples.mean_label(), Likelihood::FINEST)
    }

    fn deviance(&self, z: &[f64]) -> f64 {
        let means = self.response.labels(z, Extras::NONE);
        self.samples
            .deviance(self.likelihood(), &differences(&means, self.samples.labels))
    }

    fn as_given(&self, line: &Line) -> (Vec<f64>, f64) {
        let mut theta = vec![0.0; self.moments.means.len()];
        match &self.axes {
            Some(axes) => axpy(1.0, &axes.forward(&line.slopes), &mut theta),
            None => axpy(1.0, &line.slopes, &mut theta),
        }
        for (entry, &deviation) in theta.iter_mut().zip(&self.moments.deviations) {
            *entry = if deviation > 0.0 { *entry / deviation } else { 0.0 };
        }
        let intercept = line.level - dot(&theta, &self.moments.means);
        (theta, intercept)
    }
}

fn rows_by_unit(samples: Pooled) -> Vec<Vec<usize>> {
    let (units, unit_of) = samples.numbered_units();
    let mut rows = vec![Vec::new(); units];
    unit_of
        .into_iter()
        .enumerate()
        .for_each(|(row, unit)| rows[unit].push(row));
    rows
}
