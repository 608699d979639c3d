//! The flow and descent on one sample.

use sindex_lab::LabError;
use sindex_losses::{Correlation, Geometry, Objective, Squared};
use sindex_model::vector::dot;
use sindex_model::{Design, Precision};
use sindex_optim::{GradientStep, OptimError, Optimizer, Outcome, Point, Stop, StopRule, Trial};

use super::algebra::scaled;
use super::sample::Sample;
use super::setup::Setup;

/// A flow that has not converged after this many steps of its integrator, or by this time, is taken to have stalled.
const MOST_FLOW_STEPS: u64 = 20_000;
const LONGEST_FLOW_TIME: f64 = 500.0;

/// The overlap at which the spherical flow of the correlation loss ends on a fast design, if it converges.
pub(crate) fn overlap_of_limit_on_fast_design(setup: &Setup, index: usize) -> Result<Option<f64>, LabError> {
    let model = setup.model()?;
    let (mut x, teacher, start) = (
        model.fast(index, Precision::F64)?,
        model.teacher(index),
        model.start(index),
    );
    let mut projections = vec![0.0; x.n()];
    x.mul(&teacher, &mut projections)?;
    let labels: Vec<f64> = setup
        .link
        .at_each(&projections)
        .into_iter()
        .map(|[value, ..]| value)
        .collect();

    let observer = |_: usize, _: &Point, _: Option<&[f64]>| setup.control.flow();
    let optimizer = Optimizer::new(Objective::new(&*setup.link, &Correlation), MOST_FLOW_STEPS)
        .with_stop(StopRule::Converged)
        .with_observer(&observer);
    let outcome = optimizer.flow(
        &mut x,
        Geometry::Sphere,
        LONGEST_FLOW_TIME,
        &Trial::new(&labels, &start),
    );
    setup.control.check()?;

    let outcome = outcome?;
    Ok((outcome.stop == Stop::Converged).then(|| dot(&outcome.theta, &teacher)))
}

impl Sample<'_> {
    /// Where the spherical flow of the correlation loss is after `time`.
    pub(crate) fn flow_for(&self, time: f64, start: &[f64]) -> Result<Vec<f64>, LabError> {
        Ok(self.flow(start, time, StopRule::Never)?.theta)
    }

    /// Where that flow ends from the sample's start, if it converges.
    pub(crate) fn flow_limit(&self) -> Result<Option<Vec<f64>>, LabError> {
        let outcome = self.flow(&self.start, LONGEST_FLOW_TIME, StopRule::Converged)?;
        Ok((outcome.stop == Stop::Converged).then_some(outcome.theta))
    }

    fn flow(&self, start: &[f64], time: f64, rule: StopRule) -> Result<Outcome, LabError> {
        let objective = Objective::new(self.link(), &Correlation);
        let optimizer = Optimizer::new(objective, MOST_FLOW_STEPS).with_stop(rule);

        self.run(optimizer, start, |optimizer, trial| {
            optimizer.flow(&mut *self.x.design(), Geometry::Sphere, time, &trial)
        })
    }

    /// Descent on the squared loss from the sample's start at `radius`, with every step recorded.
    pub(crate) fn descend(&self, radius: f64, eta: f64, steps: f64) -> Result<Outcome, LabError> {
        let objective = Objective::new(self.link(), &Squared);
        let optimizer = Optimizer::new(objective, steps.ceil() as u64).with_record_every(1);
        let step = GradientStep::new(eta, Geometry::Euclidean);

        self.run(optimizer, &scaled(radius, &self.start), |optimizer, trial| {
            let mut outcomes = optimizer.descend(&mut *self.x.design(), &step, &[trial])?;
            Ok(outcomes.swap_remove(0))
        })
    }

    /// Runs one trial in a way that can be cancelled.
    fn run(
        &self,
        optimizer: Optimizer,
        start: &[f64],
        engine: impl FnOnce(&Optimizer, Trial) -> Result<Outcome, OptimError>,
    ) -> Result<Outcome, LabError> {
        let control = self.setup.control;
        let observer = |_: usize, _: &Point, _: Option<&[f64]>| control.flow();
        let trial = Trial::new(&self.labels, start).with_teacher(&self.teacher);

        let outcome = engine(&optimizer.with_observer(&observer), trial);
        control.check()?;
        Ok(outcome?)
    }
}
