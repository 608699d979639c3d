//! One problem to solve, and the measures of how well a candidate solves it.

use sindex_links::{Exp, Link, Logistic};
use sindex_model::vector::dot;
use sindex_model::{Design, Stream};

use crate::common::exactness::{EXACT_MISFIT, misfit};
use crate::error::FitError;
use crate::observation::amplitudes::Amplitudes;
use crate::observation::family::{Family, Likelihood};
use crate::observation::guess::Guess;
use crate::observation::response::{Extras, Response};
use crate::observation::weights;
use crate::operator::factored::Factored;
use crate::operator::products::Products;
use crate::predictor::Predictor;
use crate::problem::candidate::Candidate;
use crate::problem::stop::StopReason;
use crate::progress::Progress;
use crate::samples::pooled::Pooled;
use crate::vector::{entrywise, largest_in_size, mean, rms, times};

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
    pub(crate) samples: Pooled<'a>,
    pub(crate) response: &'a Response,
    pub(crate) family: Family,
    /// With an intercept, X ends in a column of ones, and this was subtracted from each of the others.
    pub(crate) centres: Option<&'a [f64]>,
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
        Amplitudes::new(self.response, self.samples.labels, self.x.scaled.row_scales(), guess)
    }

    /// The candidate at this scaled θ. It counts as converged until a solver says otherwise.
    pub(crate) fn evaluate(&self, theta: Vec<f64>, extras: Extras) -> Result<Candidate, FitError> {
        self.progress.check()?;

        let mut z = self.design().forward(&theta)?;
        for (row, z) in z.iter_mut().enumerate() {
            *z *= self.x.scaled.gain(row);
        }

        let mut residuals = self.response.labels(&z, extras);
        for (prediction, label) in residuals.iter_mut().zip(self.samples.labels) {
            *prediction -= label;
        }

        Ok(Candidate {
            theta,
            extras,
            z,
            residual_norm: nan_as_worst(self.samples.norm_of(&residuals)),
            residuals,
            stop: StopReason::Converged,
        })
    }

    /// Weights that make each residual relative to its row's signal.
    pub(crate) fn relative_weights(&self, candidate: &Candidate) -> Vec<f64> {
        weights::relative(&self.x.scaled, self.response, &candidate.z, candidate.extras)
    }

    /// The [`misfit`], unless it is above `most`.
    pub(crate) fn misfit_within(&self, candidate: &Candidate, most: f64) -> Option<f64> {
        // Noisy labels fail on this measure, which needs no call of the link.
        let unexplained = candidate.residual_norm / self.samples.spread();
        if unexplained > most {
            return None;
        }
        let relative_residuals = entrywise(&candidate.residuals, &self.relative_weights(candidate));
        Some(misfit(rms(&relative_residuals), unexplained)).filter(|&misfit| misfit <= most)
    }

    pub(crate) fn is_exact(&self, candidate: &Candidate) -> bool {
        self.misfit_within(candidate, EXACT_MISFIT).is_some()
    }

    /// Whether the loss has no minimum but its least, as under the canonical link of a generalised linear model.
    pub(crate) fn is_convex(&self) -> bool {
        let is_canonical = match self.family {
            Family::Gaussian => self.response.is_straight,
            Family::Poisson => self.response.link_name() == Exp.name(),
            Family::Binomial => self.response.link_name() == Logistic.name(),
        };
        is_canonical && !self.response.fits_offset && !self.response.fits_level
    }

    /// The family's likelihood, with a margin that is this share of the mean label.
    pub(crate) fn likelihood(&self, share: f64) -> Likelihood {
        Likelihood::new(self.family, self.samples.mean_label(), share)
    }

    /// What candidates are compared by. The least is best.
    pub(crate) fn score(&self, candidate: &Candidate) -> f64 {
        match self.family {
            Family::Gaussian => candidate.residual_norm,
            _ => nan_as_worst(
                self.samples
                    .deviance(self.likelihood(Likelihood::FINEST), &candidate.residuals),
            ),
        }
    }

    /// Weights for the residuals that assume nothing about the noise but what the rows' own weights say.
    pub(crate) fn plain_weights(&self) -> Vec<f64> {
        let equal = weights::equal(self.samples.labels);
        let Some(own) = self.samples.weights else {
            return equal;
        };
        let mean_weight = mean(own);
        equal
            .iter()
            .zip(own)
            .map(|(equal, own)| equal * (own / mean_weight).sqrt())
            .collect()
    }

    /// The columns of X as it was given.
    pub(crate) fn given_columns(&self) -> usize {
        self.centres.map_or(self.x.d(), <[f64]>::len)
    }

    /// The candidate for X as it was given. Under an even link the largest entry of θ is positive.
    pub(crate) fn predictor(&self, candidate: &Candidate) -> Predictor {
        let mut theta = self.x.scaled.unscale_theta(&candidate.theta);
        if self.response.is_even() && largest_in_size(&theta[..self.given_columns()]) < 0.0 {
            theta = times(&theta, -1.0);
        }

        let intercept = self
            .centres
            .and_then(|centres| Some(theta.pop()? - dot(centres, &theta)));
        Predictor {
            theta,
            intercept: intercept.unwrap_or(0.0),
            response: self.response.clone(),
            extras: candidate.extras,
            spline: None,
        }
    }
}

/// NaN compares as neither better nor worse, so a measure of error that overflowed is made infinite.
fn nan_as_worst(error: f64) -> f64 {
    if error.is_nan() { f64::INFINITY } else { error }
}
