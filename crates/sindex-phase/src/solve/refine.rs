//! From the best start to the fit of the labels themselves: their noise, their ceiling and their outliers.

use sindex_fit::Family;
use sindex_fit::common::noise::{NoiseGrowth, NoiseLaw};

use super::ceiling::{self, Standard};
use super::outliers::{Deviation, LEAST_RESIDUAL, far_from_fit};
use super::{descent, noise};
use crate::error::PhaseError;
use crate::observation::loss::{LabelLoss, Law, ModulusLoss};
use crate::observation::model::Response;
use crate::problem::{Candidate, Problem};
use crate::vector::{Complex, modulus};

/// Each round fits θ, and then looks again at the noise, the ceiling and the outliers.
const MOST_ROUNDS: usize = 30;
/// This leaves θ far closer to the optimum than the optimum is to the truth.
const TOLERANCE: f64 = 1e-6;

/// A candidate, with the noise under which it was fitted.
pub(crate) struct Refined {
    pub(crate) candidate: Candidate,
    pub(crate) growth: NoiseGrowth,
    /// Each row's weight over its variance, up to a factor; 0 for a row that is left out.
    pub(crate) precisions: Vec<f64>,
}

/// Rows are reweighted only if `may_reweight`: a user's own weights already say how noisy they are.
pub(crate) fn run(problem: &Problem, start: &Candidate, may_reweight: bool) -> Result<Refined, PhaseError> {
    let readings = problem.readings;
    let products = &mut problem.products();
    let mut z = products.image(&start.coordinates);
    let mut refinement = Refinement::new(problem, start, &z, may_reweight);

    while !refinement.candidate.is_exact() {
        let precisions = refinement.precisions(problem, &z);
        let candidate = &mut refinement.candidate;
        let weights = &problem.weights_without(&candidate.outliers);

        let law = if readings.model.family == Family::Poisson {
            // A lower background would give dark rows a negative mean.
            candidate.response.offset = candidate.response.offset.max(-readings.read_noise);
            Law::Poisson(weights)
        } else {
            Law::Normal(&precisions)
        };
        let loss = &LabelLoss { readings, law };
        candidate.stop = descent::run(
            products,
            loss,
            &mut candidate.coordinates,
            &mut candidate.response,
            TOLERANCE,
        )?;
        z = products.image(&candidate.coordinates);
        candidate.misfit = Problem { weights, ..*problem }.misfit(&z, candidate.response);

        if !refinement.review(problem, &precisions, &z, &mut || products.image(&start.coordinates)) {
            break;
        }
    }
    Ok(refinement.finish(problem, &z))
}

/// What changes from round to round. Its owner descends under its precisions, and then has it review the result.
pub(crate) struct Refinement {
    pub(crate) candidate: Candidate,
    start_response: Response,
    noise_law: NoiseLaw,
    may_reweight: bool,
    is_law_settled: bool,
    rounds: usize,
}

impl Refinement {
    /// `z` is that of `start`.
    pub(crate) fn new(problem: &Problem, start: &Candidate, z: &[Complex], may_reweight: bool) -> Self {
        let mut candidate = start.clone();
        if !candidate.is_exact() {
            ceiling::readmit_clipped_rows(problem, &mut candidate, z);
        }
        Self {
            candidate,
            start_response: start.response,
            noise_law: NoiseLaw::CONSTANT,
            may_reweight: may_reweight && problem.readings.model.family != Family::Poisson,
            is_law_settled: false,
            rounds: 0,
        }
    }

    /// The same under a law that is already known.
    pub(crate) fn under(self, noise_law: NoiseLaw) -> Self {
        Self {
            noise_law,
            is_law_settled: true,
            ..self
        }
    }

    /// With 0 for the candidate's outliers.
    pub(crate) fn precisions(&self, problem: &Problem, z: &[Complex]) -> Vec<f64> {
        let mut precisions = noise::precisions(problem, self.noise_law, (z, self.candidate.response));
        self.candidate.outliers.iter().for_each(|&row| precisions[row] = 0.0);
        precisions
    }

    /// Looks again at the ceiling, the outliers and the noise. True if that calls for another round.
    pub(crate) fn review(
        &mut self,
        problem: &Problem,
        precisions: &[f64],
        z: &[Complex],
        start_image: &mut dyn FnMut() -> Vec<Complex>,
    ) -> bool {
        let (candidate, round) = (&mut self.candidate, self.rounds);
        self.rounds += 1;
        if self.rounds >= MOST_ROUNDS {
            return false;
        }
        let weights = &problem.weights_without(&candidate.outliers);
        let kept = Problem { weights, ..*problem };

        let standard = if round == 0 && !candidate.is_exact() {
            Standard::Trial
        } else {
            Standard::Proof
        };
        let mut has_changed = ceiling::adjust(&kept, candidate, precisions, z, standard);
        // Clipped rows pass for growing noise as long as there is no ceiling.
        self.is_law_settled &= !has_changed;

        if !has_changed && problem.readings.model.is_robust {
            let outliers = outliers(problem, candidate, self.noise_law, z);
            has_changed = outliers != candidate.outliers;
            candidate.outliers = outliers;
            let weights = &problem.weights_without(&candidate.outliers);
            candidate.misfit = Problem { weights, ..*problem }.misfit(z, candidate.response);
        }
        // One outlier would pass for growing noise, so they go first, unless they never settle.
        let are_rows_settled = !has_changed || round == MOST_ROUNDS / 2;
        if are_rows_settled && self.may_reweight && !self.is_law_settled {
            let of_start = start_image();
            let fits = [(&of_start[..], self.start_response), (z, candidate.response)];
            let likeliest = noise::likeliest_law(&[(&kept, fits)]);
            has_changed |= likeliest != self.noise_law;
            self.noise_law = likeliest;
            self.is_law_settled = true;
        }
        has_changed
    }

    pub(crate) fn finish(mut self, problem: &Problem, z: &[Complex]) -> Refined {
        if self.candidate.is_exact() {
            let response = self.candidate.response;
            let is_visible = |&row: &usize| problem.relative_residual(row, z, response).abs() > LEAST_RESIDUAL;
            self.candidate.outliers.retain(is_visible);
        }
        Refined {
            precisions: self.precisions(problem, z),
            growth: match problem.readings.model.family {
                Family::Poisson => NoiseGrowth::Linear,
                _ => self.noise_law.growth,
            },
            candidate: self.candidate,
        }
    }
}

fn outliers(problem: &Problem, candidate: &Candidate, noise_law: NoiseLaw, z: &[Complex]) -> Vec<usize> {
    let (readings, response) = (problem.readings, candidate.response);

    // A label is as far off however often it was seen.
    let of_one_label = |(row, weight): (usize, &f64)| {
        if *weight > 0.0 {
            weight / problem.pool.counts[row]
        } else {
            0.0
        }
    };
    let weights = &problem
        .weights
        .iter()
        .enumerate()
        .map(of_one_label)
        .collect::<Vec<f64>>();
    let precisions = noise::precisions(&Problem { weights, ..*problem }, noise_law, (z, response));
    let law = match readings.model.family {
        Family::Poisson => Law::Poisson(weights),
        _ => Law::Normal(&precisions),
    };

    let loss = LabelLoss { readings, law };
    far_from_fit(problem, &candidate.outliers, |row| Deviation {
        size: loss.at(row, modulus(z[row]), response).value.max(0.0).sqrt(),
        prediction: readings.signal(row, modulus(z[row])),
        is_visible: problem.relative_residual(row, z, response).abs() > LEAST_RESIDUAL,
    })
}
