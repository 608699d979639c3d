//! The `chain` engine: one-pass SGD on fresh Gaussian samples, at a cost that does not depend on d.

mod coordinates;
mod lanes;
mod samples;
mod wide;

use lanes::OfLink;
pub use samples::FreshSamples;
use sindex_model::Stream;

use super::optimizer::{Optimizer, allows_shortcuts};
use crate::error::{OptimError, positive};
use crate::rules::Step;
use crate::watch::Outcome;

impl Optimizer<'_> {
    /// One-pass SGD, equal in law to [`Optimizer::sgd`] on Gaussian data, with one trial for each stream. There is
    /// no empirical loss, and each outcome's θ has two entries: its parts along θ* and across it. A neuron of a
    /// network has k + K: its parts along the teacher's directions, and along axes that span the rest of W.
    ///
    /// The rule must step along the gradient.
    pub fn chain<S: Step>(
        &self,
        samples: &FreshSamples,
        rule: &S,
        streams: &[Stream],
    ) -> Result<Vec<Outcome>, OptimError> {
        positive("d", samples.d as f64)?;
        positive("the batch size", samples.batch as f64)?;
        positive("repeat", samples.repeat as f64)?;
        positive("the start's radius", samples.radius)?;
        positive("the step size", rule.eta())?;
        if !allows_shortcuts(rule) {
            return Err(OptimError::WrongClass);
        }

        let mut one_pass = *self;
        one_pass.criteria.steps = self.criteria.steps.min(samples.n.div_ceil(samples.batch));

        match samples.link() {
            Some(link) if self.network.is_none() && samples.repeat == 1 && !samples.hides_teacher => {
                one_pass.chain_in_lanes(&OfLink { link, source: *samples }, rule, streams)
            }
            _ => one_pass.wide_chain(samples, rule, streams),
        }
    }
}
