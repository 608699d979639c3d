//! The noise law of the usual pixel. One list of labels is often too short to show it, and one detector has taken all.

use sindex_fit::common::noise::NoiseLaw;

use crate::observation::model::Response;
use crate::problem::Problem;
use crate::solve::noise::{self, Witness};
use crate::vector::quantile;

/// Pixels whose mean signals are within this factor have the same mix of read noise and photon noise.
const ALIKE_SIGNALS: f64 = 2.0;
/// Fewer lists do not show what is usual.
const FEWEST_WITNESSES: usize = 8;

#[derive(Debug, Clone, Copy)]
pub(super) struct UsualNoise {
    law: NoiseLaw,
    /// In the user's units.
    mean_signal: f64,
}

impl UsualNoise {
    /// That of those `witnesses` which are about as bright as their median.
    pub(super) fn of(mut witnesses: Vec<Witness>) -> Option<Self> {
        let signal_of = |(problem, fits): &Witness| mean_signal(problem, fits[0].1);
        let mean_signal = quantile(witnesses.iter().map(signal_of).collect(), 0.5);
        witnesses.retain(|witness| are_alike(signal_of(witness), mean_signal));

        (witnesses.len() >= FEWEST_WITNESSES).then(|| Self {
            law: noise::likeliest_law(&witnesses),
            mean_signal,
        })
    }

    /// `None` if this list is much brighter or dimmer, and must find its own.
    pub(super) fn law_of(self, problem: &Problem, response: Response) -> Option<NoiseLaw> {
        are_alike(mean_signal(problem, response), self.mean_signal).then_some(self.law)
    }
}

fn are_alike(one: f64, other: f64) -> bool {
    (ALIKE_SIGNALS.recip()..ALIKE_SIGNALS).contains(&(one / other))
}

fn mean_signal(problem: &Problem, response: Response) -> f64 {
    let readings = problem.readings;
    let total: f64 = problem
        .used_rows()
        .map(|row| readings.labels[row] - response.offset)
        .sum();
    readings.label_unit * total / problem.used_rows().count() as f64
}
