//! What a network's results have beyond those of one neuron.

use sindex_network::Dense;

use super::checked::Run;
use crate::error::LabError;
use crate::problem::orthonormalize;

/// The most points that a network's path gets unasked, since the risk of each is an integral.
const MOST_POINTS: f64 = 500.0;
/// The same for all trials together, counted for each neuron.
const MOST_NEURON_POINTS: f64 = 8000.0;
/// Above this width a point costs more for its matrices than for its neurons.
const NARROW: f64 = 32.0;

impl Run {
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
