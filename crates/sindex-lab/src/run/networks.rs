//! What a network's results have beyond those of one neuron.

use rayon::prelude::*;
use sindex_network::{Dense, Overlaps, Risk};
use sindex_optim::Outcome;

use super::checked::Run;
use super::record::TrialResult;
use crate::control::Control;
use crate::error::LabError;
use crate::problem::orthonormalize;

/// The most points that a network's path gets unasked, since the risk of each is an integral.
const MOST_POINTS: f64 = 500.0;
/// The same for all trials together, counted for each neuron.
const MOST_NEURON_POINTS: f64 = 8000.0;
/// Above this width a point costs more for its matrices than for its neurons.
const NARROW: f64 = 32.0;

impl Run {
    /// The results of a network's trials, with their risks.
    pub(super) fn network_results(
        &self,
        trials: &[usize],
        outcomes: Vec<Outcome>,
        control: &Control,
    ) -> Result<Vec<TrialResult>, LabError> {
        let (plan, settings) = (&self.plan, self.settings());
        let (teacher, student, is_drawn) = (&plan.teacher, &*plan.student, plan.data.is_none());
        let of_end = is_drawn.then(|| Risk::fine(teacher, student, settings.width));
        let of_path = (is_drawn && settings.record_every > 0).then(|| Risk::coarse(teacher, student, settings.width));

        let measure = |risk: &Option<Risk>, overlaps: Option<&Overlaps>| -> Result<Option<f64>, LabError> {
            control.check()?;
            let value = risk.as_ref().zip(overlaps).map(|(risk, overlaps)| risk.at(overlaps));
            Ok(value.transpose()?.filter(|value| value.is_finite()))
        };
        let result = |(&trial, outcome): (&usize, Outcome)| {
            let risk = measure(&of_end, outcome.overlaps.as_ref())?;
            let along = outcome
                .overlaps_path
                .iter()
                .map(|overlaps| measure(&of_path, Some(overlaps)));
            let mut risks: Vec<Option<f64>> = along.collect::<Result<_, _>>()?;
            risks.last_mut().into_iter().for_each(|last| *last = risk);

            let mut result = TrialResult::new(trial, settings.engine, outcome);
            result.risk = risk;
            result
                .path
                .iter_mut()
                .zip(risks)
                .for_each(|(point, risk)| point.risk = risk);
            // The readout has a place of its own.
            result.theta.truncate(result.theta.len() - settings.width);
            Ok(result)
        };
        trials.par_iter().zip(outcomes).map(result).collect()
    }

    /// W, from its `coordinates` in the chain. By symmetry the axes outside the teacher's span are uniform.
    pub(super) fn embed_network(&self, trial: usize, coordinates: &[f64]) -> Result<Vec<f64>, LabError> {
        let (settings, model) = (self.settings(), self.plan.model()?);
        let mut axes = model.teacher(trial);
        for mut axis in model.starts(trial, settings.width) {
            orthonormalize(&axes, &mut axis);
            axes.extend(axis);
        }

        let count = settings.indices + settings.width;
        let coordinates = Dense::from_slice(settings.width, count, coordinates);
        let weights = coordinates.times(&Dense::from_slice(count, settings.d, &axes));
        Ok(weights.entries().to_vec())
    }

    /// The most points of each trial's path that are worth their cost.
    pub(super) fn affordable_network_points(&self) -> u64 {
        let width = self.plan.width();
        let neurons = self.settings().trials as f64 * width * (width / NARROW).max(1.0);
        (MOST_NEURON_POINTS / neurons).min(MOST_POINTS) as u64
    }

    /// The numbers in one state of a network; none for the single-index model.
    pub(super) fn network_entries(&self) -> f64 {
        let settings = self.settings();
        if !settings.is_network() {
            return 0.0;
        }
        // Each of the neurons' rows is a list of its own, which costs as much as this many numbers.
        const ROW_OVERHEAD: usize = 16;
        (settings.width * (settings.width + settings.indices + ROW_OVERHEAD)) as f64
    }
}
