//! Vector approximate message passing between three estimators: the labels, the prior, and z = Aθ.
//!
//! The parts of θ and of z have the mean square 1 throughout.

use sindex_model::error_sq;
use sindex_model::vector::{axpy, dot};

use super::messages::{Belief, Estimate, Labels, Prior};
use super::problem::Sparse;
use super::start::Start;
use crate::error::FitError;
use crate::vector::times;

const MOST_STEPS: usize = 250;
/// The share of each new message that is taken. Taking all of it can oscillate.
const DAMPING: f64 = 0.7;
/// At this precision of z, an entry that still seems 0 changes no label by a millionth.
const CERTAIN_PRECISION: f64 = 1e13;
/// θ is at a fixed point when a step's squared length is below this share of its own variance.
const FIXED_POINT_TOLERANCE: f64 = 1e-5;

impl Sparse<'_> {
    pub(super) fn pass(&self, start: &Start, forbidden: Option<usize>) -> Result<Estimate, FitError> {
        let mut labels = Labels {
            readings: &self.readings,
            parts: self.parts.of_row,
            noise: start.noise,
        };
        let mut prior = Prior {
            density: start.density,
            parts: self.parts.of_entry,
            forbidden,
        };
        let means = times(&start.theta, start.overlap);
        let mut about_theta = Belief::about(&means, (1.0 - start.overlap.powi(2)).recip());
        let mut about_z = Belief::about(&self.forward(&means), about_theta.precision);
        let mut estimate = prior.estimate(&about_theta);

        for step in 0..MOST_STEPS {
            self.progress.check()?;
            let of_labels = labels.reply(&about_z);
            // The start stands in for the prior's first reply.
            let of_prior = match step {
                0 => about_theta.clone(),
                _ => about_theta.lacks_for(&estimate.means, estimate.variance),
            };

            let (to_prior, to_labels) = self.replies_of_x(&of_prior, &of_labels);
            if !dot(&to_prior.fields, &to_prior.fields).is_finite() {
                break;
            }
            about_theta.approach(&to_prior, if step == 0 { 1.0 } else { DAMPING });
            about_z.approach(&to_labels, DAMPING);

            if step >= start.held_steps {
                prior.learn(&prior.estimate(&about_theta));
            }
            let last = std::mem::replace(&mut estimate, prior.estimate(&about_theta));
            let change = error_sq(&estimate.means, &last.means, false) / means.len() as f64;
            let is_still = step > start.held_steps && change < FIXED_POINT_TOLERANCE * estimate.variance;
            if is_still || about_z.precision > CERTAIN_PRECISION {
                break;
            }
        }
        self.progress.finish_start();
        Ok(estimate)
    }

    /// What z = Aθ adds to the replies of the prior, and of the labels.
    fn replies_of_x(&self, of_prior: &Belief, of_labels: &Belief) -> (Belief, Belief) {
        let (factor, shift) = (self.gain.powi(2) * of_labels.precision, of_prior.precision);
        let mut fields = of_prior.fields.clone();
        axpy(self.gain, &self.x.backward(&of_labels.fields), &mut fields);
        let theta = self.x.solve(factor, shift, &fields);

        let spectrum = self.x.spectrum();
        let variance_along = |value: &f64| (factor * value + shift).recip();
        let unseen = theta.len().saturating_sub(spectrum.len()) as f64;
        let of_theta = spectrum.iter().map(variance_along).sum::<f64>() + unseen / shift;
        let of_z: f64 = spectrum.iter().map(|value| value * variance_along(value)).sum();

        let z = self.forward(&theta);
        (
            of_prior.lacks_for(&theta, of_theta / theta.len() as f64),
            of_labels.lacks_for(&z, self.gain.powi(2) * of_z / z.len() as f64),
        )
    }

    pub(super) fn forward(&self, theta: &[f64]) -> Vec<f64> {
        times(&self.x.forward(theta), self.gain)
    }
}
