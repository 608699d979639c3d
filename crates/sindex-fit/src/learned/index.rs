//! A direction u of the whitened X with the spline g along it, and Gauss-Newton steps that profile the spline out.
//!
//! With J = diag(g′)·U·(I − uuᵀ) and the smoother S, a step solves JᵀW(I − S)J·step = JᵀW·r.

use sindex_model::vector::{axpy, dot, norm, normalize, project_out};
use sindex_spectral::Symmetric;

use crate::error::FitError;
use crate::learned::smoother::{Bending, Smooth};
use crate::learned::working::Working;
use crate::operator::dense::Dense;
use crate::problem::stop::StopReason;
use crate::progress::Progress;
use crate::vector::entrywise;

/// A step that would gain less than this share of one row's variance is about 3% of a standard error.
const NEGLIGIBLE_GAIN: f64 = 1e-3;
const MOST_HALVINGS: i32 = 8;

pub(crate) struct Index {
    /// u, of length 1.
    pub(crate) direction: Vec<f64>,
    /// U·u.
    pub(super) z: Vec<f64>,
    pub(super) smooth: Smooth,
    pub(super) bending: Bending,
    pub(crate) stop: StopReason,
}

impl Index {
    pub(super) fn new(
        x: &Dense,
        working: &Working,
        mut direction: Vec<f64>,
        bending: Bending,
    ) -> Result<Self, FitError> {
        // Labels that are all equal point nowhere.
        if norm(&direction) == 0.0 {
            direction.fill(1.0);
        }
        normalize(&mut direction);

        let z = x.forward(&direction);
        Ok(Self {
            smooth: Smooth::new(&z, working, bending)?,
            direction,
            z,
            bending,
            stop: StopReason::Steps,
        })
    }

    /// The degrees of freedom of the spline and the direction.
    pub(crate) fn unknowns(&self) -> f64 {
        self.smooth.degrees_of_freedom + self.direction.len().saturating_sub(1) as f64
    }

    /// Takes at most `steps` steps. The knots and the penalty are held within each, and renewed after it.
    pub(super) fn descend(
        mut self,
        x: &Dense,
        working: &Working,
        steps: usize,
        progress: &Progress,
    ) -> Result<Self, FitError> {
        for _ in 0..steps {
            progress.check()?;
            match self.better_direction(x, working)? {
                Some(direction) => self = Self::new(x, working, direction, self.bending)?,
                None => {
                    self.stop = StopReason::Converged;
                    break;
                }
            }
        }
        Ok(self)
    }

    fn better_direction(&self, x: &Dense, working: &Working) -> Result<Option<Vec<f64>>, FitError> {
        let linearised = Linearised::new(x, working, self)?;
        let pulls = entrywise(
            &entrywise(&linearised.slopes, &self.residuals(working)),
            &working.weights,
        );
        let mut gradient = x.backward(&pulls);
        project_out(&self.direction, &mut gradient);

        let step = linearised.whitening.solve(&gradient);
        if dot(&step, &gradient) <= NEGLIGIBLE_GAIN * self.smooth.loss / working.observations {
            return Ok(None);
        }

        // No step turns u by more than 45°.
        let longest = norm(&step).max(1.0).recip();
        for halvings in 0..MOST_HALVINGS {
            let mut direction = self.direction.clone();
            axpy(longest * 0.5f64.powi(halvings), &step, &mut direction);
            normalize(&mut direction);
            if self.smooth.loss_along(&x.forward(&direction), working)? < self.smooth.loss {
                return Ok(Some(direction));
            }
        }
        Ok(None)
    }

    /// Each target less the spline.
    pub(super) fn residuals(&self, working: &Working) -> Vec<f64> {
        let rows = self.z.iter().zip(&working.targets);
        rows.map(|(&z, target)| target - self.smooth.value(z)).collect()
    }
}

/// How the fit changes as u turns.
pub(super) struct Linearised {
    /// g′ at each row.
    pub(super) slopes: Vec<f64>,
    /// The part of J that the spline can take up, in its whitened basis: a row for each mode.
    pub(super) absorbed: Dense,
    /// The whitening of JᵀW(I − S)J, with u itself given some weight so that the matrix is not singular.
    pub(super) whitening: Dense,
}

impl Linearised {
    pub(super) fn new(x: &Dense, working: &Working, index: &Index) -> Result<Self, FitError> {
        let (smooth, u) = (&index.smooth, &index.direction);
        let slopes: Vec<f64> = index.z.iter().map(|&z| smooth.slope(z)).collect();
        let weighted_slopes = entrywise(&slopes, &working.weights);

        // BᵀW·diag(g′)·U, and then its whitened rows without their part along u.
        let mut cross = Dense::from_fn(smooth.knots.size, x.d(), |_, _| ())?;
        for ((row, &z), weighted_slope) in x.rows().zip(&index.z).zip(&weighted_slopes) {
            let basis = smooth.knots.values(z);
            for (spline, value) in (basis.first..).zip(basis.values) {
                axpy(weighted_slope * value, row, cross.row_mut(spline));
            }
        }
        let absorbed = Dense::from_fn(smooth.whitening.n(), x.d(), |mode, row| {
            row.copy_from_slice(&cross.backward(smooth.whitening.row(mode)));
            project_out(u, row);
        })?;

        let plain = x.weighted_gram(&entrywise(&weighted_slopes, &slopes));
        let taken_up = absorbed.weighted_gram(&vec![1.0; absorbed.n()]);
        let image = plain.times(u);
        let along = dot(&image, u);
        let entry = |row: usize, column: usize| {
            let at = row * x.d() + column;
            let turning =
                plain.entries()[at] - u[row] * image[column] - image[row] * u[column] + along * u[row] * u[column];
            turning - taken_up.entries()[at] + along * u[row] * u[column]
        };

        Ok(Self {
            slopes,
            absorbed,
            whitening: Dense::whitening(x.d(), &Symmetric::from_fn(x.d(), entry))?,
        })
    }
}
