//! What every start of a fit shares: X, scaled and factored.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use sindex_model::vector::{norm, sum};
use sindex_model::{Matrix, Stream};
use sindex_spectral::Eigenpair;

use crate::gram::Gram;
use crate::inverse::{Inverse, Whitened};
use crate::response::{Extras, Response};
use crate::scaled::{Products, Scaled, ScaledDesign, times};
use crate::{Estimator, FitError, Observer};

/// A relative misfit that the rounding of single-precision data explains.
pub(crate) const EXACT: f64 = 1e-6;

/// Progress and cancellation.
pub(crate) struct Watch<'a> {
    observer: Option<Observer<'a>>,
    finished_starts: AtomicU64,
}

impl Watch<'_> {
    pub(crate) fn check(&self) -> Result<(), FitError> {
        // How many starts a fit needs is not known until it ends; a noisy one takes about twelve.
        let done = 1.0 - 0.9 * (-(self.finished_starts.load(Ordering::Relaxed) as f64) / 8.0).exp();
        if self.observer.is_some_and(|observer| observer(done).is_break()) {
            Err(FitError::Cancelled)
        } else {
            Ok(())
        }
    }

    pub(crate) fn finish_start(&self) {
        self.finished_starts.fetch_add(1, Ordering::Relaxed);
    }
}

pub(crate) struct Problem<'a> {
    pub(crate) estimator: &'a Estimator<'a>,
    pub(crate) response: &'a Response,
    pub(crate) x: Scaled<'a>,
    pub(crate) gram: Gram,
    pub(crate) inverse: Inverse,
    pub(crate) watch: Watch<'a>,
    spectrum: OnceLock<Result<Vec<Eigenpair>, FitError>>,
}

/// One estimate, and how it fits.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    /// θ for the scaled X.
    pub(crate) theta: Vec<f64>,
    pub(crate) extras: Extras,
    /// ⟨x, θ⟩ for each row as it was given.
    pub(crate) z: Vec<f64>,
    /// Prediction minus label.
    pub(crate) residuals: Vec<f64>,
    /// The norm of the residuals; infinite if they overflowed.
    pub(crate) loss: f64,
    /// Why its solver ended.
    pub(crate) stop: &'static str,
}

pub(crate) fn rms(values: &[f64]) -> f64 {
    norm(values) / (values.len().max(1) as f64).sqrt()
}

/// The mean, and the values less it.
pub(crate) fn centred(values: &[f64]) -> (f64, Vec<f64>) {
    let mean = sum(values) / values.len() as f64;
    (mean, values.iter().map(|value| value - mean).collect())
}

impl<'a> Problem<'a> {
    pub(crate) fn new(estimator: &'a Estimator<'a>, x: &'a Matrix<'a>) -> Result<Self, FitError> {
        let (x, watch) = (
            Scaled::new(x)?,
            Watch {
                observer: estimator.observer,
                finished_starts: AtomicU64::new(0),
            },
        );
        let (gram, inverse) = Gram::with_inverse(&x, &watch)?;
        Ok(Self {
            estimator,
            response: &estimator.response,
            x,
            gram,
            inverse,
            watch,
            spectrum: OnceLock::new(),
        })
    }

    /// The eigenpairs of XᵀX/n, computed on first use.
    pub(crate) fn spectrum(&self) -> Result<&[Eigenpair], FitError> {
        let computed = || {
            self.spectrum
                .get_or_init(|| self.gram.eigenpairs())
                .as_deref()
                .map_err(Clone::clone)
        };
        self.inverse.eigenpairs().map_or_else(computed, Ok)
    }

    /// Rows for each direction that X can see.
    pub(crate) fn delta(&self) -> f64 {
        self.x.n() as f64 / self.inverse.rank().max(1) as f64
    }

    pub(crate) fn whitened(&self) -> Whitened<'_, ScaledDesign<'_>> {
        Whitened {
            design: self.x.design(),
            inverse: &self.inverse,
        }
    }

    pub(crate) fn stream(&self, purpose: &str, index: usize) -> Stream {
        Stream::new(purpose, &[self.estimator.seed, index as u64])
    }

    pub(crate) fn evaluate(&self, labels: &[f64], theta: Vec<f64>, extras: Extras) -> Result<Candidate, FitError> {
        self.watch.check()?;
        let mut z = self.x.design().forward(&theta)?;
        z.iter_mut().enumerate().for_each(|(index, z)| *z *= self.x.gain(index));
        let residuals: Vec<f64> = z
            .iter()
            .zip(labels)
            .map(|(&z, y)| self.response.at(z, extras).0 - y)
            .collect();
        let loss = Some(norm(&residuals))
            .filter(|loss| !loss.is_nan())
            .unwrap_or(f64::INFINITY);
        Ok(Candidate {
            theta,
            extras,
            z,
            residuals,
            loss,
            stop: "converged",
        })
    }

    /// The size of the signal that each row carries, which follows its gain.
    pub(crate) fn usual_signals(&self, candidate: &Candidate) -> Vec<f64> {
        let typical = rms(&times(&candidate.z, &self.x.rows));
        let signal = |z: f64| self.response.signal(z, candidate.extras);
        let usual = (0..self.x.n()).map(|index| typical * self.x.gain(index));
        let sizes: Vec<f64> = usual.map(|z| signal(z).max(signal(-z))).collect();
        let overall = rms(&sizes).max(1e-150);
        sizes
            .into_iter()
            .map(|size| if size > 0.0 { size } else { overall })
            .collect()
    }

    /// Weights that make each residual relative to its row's signal, so that weak rows count too.
    pub(crate) fn balanced_weights(&self, candidate: &Candidate) -> Vec<f64> {
        let rows = self.usual_signals(candidate).into_iter().zip(&candidate.z);
        rows.map(|(usual, &z)| usual.max(self.response.signal(z, candidate.extras)).recip())
            .collect()
    }

    /// The root mean square of the relative residuals.
    pub(crate) fn misfit(&self, candidate: &Candidate) -> f64 {
        let relative = times(&candidate.residuals, &self.balanced_weights(candidate));
        Some(rms(&relative))
            .filter(|misfit| !misfit.is_nan())
            .unwrap_or(f64::INFINITY)
    }

    /// θ for X as it was given. Under an even link its largest entry is positive.
    pub(crate) fn theta(&self, candidate: &Candidate) -> Vec<f64> {
        let theta = times(&candidate.theta, &self.x.columns);
        let largest = theta.iter().fold(
            0.0f64,
            |largest, &entry| if entry.abs() > largest.abs() { entry } else { largest },
        );
        times(
            &theta,
            &[if self.response.link.is_even() && largest < 0.0 {
                -1.0
            } else {
                1.0
            }],
        )
    }
}
