//! At d = ∞ each repeat goes with a run on fewer rows, which shows the bias of finitely many.

use super::checked::Run;
use super::record::TrialResult;
use crate::control::Control;
use crate::engines::coarse_plan;
use crate::error::LabError;
use crate::point::PathPoint;

impl Run {
    /// Runs some trials of one block.
    pub(crate) fn train(&self, trials: &[usize], control: &Control) -> Result<Vec<TrialResult>, LabError> {
        let mut results = self.train_block(trials, control)?;
        if !self.settings().is_limit() {
            return Ok(results);
        }

        let coarse = Self {
            plan: coarse_plan(&self.plan)?,
        };
        // One pass over single rows takes as many steps as there are rows.
        let pace = coarse.settings().steps.max(1) as f64 / self.settings().steps.max(1) as f64;
        for (fine, coarse) in results.iter_mut().zip(coarse.train_block(trials, control)?) {
            fine.theta = Vec::new();
            fine.coarse = Some(Box::new(coarse.at_points_of(&fine.path, pace)));
        }
        Ok(results)
    }
}

impl TrialResult {
    /// The same with its path at the `points` of another trial, for each of whose steps it takes `pace`. Beyond its end it
    /// stays where it is, unless it has diverged.
    fn at_points_of(self, points: &[PathPoint], pace: f64) -> Self {
        let end = self
            .path
            .last()
            .filter(|_| !self.diverged())
            .map_or(f64::INFINITY, PathPoint::position);
        let value_at = |point: &PathPoint, name: &str| self.value_at((pace * point.position()).min(end), name);

        let path = points
            .iter()
            .map(|point| point.with_values(|name| value_at(point, name)));
        let column = |name: &String| (name.clone(), points.iter().map(|point| value_at(point, name)).collect());
        Self {
            path: path.collect(),
            observed_path: self.observed_path.keys().map(column).collect(),
            network: None,
            ..self.end()
        }
    }
}
