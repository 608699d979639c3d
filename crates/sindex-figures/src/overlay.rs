//! Predictions to lay over the paper's figures.

use std::f64::consts::SQRT_2;

use rayon::prelude::*;
use sindex_lab::{LabError, Resolved};
use sindex_links::Link;
use sindex_report::{Datum, Plot};
use sindex_theory::{Bbp, LabelLaw, Landscape, LinearPhase, PhaseBounds, finite_bbp};

/// Starts averaged over, at evenly spaced quantiles of their overlap with v₁.
const STARTS: u32 = 200;

pub(crate) fn link_of(settings: &Resolved) -> Result<std::sync::Arc<dyn Link>, LabError> {
    sindex_links::parse(&settings.link).map_err(|error| LabError::setting("link", error))
}

/// `count` + 1 evenly spaced values.
pub(crate) fn spaced(first: f64, last: f64, count: u32) -> Vec<f64> {
    (0..=count)
        .map(|index| first + (last - first) * f64::from(index) / f64::from(count))
        .collect()
}

/// A spectral prediction against δ: the limit, or with `d` the one at that dimension.
pub(crate) fn spectral_curve(
    link: &dyn Link,
    d: Option<usize>,
    deltas: &[f64],
    field: fn(&Bbp) -> f64,
) -> Result<Vec<Datum>, LabError> {
    let law = d.is_none().then(|| LabelLaw::new(link)).transpose()?;
    let at = |&delta: &f64| {
        let finite = || finite_bbp(link, d.unwrap_or_default() as f64, delta);
        Ok(Datum::new(
            delta,
            field(&law.as_ref().map_or_else(finite, |law| law.bbp(delta))?),
        ))
    };
    deltas.par_iter().map(at).collect()
}

/// What theory says of Figure 2's runs.
pub(crate) struct Descent {
    limit: Bbp,
    phase: LinearPhase,
    eta: f64,
    /// d·⟨start, v₁⟩², which is χ² with one degree of freedom.
    shares: Vec<f64>,
}

impl Descent {
    pub(crate) fn new(settings: &Resolved) -> Result<Self, LabError> {
        let (law, eta) = (LabelLaw::new(&*link_of(settings)?)?, settings.eta.unwrap_or_default());
        let share = |index: u32| (SQRT_2 * puruspe::inverf((f64::from(index) + 0.5) / f64::from(STARTS))).powi(2);
        Ok(Self {
            limit: law.bbp(settings.delta)?,
            phase: LinearPhase::new(&law, settings.delta, eta)?,
            eta,
            shares: (0..STARTS).map(share).collect(),
        })
    }

    fn mean_over_starts(&self, d: usize, value: impl Fn(f64) -> f64) -> f64 {
        self.shares.iter().map(|share| value(share / d as f64)).sum::<f64>() / self.shares.len() as f64
    }

    /// The step at which the linear phase ends.
    fn end(&self, settings: &Resolved) -> f64 {
        self.limit
            .sharp_t_norm(settings.d as f64, self.eta, settings.init_radius)
    }

    /// The mean overlap², or the mean norm, through the linear phase.
    pub(crate) fn linear_curve(&self, settings: &Resolved, of_norm: bool) -> Vec<Datum> {
        let value = |step: f64, share: f64| match self.phase.at(step, share) {
            (_, log_growth) if of_norm => settings.init_radius * log_growth.exp(),
            (overlap_sq, _) => overlap_sq,
        };
        spaced(0.0, self.end(settings), 60)
            .into_iter()
            .map(|step| Datum::new(step, self.mean_over_starts(settings.d, |share| value(step, share))))
            .collect()
    }

    /// The mean step at which overlap² reaches `target`.
    pub(crate) fn steps_to(&self, d: usize, target: f64) -> f64 {
        self.mean_over_starts(d, |share| {
            self.phase.steps_to_overlap(target, share).unwrap_or(f64::NAN)
        })
    }

    /// Overlap² or norm under population descent, from a start of median overlap.
    pub(crate) fn population_curve(
        &self,
        settings: &Resolved,
        steps: f64,
        of_norm: bool,
    ) -> Result<Vec<Datum>, LabError> {
        let angle = (self.shares[self.shares.len() / 2] / settings.d as f64).sqrt().acos();
        let path =
            Landscape::new(&*link_of(settings)?).descend(settings.init_radius, angle, self.eta, steps as usize)?;
        let states = path.iter().enumerate().step_by(20);
        Ok(states
            .map(|(step, state)| {
                Datum::new(
                    step as f64,
                    if of_norm { state.norm } else { state.angle.cos().powi(2) },
                )
            })
            .collect())
    }

    /// Marks where the phases end, and returns a sentence that compares them with the paper's bounds.
    pub(crate) fn mark_phases(&self, plot: &mut Plot, settings: &Resolved) -> Result<String, LabError> {
        let (found, grown) = (self.steps_to(settings.d, 0.5), self.end(settings));
        for (step, phase) in [(0.0, "search"), (found, "growth"), (grown, "refinement")] {
            plot.mark_x(step, phase);
        }
        let level = link_of(settings)?.truncation().unwrap_or_default();
        let bounds = PhaseBounds::new(settings.d as f64, self.eta, level, settings.init_radius)?;
        Ok(format!(
            "Vertical lines part the predicted phases at d = {}: search until overlap² ½ at step {found:.0}, growth until norm ¼ at step \
             {grown:.0}, then refinement. The paper's bounds there are t*∠ = {:.0} and {:.0} steps for the norm.",
            settings.d, bounds.t_angle, bounds.t_norm
        ))
    }
}
