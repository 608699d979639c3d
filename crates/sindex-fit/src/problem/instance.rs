//! One problem to solve, and the measures of how well a candidate solves it.

use sindex_model::vector::norm;
use sindex_model::{Design, Stream};

use crate::error::FitError;
use crate::observation::amplitudes::Amplitudes;
use crate::observation::guess::Guess;
use crate::observation::response::{Extras, Response};
use crate::observation::weights;
use crate::operator::factored::Factored;
use crate::operator::products::Products;
use crate::problem::candidate::Candidate;
use crate::problem::stop::StopReason;
use crate::progress::Progress;
use crate::vector::{centred, entrywise, rms, times};

/// A fit is exact up to this misfit, which the rounding of single-precision data explains.
pub(crate) const EXACT_MISFIT: f64 = 1e-6;

/// What is wanted of a fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    /// θ, to all its digits.
    Theta,
    /// Only the least residual, to a few digits, as of shuffled labels.
    Residual,
}

/// X, the labels and their model. It only borrows them, so the same X with other labels costs nothing.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) x: &'a Factored<'a>,
    pub(crate) labels: &'a [f64],
    pub(crate) response: &'a Response,
    pub(crate) goal: Goal,
    pub(crate) seed: u64,
    pub(crate) progress: &'a Progress<'a>,
}

impl Problem<'_> {
    /// Whether the work is in single precision, and should end sooner.
    pub(crate) fn is_rough(&self) -> bool {
        self.goal == Goal::Residual && self.x.suits_single_precision()
    }

    /// Products with the scaled X, as exact as the goal needs.
    pub(crate) fn design(&self) -> Box<dyn Design + '_> {
        match self.goal {
            Goal::Theta => Box::new(self.x.design()),
            Goal::Residual => self.x.rough_design(),
        }
    }

    /// The random numbers of start number `index`.
    pub(crate) fn start_stream(&self, index: usize) -> Stream {
        Stream::new("fit start", &[self.seed, index as u64])
    }

    /// The random numbers of shuffle number `index`.
    pub(crate) fn shuffle_stream(&self, index: usize) -> Stream {
        Stream::new("fit shuffle", &[self.seed, index as u64])
    }

    /// What the labels of a folded link say about the scaled z.
    pub(crate) fn amplitudes(&self, guess: Guess) -> Amplitudes {
        Amplitudes::new(self.response, self.labels, self.x.scaled.row_scales(), guess)
    }

    /// The candidate at this scaled θ. It counts as converged until a solver says otherwise.
    pub(crate) fn evaluate(&self, theta: Vec<f64>, extras: Extras) -> Result<Candidate, FitError> {
        self.progress.check()?;

        let mut z = self.design().forward(&theta)?;
        for (row, z) in z.iter_mut().enumerate() {
            *z *= self.x.scaled.gain(row);
        }

        let mut residuals = self.response.labels(&z, extras);
        for (prediction, label) in residuals.iter_mut().zip(self.labels) {
            *prediction -= label;
        }

        Ok(Candidate {
            theta,
            extras,
            z,
            residual_norm: nan_as_worst(norm(&residuals)),
            residuals,
            stop: StopReason::Converged,
        })
    }

    /// Weights that make each residual relative to its row's signal.
    pub(crate) fn relative_weights(&self, candidate: &Candidate) -> Vec<f64> {
        weights::relative(&self.x.scaled, self.response, &candidate.z, candidate.extras)
    }

    /// The misfit: the root mean square of the relative residuals.
    pub(crate) fn misfit(&self, candidate: &Candidate) -> f64 {
        let relative_residuals = entrywise(&candidate.residuals, &self.relative_weights(candidate));
        nan_as_worst(rms(&relative_residuals))
    }

    pub(crate) fn is_exact(&self, candidate: &Candidate) -> bool {
        self.misfit(candidate) <= EXACT_MISFIT
    }

    /// R²: the share of the labels' variance that is explained, if the residuals have this norm.
    pub(crate) fn r_squared(&self, residual_norm: f64) -> f64 {
        1.0 - (residual_norm / norm(&centred(self.labels))).powi(2)
    }

    /// θ for X as it was given. Under an even link its largest entry is positive.
    pub(crate) fn reported_theta(&self, candidate: &Candidate) -> Vec<f64> {
        let theta = self.x.scaled.unscale_theta(&candidate.theta);
        if self.response.is_even() && largest_in_size(&theta) < 0.0 {
            return times(&theta, -1.0);
        }
        theta
    }
}

/// NaN compares as neither better nor worse, so a measure of error that overflowed is made infinite.
fn nan_as_worst(error: f64) -> f64 {
    if error.is_nan() { f64::INFINITY } else { error }
}

/// The first entry of the greatest size, with its sign.
fn largest_in_size(entries: &[f64]) -> f64 {
    let larger = |largest: f64, &entry: &f64| if entry.abs() > largest.abs() { entry } else { largest };
    entries.iter().fold(0.0, larger)
}
