//! What theory says of Figure 2's runs: Euclidean descent on the squared loss, from a small start.
//!
//! While θ is small, a step multiplies it by I + ηA*. That linear phase is a search for A*'s top eigenvector v₁, and
//! then growth along it. Refinement follows.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use sindex_lab::Resolved;
use sindex_links::Link;
use sindex_report::Datum;
use sindex_theory::{Bbp, LabelLaw, Landscape, LinearPhase, PhaseBounds, TheoryError};

use crate::error::FigureError;
use crate::paper::shared::link::built_in_link;
use crate::reduce::paths::PathField;
use crate::reduce::points::spaced;

/// Starts averaged over, at evenly spaced quantiles of their overlap with v₁.
const STARTS: u32 = 200;
/// The straight pieces of a curve through the linear phase.
const LINEAR_SEGMENTS: u32 = 60;
/// The steps between the points of a population curve, as between those of the recorded paths.
const POPULATION_STRIDE: usize = 20;
/// The overlap² at which the search ends.
pub(crate) const FOUND_OVERLAP_SQ: f64 = 0.5;
/// The norm at which growth ends, which is the one that [`Bbp::sharp_t_norm`] assumes.
pub(crate) const GROWN_NORM: f64 = 0.25;

/// What is followed along a run.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Followed {
    OverlapSq,
    Norm,
}

impl Followed {
    pub(crate) fn field(self) -> PathField {
        match self {
            Self::OverlapSq => |point| point.overlap_sq,
            Self::Norm => |point| point.norm,
        }
    }
}

/// The steps at which the phases of a run end.
pub(crate) struct PhaseEnds {
    pub(crate) search: f64,
    pub(crate) growth: f64,
}

/// The predictions for one link, δ and η, at any d and start radius.
pub(crate) struct DescentTheory {
    link: Arc<dyn Link>,
    eta: f64,
    limit: Bbp,
    linear_phase: LinearPhase,
    /// d·⟨start, v₁⟩² for each of the starts, in increasing order.
    scaled_shares: Vec<f64>,
}

impl DescentTheory {
    pub(crate) fn new(settings: &Resolved) -> Result<Self, FigureError> {
        let link = built_in_link(&settings.link)?;
        let law = LabelLaw::new(&*link)?;
        let eta = settings.eta.unwrap_or_default();

        let middle_of_slice = |index: u32| (f64::from(index) + 0.5) / f64::from(STARTS);
        Ok(Self {
            limit: law.bbp(settings.delta)?,
            linear_phase: LinearPhase::new(&law, settings.delta, eta)?,
            scaled_shares: (0..STARTS).map(middle_of_slice).map(chi_squared_quantile).collect(),
            link,
            eta,
        })
    }

    /// The mean over starts, through the linear phase.
    pub(crate) fn linear_curve(&self, settings: &Resolved, followed: Followed) -> Vec<Datum> {
        let value = |step: f64, share: f64| {
            let (overlap_sq, log_growth) = self.linear_phase.at(step, share);
            match followed {
                Followed::OverlapSq => overlap_sq,
                Followed::Norm => settings.init_radius * log_growth.exp(),
            }
        };
        let point = |step: f64| Datum::new(step, self.mean_over_starts(settings.d, |share| value(step, share)));

        let steps = spaced(0.0, self.end_of_growth(settings), LINEAR_SEGMENTS);
        steps.into_iter().map(point).collect()
    }

    /// Population descent for `steps` steps, from a start of median overlap.
    pub(crate) fn population_curve(
        &self,
        settings: &Resolved,
        followed: Followed,
        steps: usize,
    ) -> Result<Vec<Datum>, TheoryError> {
        let median_share = self.scaled_shares[self.scaled_shares.len() / 2] / settings.d as f64;
        let angle = median_share.sqrt().acos();
        let path = Landscape::new(&*self.link).descend(settings.init_radius, angle, self.eta, steps)?;

        let mut curve = Vec::new();
        for (step, state) in path.iter().enumerate().step_by(POPULATION_STRIDE) {
            let value = match followed {
                Followed::OverlapSq => state.angle.cos().powi(2),
                Followed::Norm => state.norm,
            };
            curve.push(Datum::new(step as f64, value));
        }
        Ok(curve)
    }

    /// The mean step at which overlap² reaches `target`; NaN if v₁ itself falls short of it.
    pub(crate) fn steps_to_overlap(&self, d: usize, target: f64) -> f64 {
        let steps = |share| self.linear_phase.steps_to_overlap(target, share).unwrap_or(f64::NAN);
        self.mean_over_starts(d, steps)
    }

    pub(crate) fn phase_ends(&self, settings: &Resolved) -> PhaseEnds {
        PhaseEnds {
            search: self.steps_to_overlap(settings.d, FOUND_OVERLAP_SQ),
            growth: self.end_of_growth(settings),
        }
    }

    /// The paper's bounds on those ends.
    pub(crate) fn paper_bounds(&self, settings: &Resolved) -> Result<PhaseBounds, TheoryError> {
        let level = self.link.truncation().unwrap_or_default();
        PhaseBounds::new(settings.d as f64, self.eta, level, settings.init_radius)
    }

    fn end_of_growth(&self, settings: &Resolved) -> f64 {
        let d = settings.d as f64;
        self.limit.sharp_t_norm(d, self.eta, settings.init_radius)
    }

    /// The mean of a function of ⟨start, v₁⟩².
    fn mean_over_starts(&self, d: usize, value: impl Fn(f64) -> f64) -> f64 {
        let values = self.scaled_shares.iter().map(|scaled| value(scaled / d as f64));
        values.sum::<f64>() / self.scaled_shares.len() as f64
    }
}

/// A quantile of χ² with one degree of freedom, which is the law of d·⟨start, v₁⟩² at large d.
fn chi_squared_quantile(probability: f64) -> f64 {
    (SQRT_2 * puruspe::inverf(probability)).powi(2)
}
