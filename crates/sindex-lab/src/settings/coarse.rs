//! Planning d = ∞ again on other rows.

use super::given::Settings;
use super::limit::COARSENING;
use super::plan::Plan;
use crate::error::LabError;

impl Plan {
    /// The same on other `rows`, with the engine still to be chosen.
    pub(crate) fn on_rows(&self, rows: usize) -> Result<Self, LabError> {
        self.given_at_limit()?.with("rows", rows)?.plan(None)
    }

    /// The plan of a repeat's coarse run, with the engine still to be settled.
    pub(crate) fn coarsened(&self) -> Result<Self, LabError> {
        let fine = &self.settings;
        let mut given = self
            .given_at_limit()?
            .with("rows", fine.n / COARSENING)?
            .with("seed", fine.seed)?;
        given.is_coarse = true;
        given.observer = None;
        given.values.entry("delta").or_insert_with(|| fine.delta.to_string());

        // A default step or time goes with a power of √d, and is rounded to two digits, which must not count as bias.
        let unpinned = given.plan(None)?.settings;
        for (key, of_fine, of_coarse) in [("eta", fine.eta, unpinned.eta), ("time", fine.time, unpinned.time)] {
            if let Some((of_fine, of_coarse)) = of_fine.zip(of_coarse) {
                let pinned = of_fine * (of_coarse / of_fine).log2().round().exp2();
                given.values.entry(key).or_insert_with(|| pinned.to_string());
            }
        }

        let mut coarse = given.plan(None)?;
        let scaled = fine.record_every as f64 * coarse.settings.steps as f64 / fine.steps.max(1) as f64;
        coarse.settings.record_every = fine.record_every.min(1).max(scaled.round() as u64);
        coarse.settings.record_per_doubling = fine.record_per_doubling;
        coarse.most_points = self.most_points;
        for (coarse, fine) in coarse.watched.iter_mut().zip(&self.watched) {
            coarse.results.clone_from(&fine.results);
        }
        Ok(coarse)
    }

    fn given_at_limit(&self) -> Result<Settings, LabError> {
        let given = self.given_at_limit.as_deref().cloned();
        given.ok_or_else(|| LabError::setting("rows", "only d = inf has them"))
    }
}
