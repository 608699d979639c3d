//! The population risk of a plan's trials, of one neuron or of a network.

use std::sync::OnceLock;

use sindex_network::{NeuronRisk, Overlaps, Risk};
use sindex_optim::Point;

use crate::error::LabError;
use crate::settings::Plan;

/// A rule of integration for the end of a trial, and a cheaper one for its path.
struct Rules<R> {
    fine: OnceLock<R>,
    coarse: OnceLock<R>,
}

/// Measures trials on drawn data. Each rule is made when it is first needed.
pub(crate) struct Risks<'a> {
    plan: &'a Plan,
    of_neuron: Rules<NeuronRisk<'a>>,
    of_network: Rules<Risk<'a>>,
}

impl<R> Rules<R> {
    fn new() -> Self {
        Self {
            fine: OnceLock::new(),
            coarse: OnceLock::new(),
        }
    }
}

impl<'a> Risks<'a> {
    /// `None` on rows that are not known to be Gaussian.
    pub(crate) fn new(plan: &'a Plan) -> Option<Self> {
        plan.has_gaussian_rows().then(|| Self {
            plan,
            of_neuron: Rules::new(),
            of_network: Rules::new(),
        })
    }

    /// At the end of a trial. A network comes with its `overlaps`.
    pub(crate) fn fine(&self, point: &Point, overlaps: Option<&Overlaps>) -> Option<f64> {
        let (plan, student) = (self.plan, &*self.plan.student);
        let of_network = || Risk::fine(&plan.teacher, student, plan.settings.width);
        let of_neuron = || NeuronRisk::fine(&*plan.link, student, 1.0);
        match overlaps {
            Some(overlaps) => finite(self.of_network.fine.get_or_init(of_network).at(overlaps).ok()?),
            None => self.of_point(self.of_neuron.fine.get_or_init(of_neuron), point),
        }
    }

    /// Along its path.
    pub(crate) fn coarse(&self, point: &Point, overlaps: Option<&Overlaps>) -> Option<f64> {
        let (plan, student) = (self.plan, &*self.plan.student);
        let of_network = || Risk::coarse(&plan.teacher, student, plan.settings.width);
        let of_neuron = || NeuronRisk::coarse(&*plan.link, student, 1.0);
        match overlaps {
            Some(overlaps) => finite(self.of_network.coarse.get_or_init(of_network).at(overlaps).ok()?),
            None => self.of_point(self.of_neuron.coarse.get_or_init(of_neuron), point),
        }
    }

    /// Whether the risk that would be reported is at most `level`.
    pub(crate) fn is_at_most(&self, level: f64, point: &Point, overlaps: Option<&Overlaps>) -> bool {
        let is_low = |risk: Option<f64>| risk.is_some_and(|risk| risk <= level);
        is_low(self.coarse(point, overlaps)) && is_low(self.fine(point, overlaps))
    }

    /// At the end of one neuron's `trial`. Under a covariance that takes θ itself.
    pub(crate) fn of_last_theta(&self, trial: usize, point: &Point, theta: &[f64]) -> Result<Option<f64>, LabError> {
        if self.plan.laws.covariance.is_none() {
            return Ok(self.fine(point, None));
        }
        let teacher = self.plan.model()?.teacher(trial);
        Ok(finite(self.plan.population_risk().at(&teacher, theta)))
    }

    fn of_point(&self, rule: &NeuronRisk, point: &Point) -> Option<f64> {
        let cosine = point.overlap.filter(|_| self.plan.laws.covariance.is_none())?;
        let along = point.norm * cosine;

        // Near θ* the sine is lost in the rounding of the cosine, and the error still has it.
        let across_sq = if cosine.abs() < 0.5 {
            point.norm.powi(2) - along * along
        } else {
            let towards = if self.plan.is_up_to_sign() { along.abs() } else { along };
            point.error_sq? - (towards - 1.0).powi(2)
        };
        finite(rule.at(along, across_sq.max(0.0).sqrt()))
    }
}

fn finite(risk: f64) -> Option<f64> {
    risk.is_finite().then_some(risk)
}
